"""A game's definitions as plain objects: made at random, and written as XML.

Everything that has a name also has an `id`, which no edit changes. So the test knows
what became of what, without looking at names.

A value belongs to no build. It is a pair of a family and a content: a struct's content
has its fields' values by id, an enum's is an id, and that of flags is a set of ids.
"""

from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from autogen.runtime import INVALID_ENTITY_ID


class Scalar(NamedTuple):
    """A built-in type. The range is that of its numbers, or of its length."""

    family: str
    name: str
    low: float = 0
    high: float = 0


SCALARS = [
    Scalar("bool", "bool", 0, 1),
    Scalar("id", "NetEntityId"),
    *[Scalar("int", f"uint{n}", 0, 2**n - 1) for n in (8, 16, 64)],
    *[Scalar("int", f"int{n}", -(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (8, 32)],
    # The quantized types have steps of 1, so whole numbers travel unchanged.
    Scalar("real", "Coarse", -127, 127),
    Scalar("real", "Fine", -32767, 32767),
    Scalar("real", "half", -65504, 65504),
    Scalar("real", "float", -1e38, 1e38),
    Scalar("real", "double", -1e300, 1e300),
    Scalar("point", "Cell", -127, 127),
    Scalar("point", "Vector3", -1e38, 1e38),
    *[Scalar("text", f"string<{n}>", 0, n) for n in (2, 9)],
    *[Scalar("bytes", f"bytes<{n}>", 0, n) for n in (2, 9)],
    *[Scalar("bits", f"bitset<{n}>", 0, 2**n - 1) for n in (3, 12)],
]
QUANTIZED = {"Coarse": ("float", 1), "Fine": ("float", 2), "Cell": ("Vector3", 1)}
TO_ALL = "Authority", "Client"
TO_OWNER = "Authority", "Autonomous"
FROM_OWNER = "Autonomous", "Authority"
PROPERTY_ROLES = [TO_ALL, TO_OWNER, FROM_OWNER, ("Authority", "Server")]
RPC_ROLES = [TO_ALL, TO_OWNER, FROM_OWNER, ("Server", "Authority")]


class Sequence(NamedTuple):
    family: str
    """It is "array" or "vector"."""
    element: object
    count: int


class Pair(NamedTuple):
    parts: tuple
    family: str = "pair"


@dataclass(eq=False)
class Named:
    id: int
    name: str
    former_name: str = ""
    description: str = ""


@dataclass(eq=False)
class Declared(Named):
    """A struct, an enum or flags. The order of the last two's values numbers them."""

    family: str = ""
    parts: list = field(default_factory=list)


@dataclass(eq=False)
class Field(Named):
    type: object = None
    init: object = None
    container: bool = False
    roles: tuple = ()
    predictable: bool = False
    saved: bool = True


@dataclass(eq=False)
class Rpc(Named):
    roles: tuple = ()
    reliable: bool = True
    params: list = field(default_factory=list)


@dataclass(eq=False)
class Component(Named):
    omitted: bool = False
    archetypes: list = field(default_factory=list)
    properties: list = field(default_factory=list)
    inputs: list = field(default_factory=list)
    rpcs: list = field(default_factory=list)


@dataclass(eq=False)
class Prefab(Named):
    components: list = field(default_factory=list)
    settings: dict = field(default_factory=dict)
    """Values, by the member's id."""


@dataclass
class Game:
    declared: list = field(default_factory=list)
    components: list = field(default_factory=list)
    prefabs: list = field(default_factory=list)

    @property
    def all_prefabs(self):
        """With the one that is written in Python, and has every component as it is."""
        return [*self.prefabs, Prefab(0, "Everything", components=self.components)]


class Maker:
    """Makes random parts of a game."""

    def __init__(self, rng):
        self.rng = rng
        self._ids = count(1)

    def named(self, prefix):
        id = next(self._ids)
        return id, f"{prefix}{id}"

    def game(self):
        game = Game()
        for family in "enum", "flags", "struct", "struct":
            declared = Declared(*self.named("T"), family=family)
            declared.parts = self.some(2, 3, self.part, declared, game.declared)
            game.declared.append(declared)
        game.components = self.some(2, 2, self.component, game)
        game.prefabs = self.some(2, 2, self.prefab, game)
        return game

    def some(self, least, most, make, *arguments):
        return [make(*arguments) for _ in range(self.rng.randint(least, most))]

    def part(self, declared, usable):
        return self.field(usable) if declared.family == "struct" else self.choice()

    def choice(self):
        return Named(*self.named("V"))

    def type(self, usable):
        rng, roll = self.rng, self.rng.random()
        if roll < 0.25:
            family = rng.choice(["array", "vector", "vector"])
            return Sequence(family, self.type(usable), rng.randint(2, 3))
        if roll < 0.3:
            return Pair((rng.choice(SCALARS), self.type(usable)))
        return rng.choice(usable if usable and roll < 0.6 else SCALARS)

    def field(self, usable, may_contain=True):
        made = Field(*self.named("F"), type=self.type(usable))
        if isinstance(made.type, Sequence) and may_contain:
            made.container = self.rng.random() < 0.7
        if not made.container and self.rng.random() < 0.5:
            made.init = self.value(made.type)
        return made

    def property(self, game):
        made = self.field(game.declared)
        made.roles = self.rng.choice([TO_ALL, *PROPERTY_ROLES])
        made.predictable = made.roles in (TO_ALL, TO_OWNER) and self.rng.random() < 0.3
        made.saved = self.rng.random() < 0.85
        return made

    def rpc(self, game):
        return Rpc(
            *self.named("R"),
            roles=self.rng.choice([FROM_OWNER, *RPC_ROLES]),
            reliable=self.rng.random() < 0.7,
            params=self.some(0, 2, self.field, game.declared, False),
        )

    def component(self, game):
        made = Component(
            *self.named("C"),
            omitted=self.rng.random() < 0.15,
            archetypes=self.some(1, 2, self.field, game.declared),
            properties=self.some(2, 4, self.property, game),
            inputs=self.some(0, 2, self.field, game.declared, False),
            rpcs=self.some(1, 2, self.rpc, game),
        )
        if made.inputs:  # An input may have a property's name.
            made.inputs[0].name = made.properties[0].name
        return made

    def prefab(self, game):
        size = self.rng.randint(1, len(game.components))
        components = self.rng.sample(game.components, size)
        settings = {
            member.id: self.value(member.type)
            for component in components
            for member in component.archetypes + component.properties
            if self.rng.random() < 0.4
        }
        return Prefab(*self.named("P"), components=components, settings=settings)

    def value(self, kind, ids=()):
        return kind.family, self._content(kind, ids)

    def _content(self, kind, ids):
        rng = self.rng
        match kind.family:
            case "id":
                return rng.choice([INVALID_ENTITY_ID, *ids])
            case "bool" | "int" | "bits":
                return rng.choice([kind.high, 1, rng.randint(kind.low, kind.high)])
            case "real":
                return self._real(kind)
            case "point":
                return [self._real(kind) for _ in range(3)]
            case "text" | "bytes":
                return "".join(rng.choices("abc", k=rng.randint(0, kind.high)))
            case "enum":
                return rng.choice(kind.parts).id
            case "flags":
                return {part.id for part in kind.parts if rng.random() < 0.5}
            case "struct":
                return {part.id: self.value(part.type, ids) for part in kind.parts}
            case "pair":
                return [self.value(part, ids) for part in kind.parts]
        length = kind.count if kind.family == "array" else rng.randint(0, kind.count)
        return [self.value(kind.element, ids) for _ in range(length)]

    def _real(self, kind):
        """Return a number that every type that is wide enough holds exactly."""
        powers = [0, 8, 40, 200] + [-2] * (kind.name not in QUANTIZED)
        scale = self.rng.choice([2.0**n for n in powers if 127 * 2**n <= kind.high])
        return self.rng.randint(-127, 127) * scale


def write(game, folder):
    """Write a game as a project, with one element on each line."""
    quantized = [
        _element("Quantized", Name=each.name, Type=base, Bytes=size, **ends)
        for each in SCALARS
        if each.name in QUANTIZED
        for base, size in [QUANTIZED[each.name]]
        for ends in [{"Min": each.low, "Max": each.high}]
    ]
    declarations = [*quantized, *map(_declaration, game.declared)]
    prefabs = list(map(_prefab, game.prefabs))
    files = {
        "Game.AutoTypes.xml": _element("Types", declarations, Namespace="Game"),
        "Game.AutoPrefabs.xml": _element("Prefabs", prefabs, Namespace="Game"),
        **{f"{c.name}.AutoComponent.xml": _component(c) for c in game.components},
    }
    (folder / "definitions").mkdir(parents=True)
    (folder / "pyproject.toml").touch()
    for name, text in files.items():
        (folder / "definitions" / name).write_text(text)


def _element(tag, children=(), named=None, **attributes):
    if named:
        names = {"Name": named.name, "FormerName": named.former_name}
        attributes = names | {"Description": named.description} | attributes
    start = " ".join(
        f"{name}={quoteattr(str(value).lower() if type(value) is bool else str(value))}"
        for name, value in attributes.items()
        if value != ""
    )
    if not children:
        return f"<{tag} {start}/>"
    return "\n".join([f"<{tag} {start}>", *children, f"</{tag}>"])


def _declaration(declared):
    parts = [
        _field("Field", p) if isinstance(p, Field) else _element("Value", named=p)
        for p in declared.parts
    ]
    return _element(declared.family.title(), parts, Name=declared.name)


def _field(tag, member, **attributes):
    kind = member.type
    if member.container:
        attributes |= {"Container": kind.family.title(), "Count": kind.count}
    if member.init is not None:
        init = "DefaultValue" if tag == "Param" else "Init"
        attributes[init] = _literal(kind, member.init)
    spelling = _spelling(kind.element if member.container else kind)
    return _element(tag, named=member, Type=spelling, **attributes)


def _component(component):
    members = [_field("ArchetypeProperty", each) for each in component.archetypes]
    members += [_field("NetworkInput", each) for each in component.inputs]
    members += [
        _field(
            "NetworkProperty",
            each,
            ReplicateFrom=each.roles[0],
            ReplicateTo=each.roles[1],
            IsPredictable=each.predictable,
            IsSaved=each.saved,
            ExposeToEditor=True,
        )
        for each in component.properties
    ]
    members += [
        _element(
            "RemoteProcedure",
            [_field("Param", param) for param in in_order(each.params)],
            each,
            InvokeFrom=each.roles[0],
            HandleOn=each.roles[1],
            IsReliable=each.reliable,
            GenerateEventBindings=True,
        )
        for each in component.rpcs
    ]
    omitted = {"OmitFromClientServerVersionHandshake": component.omitted}
    return _element("Component", members, component, Namespace="Game", **omitted)


def in_order(params):
    """Return parameters as they are declared: those with a default come last."""
    return sorted(params, key=lambda param: param.init is not None)


def _prefab(prefab):
    uses = [
        _element(
            "Use",
            [
                _setting(
                    "Set", member.type, prefab.settings[member.id], Name=member.name
                )
                for member in component.archetypes + component.properties
                if member.id in prefab.settings
            ],
            Component=component.name,
        )
        for component in prefab.components
    ]
    return _element("Prefab", uses, prefab)


def _setting(tag, kind, value, **name):
    # A Value could also be read as one element that fills an array, so use items.
    if isinstance(kind, Sequence) and value[1]:
        items = [_setting("Item", kind.element, each) for each in value[1]]
        return _element(tag, items, **name)
    return _element(tag, **name, Value=_literal(kind, value))


def _spelling(kind):
    if isinstance(kind, Sequence):
        template = "array" if kind.family == "array" else "fixed_vector"
        return f"{template}<{_spelling(kind.element)}, {kind.count}>"
    if isinstance(kind, Pair):
        return f"pair<{', '.join(map(_spelling, kind.parts))}>"
    return kind.name


def _literal(kind, value):
    family, content = value
    match family:
        case "bool":
            return "true" if content else "false"
        case "int" | "bits" | "id" | "real":
            return repr(content)
        case "text" | "bytes":
            return f"'{content}'"
        case "enum" | "flags":
            ids = {content} if family == "enum" else content
            return " | ".join(p.name for p in kind.parts if p.id in ids) or "{}"
        case "point":
            parts = map(repr, content)
        case "struct":
            parts = [_literal(part.type, content[part.id]) for part in kind.parts]
        case "pair":
            parts = map(_literal, kind.parts, content)
        case _:
            parts = [_literal(kind.element, each) for each in content]
    return f"{{{', '.join(parts)}}}"
