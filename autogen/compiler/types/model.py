"""The checked form of fields and declarations. `checking/model.py` builds on it.

`name` is as the definition spells it, and `python_name` as the runtime knows it.
"""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from autogen.compiler.types.datatypes import DataType, Origin


class FrozenModel(BaseModel):
    """The base of the model's classes, which cannot be changed once they are made."""

    model_config = ConfigDict(frozen=True, extra="forbid", arbitrary_types_allowed=True)


class Field(FrozenModel):
    """A struct's field, an input, or an RPC's parameter."""

    name: str
    python_name: str
    description: str
    type: DataType
    """The type of the whole value, including its container."""
    init: Any
    has_default: bool = True
    """False for a parameter that the caller must give."""
    expose_to_script: bool = False
    former_names: tuple[str, ...] = ()
    """Its earlier Python names."""


class Declaration(FrozenModel):
    """One child of a types file. A Quantized is an alias."""

    kind: Literal["constant", "alias", "enum", "flags", "struct"]
    origin: Origin
    source: Path
    description: str
    type: DataType
    value: Any = None
    fields: tuple[Field, ...] = ()
    """A struct's fields, or an enum's values."""
