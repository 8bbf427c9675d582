"""The reference pages, in Markdown."""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from inspect import getdoc

from autogen.runtime import Component, Controller

from . import public
from .reader import Item, direct_bases_of, exports, inherited_by, public_classes

FOLDER = public.ROOT / "docs/reference"
_NOTICE = "<!-- Written by `make generate` from the docstrings. Do not edit. -->"
_WIDTH = 88
_INDEX = """\
# Reference

What these pages show is public, and keeps working in later releases. Any other module is private, and so is a member or a constructor that is not shown. `autogen.runtime.v1` and `v2` are for generated code alone.

An attribute is for reading unless it is marked *assignable*. An `Event[...]` gives the arguments that its callbacks get. A class has the members of its bases too. A stock component's `configure` also takes `controller=`, a subclass of its controller."""
_OPERATORS = {
    "__add__": "a + b",
    "__enter__": "with a",
    "__eq__": "a == b",
    "__hash__": "hash(a)",
    "__iter__": "iter(a)",
    "__len__": "len(a)",
    "__mul__": "a * b",
    "__neg__": "-a",
    "__str__": "str(a)",
    "__sub__": "a - b",
    "__truediv__": "a / b",
}


def pages() -> dict[str, str]:
    """Return each page's text, by its file name."""
    found = {_file(module): _page(module) for module in public.MODULES}
    found["README.md"] = _index()
    return {
        name: "\n\n".join(filter(None, [_NOTICE, *blocks])) + "\n"
        for name, blocks in found.items()
    }


def _file(module: str) -> str:
    return f"{module.rpartition('.')[2]}.md"


def _summary(module: str) -> str:
    first, *_ = (getdoc(import_module(module)) or "").split("\n\n")
    return re.sub(r" See docs/\S+", "", _one_line(first))


def _index() -> Iterator[str]:
    yield _INDEX
    rows = [f"| [`{m}`]({_file(m)}) | {_summary(m)} |" for m in public.MODULES]
    yield "\n".join(["| Package | |", "|---|---|", *rows])


def _page(module: str) -> Iterator[str]:
    manuals = [
        f"[{page.partition('#')[0]}](../{page})" for page in public.MODULES[module]
    ]
    yield f"# {module}"
    yield f"{_summary(module)} The manual: {', '.join(manuals)}."
    items = exports(module).values()
    sections = [item for item in items if item.kind != "constant"]
    if len(sections) > 2:
        yield " · ".join(f"[{item.name}](#{item.name.lower()})" for item in sections)
    for item in sections:
        yield f"## {item.name}"
        yield from _class(module, item) if item.cls else (_code(item), item.doc)
    if constants := [item for item in items if item.kind == "constant"]:
        yield "## Constants"
        yield "\n".join(_bullet(f"`{c.name} = {c.value}`", c.doc) for c in constants)


def _code(item: Item) -> str:
    """Return a function's or a constructor's signature, as a block."""
    if item.parameters is None:
        return ""
    returns = f" -> {item.type}" if item.type else ""
    signature = item.signature(typed=True)
    if len(item.name + signature + returns) > _WIDTH:
        # A comma between two parameters comes before a name and a colon, or a star.
        lines = re.split(r", (?=\*|/|\w+: )", signature[1:-1])
        signature = "(\n" + "".join(f"    {line},\n" for line in lines) + ")"
    return f"```python\n{item.name}{signature}{returns}\n```"


def _link(module: str, cls: type) -> str:
    if cls not in public_classes():
        return f"`{cls.__name__}`"
    home, item = public_classes()[cls]
    return f"[{item.name}]({_file(home) * (home != module)}#{item.name.lower()})"


def _class(module: str, item: Item) -> Iterator[str]:
    cls, inherited = item.cls, inherited_by(item.cls)
    members = {
        name: member
        for name, member in item.members.items()
        if name not in inherited or _adds_to(inherited[name], member)
    }
    fields = getattr(cls, "_fields", ()) if members else ()
    bases = [_link(module, base) for base in direct_bases_of(cls) if base is not tuple]
    yield _code(item)
    yield item.doc
    notes = [f"Derives from {', '.join(bases)}."] if bases else []
    if fields and item.parameters is None:
        typed = ", ".join(_declaration(members[name]) for name in fields)
        notes.append(f"A named tuple of {typed}.")
    elif fields and "named tuple" not in item.doc:
        notes.append("A named tuple.")
    if members.pop("replace", None):
        fields = [parameter.name for parameter in item.parameters or ()]
        notes.append("Immutable: `replace(**fields)` returns a changed copy.")
    if operators := _take_operators(members):
        notes.append(f"Supports {_names(operators)}.")
    if issubclass(cls, Controller):
        notes += _take_shared(module, item, members)
    yield " ".join(notes)
    if issubclass(cls, Component):
        yield from _take_settings(members)
    # The fields have been shown above, with their types.
    rest = [m for m in members.values() if m.doc or m.name not in fields]
    yield "\n".join(_bullets(rest))


def _adds_to(base: Item, member: Item) -> bool:
    """Return whether an override tells a user something new."""
    return member.doc not in ("", base.doc) or member.signature() != base.signature()


def _take_operators(members: dict[str, Item]) -> list[str]:
    """Remove the operators that have no docstring, and return how they are written."""
    bare = [name for name, m in members.items() if name.endswith("__") and not m.doc]
    for name in bare:
        del members[name]
    return [_OPERATORS[name] for name in bare if name in _OPERATORS]


def _take_shared(module: str, item: Item, members: dict[str, Item]) -> list[str]:
    """Sum up what a controller has in common with its component."""
    component = exports(module).get(item.name.removesuffix("Controller"))
    if component is None:
        return []
    shared = [members.pop(name) for name in list(members) if name in component.members]
    link = _link(module, component.cls)
    notes = [f"It has the settings, network properties and relations of {link}."]
    if assignable := [member.name for member in shared if member.is_assignable]:
        notes.append(f"It can assign {_names(assignable)}.")
    return notes


def _take_settings(members: dict[str, Item]) -> Iterator[str]:
    """Show the keywords of `configure`, each with the attribute that it sets."""
    configure = members.pop("configure", None)
    rows = []
    for parameter in (configure and configure.parameters) or ():
        if member := members.pop(parameter.name, None):
            code = f"`{member.name}: {member.type} = {parameter.default}`"
            rows.append(_bullet(code, member.doc))
    if rows:
        yield "Settings, as keywords of `configure` and as attributes:"
        yield "\n".join(rows)
        yield "Other members:" * bool(members)


def _bullets(members: Iterable[Item]) -> Iterator[str]:
    """Give state before events and methods, and undescribed neighbours one line."""
    order = ["enum member", "attribute", "event", "class method", "method"]
    bare: list[str] = []
    for member in sorted(members, key=lambda member: order.index(member.kind)):
        if not member.doc and member.parameters is None:
            bare.append(_declaration(member))
            continue
        if bare:
            yield _bullet(", ".join(bare), "")
            bare.clear()
        yield _bullet(_declaration(member), member.doc)
    if bare:
        yield _bullet(", ".join(bare), "")


def _declaration(member: Item) -> str:
    if member.kind == "enum member":
        return f"`{member.name}`"
    if member.parameters is None:
        code = f"`{member.name}: {member.type}`" if member.type else f"`{member.name}`"
        return code + " (*assignable*)" * member.is_assignable
    returns = "" if member.type in ("", "None") else f" -> {member.type}"
    code = f"`{member.name}{member.signature(typed=True)}{returns}`"
    return code + " (*on the class*)" * (member.kind == "class method")


def _bullet(code: str, doc: str) -> str:
    return f"- {code}: {_one_line(doc)}" if doc else f"- {code}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
