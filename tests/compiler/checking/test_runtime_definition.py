from tests.compiler.support import PYPROJECT, assert_inspect_has_the_runtimes_hashes


def test_inspect_has_the_runtimes_hash_of_every_stock_component():
    definitions = PYPROJECT.with_name("definitions")
    assert_inspect_has_the_runtimes_hashes(definitions, "autogen_stock")
