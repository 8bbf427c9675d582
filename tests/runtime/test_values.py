import math

import pytest

from autogen.runtime import Quaternion, Transform, Vector2, Vector3, Vector4


def test_vectors_do_arithmetic_and_not_concatenation():
    assert Vector3(1, 2, 3) + (1, 1, 1) == (2, 3, 4)  # noqa: RUF005
    assert (1, 1) + Vector2(1, 2) == (2, 3)  # noqa: RUF005
    assert (1, 1, 1) - Vector3(1, 2, 3) == (0, -1, -2)
    assert 2 * Vector4(1, 2, 3, 4) == Vector4(1, 2, 3, 4) * 2 == (2, 4, 6, 8)
    assert -Vector3(2, 0, 0) / 2 == (-1, 0, 0)
    assert type(Vector2(3, 4).normalized()) is Vector2
    assert Vector3(1, 0, 0).cross((0, 1, 0)) == (0, 0, 1)
    assert Vector3().normalized() == Vector3()
    with pytest.raises(ValueError):
        Vector2(1, 2) + Vector3(1, 2, 3)


def test_a_positive_yaw_turns_x_towards_y():
    quarter = Quaternion.from_yaw(math.pi / 2)
    assert quarter.rotate((1, 0, 0)) == pytest.approx((0, 1, 0))
    assert quarter == pytest.approx(Quaternion.from_axis_angle((0, 0, 5), math.pi / 2))
    assert Quaternion().slerp(quarter, 1 / 3).yaw() == pytest.approx(math.pi / 6)


def test_slerp_takes_the_short_way():
    halfway = Quaternion.from_yaw(3.0).slerp(Quaternion.from_yaw(-3.0), 0.5)
    assert abs(halfway.yaw()) == pytest.approx(math.pi)


def test_transforms_compose_and_invert():
    parent = Transform(Vector3(10, 0, 0), Quaternion.from_yaw(math.pi / 2), 2.0)
    child = Transform(Vector3(1, 0, 0))
    assert (parent * child).translation == pytest.approx((10, 2, 0))
    assert parent.inverse().apply((10, 2, 0)) == pytest.approx((1, 0, 0))
