"""A seeded game exchanges the very datagrams that wire.txt records.

A change that should not be seen from outside must leave this passing. After a deliberate
change to what is sent or when, record again, and say why in the commit:

    python tests/api/record_wire.py > tests/api/wire.txt
"""

from tests.api.frozen import HERE
from tests.docs.shell import shell


def test_the_datagrams_are_those_recorded():
    recorded = (HERE / "wire.txt").read_text("utf-8").splitlines()
    assert shell("python record_wire.py", HERE).splitlines() == recorded
