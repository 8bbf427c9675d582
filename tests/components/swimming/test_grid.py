import math
import struct
import zlib

import numpy as np
import pytest

from autogen.components.swimming import BakedGrid, ShallowWaterComponent

# Laid out by hand from the documented format. Every release must go on opening it.
VALUES = [(1, 2, 0.5, 0), (1, 4, 0.5, 0), (1, 6, 0.5, 0)] + [(3, -1, 0, -2)] * 3


def file_of(version=1, columns=3, rows=2, spacing=2.0, values=VALUES):
    data = b"AGWATER\n" + struct.pack(
        "<IIIddd", version, columns, rows, 10, 20, spacing
    )
    data += b"".join(struct.pack("<4f", *point) for point in values)
    return data + struct.pack("<I", zlib.crc32(data))


def test_version_1_opens_and_is_interpolated():
    grid = BakedGrid.from_bytes(file_of())
    assert grid.at(13, 20) == (1, 5, (0.5, 0))
    assert grid.at(10, 21) == (2, 0.5, (0.25, -1))
    assert grid.at(14, 22) == (3, -1, (0, -2))
    assert grid.at(14.1, 22) is grid.at(12, 19.9) is None
    assert grid.over([13, 9], 20)[1] == pytest.approx([5, math.nan], nan_ok=True)
    assert grid.to_bytes() == file_of()


def test_a_baked_grid_and_its_file_answer_alike(tmp_path):
    depth = np.random.default_rng(1).random((4, 5))
    grid = BakedGrid(origin=(0.1, 0.2), spacing=0.7, depth=depth, flow=(0.1, 0.3))
    grid.save(tmp_path / "bay.water")
    assert BakedGrid.load(tmp_path / "bay.water").at(1, 1) == grid.at(1, 1)
    assert [path.name for path in tmp_path.iterdir()] == ["bay.water"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\3\4", "not a baked water grid"),
        (file_of(version=2), "format version 2"),
        (file_of(columns=2**32 - 1), "and this one has 144"),
        (file_of() + b"\0", "takes 144 bytes"),
        (file_of(columns=6, rows=1), "at least 2 rows"),
        (file_of(columns=0, values=[]), "at least 2 rows"),
        (file_of(spacing=math.nan), "spacing"),
        (
            file_of(values=[*VALUES[:5], (0, math.nan, 0, 0)]),
            "depth is nan at row 1, column 2",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_refused_with_its_name(tmp_path, data, message):
    (tmp_path / "bay.water").write_bytes(data)
    with pytest.raises(ValueError, match=rf"bay\.water: .*{message}"):
        BakedGrid.load(tmp_path / "bay.water")


def test_every_truncation_and_every_damaged_byte_is_refused():
    data = file_of()
    for index in range(len(data)):
        damaged = data[:index] + bytes([data[index] ^ 0x10]) + data[index + 1 :]
        for bad in (data[:index], damaged):
            with pytest.raises(ValueError, match="grid"):
                BakedGrid.from_bytes(bad)


def test_the_usual_slips_are_named():
    with pytest.raises(ValueError, match=r"flow must be .* \(2, 2, 2\)"):
        BakedGrid(origin=(0, 0), spacing=1, depth=np.ones((2, 2)), flow=(1, 2, 3))
    with pytest.raises(TypeError, match=r"BakedGrid\.load"):
        ShallowWaterComponent.configure(grid="bay.water")


@pytest.mark.parametrize(
    "wrong", [{"origin": (0,)}, {"origin": (0, 0, 0)}, {"depth": [[1, 2], [1]]}]
)
def test_an_argument_of_the_wrong_shape_is_named(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        BakedGrid(**{"origin": (0, 0), "spacing": 1, "depth": [[1, 2]] * 2, **wrong})
