"""Numbers and vectors sent as whole steps across a stated range."""

import math
from typing import TypeVar

from ..errors import ProtocolError
from ..values import Quaternion, Vector2, Vector3, Vector4
from .geometry import Coordinates
from .numbers import Real
from .reader import Reader

V = TypeVar("V", Vector2, Vector3, Vector4, Quaternion)


class Quantized(Real):
    """Sends a number in 1 to 4 bytes. Both ends are exact, as is 0 in a symmetric range."""

    exact = False

    def __init__(self, size: int, low: float, high: float) -> None:
        if not 1 <= size <= 4:
            raise ValueError(f"a quantized value has 1 to 4 bytes, not {size}")
        self.low, self.high = float(low), float(high)
        self.span = self.high - self.low
        # An even number of steps puts one in the middle.
        self.steps = (1 << 8 * size) - (2 if low == -high else 1)
        if not (low < high and math.isfinite(self.span)):
            raise ValueError(f"{low} to {high} is not a finite, rising range")
        if self.span / self.steps < 8 * math.ulp(max(abs(low), abs(high))):
            raise ValueError(f"{low} to {high} is too narrow for {size} bytes")
        self.signature = f"quantized<{size},{self.low!r},{self.high!r}>"
        self.default = min(max(0.0, self.low), self.high)
        self.min_size = self.max_size = size

    def pack(self, value: float) -> bytes:
        """Encode the nearest step."""
        step = round((value - self.low) / self.span * self.steps)
        return step.to_bytes(self.max_size, "little")

    def read(self, reader: Reader) -> float:
        """Decode a step, and return its value."""
        step = int.from_bytes(reader.take(self.max_size), "little")
        if step < self.steps:
            return self.low + step / self.steps * self.span
        if step > self.steps:
            raise ProtocolError("beyond the quantized range")
        return self.high


class QuantizedVector(Coordinates[V]):
    """Sends a vector or quaternion with `size` bytes for each of its parts."""

    def __init__(self, cls: type[V], size: int, low: float, high: float) -> None:
        self.part = Quantized(size, low, high)
        super().__init__(cls, self.part.low, self.part.high)
        self.signature = f"{cls.__name__}<{self.part.signature}>"
        self.default = cls(*[min(max(part, self.low), self.high) for part in cls()])
        self.min_size = self.max_size = size * self.length

    def pack(self, value: V) -> bytes:
        """Encode each part's nearest step."""
        return b"".join(map(self.part.pack, value))

    def read(self, reader: Reader) -> V:
        """Decode each part."""
        return self.cls(*[self.part.read(reader) for _ in range(self.length)])
