"""Says what should happen between two versions of a game. It uses no code of autogen."""

from autogen.runtime import INVALID_ENTITY_ID
from tests.breaking.games import FROM_OWNER, TO_ALL, TO_OWNER


class UnfitError(Exception):
    pass


def paired(sources, targets):
    return [(a, b) for a in sources for b in targets if a.id == b.id]


def start(member, prefab=None):
    """Return the value that a member has before anything is written."""
    value = prefab.settings.get(member.id) if prefab else None
    return value or member.init or _default(member.type)


def _default(kind):
    match kind.family:
        case "enum":
            content = kind.parts[0].id
        case "struct":
            content = {part.id: start(part) for part in kind.parts}
        case "array":
            content = [_default(kind.element)] * kind.count
        case "pair":
            content = list(map(_default, kind.parts))
        case family:
            others = {"id": INVALID_ENTITY_ID, "point": [0] * 3, "flags": set()}
            content = (others | {"text": "", "bytes": "", "vector": []}).get(family, 0)
    return kind.family, content


def carried(kind, value):
    """Return what a value of any version becomes in a type, or raise UnfitError."""
    family, content = value
    if family != kind.family or not _holds(kind, content):
        raise UnfitError
    if family == "struct":
        content = {
            p.id: carried(p.type, content[p.id]) if p.id in content else start(p)
            for p in kind.parts
        }
    elif family == "pair":
        content = list(map(carried, kind.parts, content))
    elif family in ("array", "vector"):
        content = [carried(kind.element, each) for each in content]
    return family, content


def _holds(kind, content):
    match kind.family:
        case "int" | "bits" | "real":
            return kind.low <= content <= kind.high
        case "point":
            return all(kind.low <= part <= kind.high for part in content)
        case "text" | "bytes":
            return len(content) <= kind.high
        case "enum":
            return content in _ids(kind)
        case "flags":
            return content <= _ids(kind)
        case "array":
            return len(content) == kind.count
        case "vector":
            return len(content) <= kind.count
    return True


def _ids(declared):
    return {part.id for part in declared.parts}


def _fits(source, target):
    """Return whether every value of one type can be carried to another."""
    if source.family != target.family:
        return False
    match source.family:
        case "enum" | "flags":
            return _ids(source) <= _ids(target)
        case "struct":
            return fields_fit(source.parts, target.parts)
        case "pair":
            return all(map(_fits, source.parts, target.parts))
        case "array":
            fits = source.count == target.count
            return fits and _fits(source.element, target.element)
        case "vector":
            fits = source.count <= target.count
            return fits and _fits(source.element, target.element)
    return target.low <= source.low and source.high <= target.high


def fields_fit(sources, targets):
    return all(_fits(a.type, b.type) for a, b in paired(sources, targets))


def _property_fits(source, target):
    return source.container == target.container and _fits(source.type, target.type)


def property_works(server, client):
    if (server.roles, server.predictable) != (client.roles, client.predictable):
        return False
    if server.roles == FROM_OWNER:
        return _property_fits(client, server)
    return server.roles not in (TO_ALL, TO_OWNER) or _property_fits(server, client)


def rpc_works(server, client):
    if server.roles != client.roles:
        return False
    if server.roles[0] == "Server":
        return True
    sender, receiver = (
        (client, server) if server.roles == FROM_OWNER else (server, client)
    )
    is_alike = server.reliable == client.reliable
    return is_alike and fields_fit(sender.params, receiver.params)


def client_is_refused(server, client):
    return not all(
        theirs.omitted or mine.omitted or _component_works(theirs, mine, prefab)
        for prefab, other in paired(server.all_prefabs, client.all_prefabs)
        for theirs, mine in paired(prefab.components, other.components)
    )


def _component_works(server, client, prefab):
    try:
        for theirs, mine in paired(server.archetypes, client.archetypes):
            carried(mine.type, start(theirs, prefab))
    except UnfitError:
        return False
    properties = paired(server.properties, client.properties)
    return (
        all(property_works(*each) for each in properties)
        and all(rpc_works(*each) for each in paired(server.rpcs, client.rpcs))
        and fields_fit(client.inputs, server.inputs)
    )


def save_is_refused(saver, loader):
    return any(
        old.saved and new.saved and not _property_fits(old, new)
        for first, second in paired(saver.components, loader.components)
        for old, new in paired(first.properties, second.properties)
    )


def dropped_properties(saver, loader):
    return {
        f"Game::{first.name}.{old.name.lower()}"
        for first, second in paired(saver.components, loader.components)
        for old in first.properties
        if old.saved
        and not any(new.saved for _, new in paired([old], second.properties))
    }
