"""Random patches to a game. An edit that finds nothing to change does nothing."""

from copy import deepcopy

from tests.breaking.games import (
    PROPERTY_ROLES,
    RPC_ROLES,
    SCALARS,
    TO_ALL,
    TO_OWNER,
    Pair,
    Scalar,
    Sequence,
)
from tests.breaking.oracle import UnfitError, carried

EDITS = {}
"""Each edit's function, by its name."""
HARMLESS = []
"""The names of those that refuse nothing when they are made alone."""


def patched(game, maker, names):
    """Return a copy of a game, with these edits made."""
    patch = _Patch(deepcopy(game), maker)
    for name in names:
        EDITS[name](patch)
        patch.repair()
    return patch.game


class _Patch:
    def __init__(self, game, maker):
        self.game, self.maker, self.rng = game, maker, maker.rng

    def one_of(self, things):
        """Return a list of one of them, or an empty list."""
        things = list(things)
        return self.rng.sample(things, min(1, len(things)))

    def lists(self, kind):
        """Return each list that holds things of a kind."""
        game = self.game
        if kind in ("components", "prefabs"):
            return [getattr(game, kind)]
        if kind == "params":
            return [rpc.params for rpc in self.all("rpcs")]
        if kind in ("struct", "enum", "flags"):
            return [each.parts for each in game.declared if each.family == kind]
        return [getattr(component, kind) for component in game.components]

    def all(self, *kinds):
        return [each for kind in kinds for found in self.lists(kind) for each in found]

    def usable(self, fields):
        """Return the declarations that a list's fields can have with no cycle."""
        declared = self.game.declared
        index = next((i for i, d in enumerate(declared) if d.parts is fields), None)
        return declared[:index]

    def repair(self):
        """Replace the Inits and settings that their types no longer hold."""
        for member in self.all(*_TYPED):
            member.container &= isinstance(member.type, Sequence)
            init = None if member.container else member.init
            member.init = init and self._repaired(member, init)
        for prefab in self.game.prefabs:
            kept = [each for each in prefab.components if each in self.game.components]
            prefab.components = kept or self.game.components[:1]
            for member in self.all("archetypes", "properties"):
                if value := prefab.settings.get(member.id):
                    prefab.settings[member.id] = self._repaired(member, value)

    def _repaired(self, member, value):
        try:
            return carried(member.type, value)
        except UnfitError:
            return self.maker.value(member.type)


_TYPED = "struct", "archetypes", "properties", "inputs", "params"
_NAMED = (*_TYPED, "rpcs", "enum", "flags", "components", "prefabs")


def _edit(name, kinds=("",), harmless=()):
    def register(function):
        for kind in kinds:
            full_name = f"{name} {kind}".strip()
            EDITS[full_name] = lambda patch, kind=kind: function(patch, kind)
            if harmless is True or kind in harmless:
                HARMLESS.append(full_name)

    return register


_ADDABLE = {*_NAMED} - {"enum", "flags"}


@_edit("add to", _NAMED, _ADDABLE)
def _(patch, kind):
    maker, game = patch.maker, patch.game
    for things in patch.one_of(patch.lists(kind)):
        makers = {
            "properties": maker.property,
            "rpcs": maker.rpc,
            "components": maker.component,
            "prefabs": maker.prefab,
        }
        if kind in makers:
            made = makers[kind](game)
        elif kind in _TYPED:
            made = maker.field(patch.usable(things), kind not in ("inputs", "params"))
        else:
            made = maker.choice()
        things.insert(patch.rng.randint(0, len(things)), made)
        if kind == "components":
            patch.rng.choice(game.prefabs).components.insert(0, made)


@_edit("remove from", _NAMED, _ADDABLE)
def _(patch, kind):
    least = 0 if kind in ("archetypes", "properties", "inputs", "params", "rpcs") else 1
    for things in patch.one_of(each for each in patch.lists(kind) if len(each) > least):
        things.remove(patch.rng.choice(things))


@_edit("change a prefab's components", harmless=True)
def _(patch, kind):
    prefab = patch.rng.choice(patch.game.prefabs)
    prefab.components = patch.maker.prefab(patch.game).components


@_edit("reorder and describe", harmless=True)
def _(patch, kind):
    for things in [each for kind in _NAMED for each in patch.lists(kind)]:
        patch.rng.shuffle(things)
    for prefab in patch.game.prefabs:
        prefab.components.reverse()
    for each in patch.all("properties", "rpcs", "components"):
        each.description = "Described."


@_edit("rename", harmless=True)
def _(patch, kind):
    for each in patch.all(*_NAMED):
        if not each.former_name and patch.rng.random() < 0.4:
            each.former_name, each.name = each.name, patch.maker.named("N")[1]
    patch.rng.choice(patch.game.declared).name = patch.maker.named("T")[1]


@_edit("change Inits", harmless=True)
def _(patch, kind):
    for member in patch.all(*_TYPED):
        member.init = patch.rng.choice([None, patch.maker.value(member.type)])


@_edit("change settings", harmless=True)
def _(patch, kind):
    for prefab in patch.game.prefabs:
        prefab.settings = {
            member.id: patch.maker.value(member.type)
            for member in patch.all("archetypes", "properties")
            if patch.rng.random() < 0.5
        }


@_edit("change what is saved", harmless=True)
def _(patch, kind):
    for member in patch.all("properties"):
        member.saved ^= patch.rng.random() < 0.4


@_edit("change what the handshake omits", harmless=True)
def _(patch, kind):
    patch.rng.choice(patch.game.components).omitted ^= True


# Both versions take turns as the server, so a wider type is also a narrower one.
@_edit("resize in", _TYPED)
def _(patch, kind):
    options = [(m, _resized(m.type, patch.rng)) for m in patch.all(kind)]
    for member, resized in patch.one_of(each for each in options if each[1]):
        member.type = resized


def _resized(kind, rng):
    if isinstance(kind, Sequence):
        if rng.random() < 0.5 and (element := _resized(kind.element, rng)):
            return kind._replace(element=element)
        return kind._replace(count=kind.count + 1)
    if isinstance(kind, Pair):
        first = _resized(kind.parts[0], rng)
        return first and Pair((first, kind.parts[1]))
    others = [each for each in SCALARS if each.family == kind.family and each != kind]
    return rng.choice(others) if isinstance(kind, Scalar) and others else None


@_edit("retype in", _TYPED)
def _(patch, kind):
    for fields in patch.one_of(filter(None, patch.lists(kind))):
        patch.rng.choice(fields).type = patch.maker.type(patch.usable(fields))


@_edit("change a container")
def _(patch, kind):
    member = patch.rng.choice(patch.all("properties") or [None])
    if member and not isinstance(member.type, Sequence):
        member.type, member.container = Sequence("vector", member.type, 2), True
    elif member and patch.rng.random() < 0.5:
        member.container ^= True
    elif member:
        family = "array" if member.type.family == "vector" else "vector"
        member.type = member.type._replace(family=family)


@_edit("change roles in", ("properties", "rpcs"))
def _(patch, kind):
    for member in patch.one_of(patch.all(kind)):
        roles = RPC_ROLES if kind == "rpcs" else PROPERTY_ROLES
        member.roles = patch.rng.choice([r for r in roles if r != member.roles])
        if kind == "properties":
            member.predictable &= member.roles in (TO_ALL, TO_OWNER)


@_edit("change what is predictable")
def _(patch, kind):
    received = [m for m in patch.all("properties") if m.roles in (TO_ALL, TO_OWNER)]
    for member in patch.one_of(received):
        member.predictable ^= True


@_edit("change what is reliable")
def _(patch, kind):
    for rpc in patch.one_of(patch.all("rpcs")):
        rpc.reliable ^= True
