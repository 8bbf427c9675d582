import pytest

from tests.compiler.support import SETTING, VECTOR, findings


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (SETTING.format("list[int]", ""), "vector&lt;T&gt;"),
        (SETTING.format("int[4]", ""), 'Container="Array"'),
        (SETTING.format("int", "Team.Red"), "::"),
        (SETTING.format("int", "1_000"), "underscores"),
        (SETTING.format("float", "1,5"), "decimal point"),
        (SETTING.format("Vector3", "[1, 2, 3]"), "braces"),
        (SETTING.format("Vector3", "1, 2, 3"), "braces"),
        (SETTING.format("Vector3", "Vector3(x=1)"), "in order"),
        (VECTOR.format('Init="{1, 2}"'), "no Container"),
    ],
)
def test_a_habit_from_elsewhere_is_told_what_to_write(body, advice):
    [found] = findings(body)
    assert advice in found.suggestion
