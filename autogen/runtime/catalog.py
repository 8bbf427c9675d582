"""The prefabs that two peers share, and the hashes that prove it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from .errors import PrefabError, UsageError
from .facades.prefab import Prefab, layout_of
from .prefabs.layout import Layout
from .schema.definition import digest
from .schema.roles import Role
from .wire import MAX_VALUE_BYTES, Reader, WireType

WIRE_VERSION: Final = 1

# More than the indices, lengths and ids that surround one message's values.
_ENVELOPE = 1 << 16


class Catalog:
    """Numbers prefabs by name, so that the order of listing or importing never matters."""

    def __init__(self, prefabs: Iterable[Prefab]) -> None:
        if isinstance(prefabs, Prefab):
            raise TypeError(f"expected a list of prefabs: write [{prefabs!r}]")
        self._by_name: dict[str, Prefab] = {}
        for prefab in prefabs:
            if not isinstance(prefab, Prefab):
                raise TypeError(f"expected a Prefab, got {prefab!r}")
            if self._by_name.setdefault(prefab.name, prefab) is not prefab:
                raise PrefabError(f"two different prefabs are named {prefab.name!r}")
        self.prefabs = [self._by_name[name] for name in sorted(self._by_name)]
        self._layouts = layouts = list(map(layout_of, self.prefabs))
        self.number = {layout: number for number, layout in enumerate(layouts)}
        content = dict(self._hashes())
        self.content_hash = digest(sorted(map(str, content.items())))
        """Of the game alone, so that what it has stored outlives a new packet format."""
        self.manifest = {"the wire format": str(WIRE_VERSION)} | content
        self.hash = digest([str(WIRE_VERSION), self.content_hash])
        self.largest_from_server = _ENVELOPE + max(
            (_largest_message(layout, Role.AUTHORITY) for layout in layouts), default=0
        )
        self.largest_from_client = _ENVELOPE + max(
            (_largest_message(layout, Role.AUTONOMOUS) for layout in layouts), default=0
        )

    def find(self, prefab: Prefab | str) -> Layout:
        """Return the layout of a prefab, or of a prefab's name, which must be listed."""
        name = prefab if isinstance(prefab, str) else getattr(prefab, "name", None)
        found = self._by_name.get(name or "")
        if found is None or not (isinstance(prefab, str) or found is prefab):
            known = ", ".join(map(repr, self._by_name)) or "none"
            raise UsageError(f"{prefab!r} is not one of this server's prefabs: {known}")
        return layout_of(found)

    def read(self, reader: Reader) -> Layout:
        """Read a prefab's number from the wire, and return its layout."""
        return self._layouts[reader.count(len(self.prefabs) - 1)]

    def differences(self, server: Mapping[str, str]) -> str:
        """Name the prefabs and components in which a server differs from this client."""
        mine = self.manifest
        groups = {
            "changed": [n for n in mine if n in server and mine[n] != server[n]],
            "only on the server": [n for n in server if n not in mine],
            "only on the client": [n for n in mine if n not in server],
        }
        return "; ".join(
            f"{kind}: {', '.join(sorted(names))}"
            for kind, names in groups.items()
            if names
        )

    def _hashes(self) -> Iterator[tuple[str, str]]:
        seen: dict[str, str] = {}
        for layout in self._layouts:
            facts = []
            for part in layout.parts:
                definition = part.definition
                name = definition.qualified_name
                facts.append(name)
                if definition.omit_from_handshake:
                    continue
                if seen.setdefault(name, definition.hash) != definition.hash:
                    raise PrefabError(f"two different components are named {name}")
                members = (*definition.archetypes, *definition.properties)
                for member, value in zip(
                    members, (*part.archetypes, *part.inits), strict=True
                ):
                    # A changed Init is blamed on its component, not on every prefab.
                    if value != member.init:
                        facts.append(f"{member.name}={member.type.pack(value).hex()}")
            yield f"prefab {layout.prefab.name}", digest(facts)
        yield from seen.items()


def _largest_message(layout: Layout, sender: Role) -> int:
    def size(kinds: Iterable[WireType[object]]) -> int:
        return sum(min(kind.max_size, MAX_VALUE_BYTES) for kind in kinds)

    sent = [p for p in layout.properties if p.replicate_from is sender]
    indices = sum(3 * p.container.count for p in sent if p.container)
    state = size(p.type for p in sent) + indices
    calls = [
        size(rpc.arguments.parts)
        for rpc, _, _ in layout.procedures
        if rpc.invoke_from is sender
    ]
    return max(state, size(layout.inputs.parts), *calls)
