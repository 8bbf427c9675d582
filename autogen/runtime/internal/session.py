"""What `autogen.testing` needs to see of clients and entities."""

from typing import Any

from ..client.client import Client
from ..facades.entity import Entity, state_of
from ..prefabs.values import slots_in
from ..simulation.drafts import frozen
from ..transport import Transport


def run_in_lockstep(client: Client) -> None:
    """Make a client run exactly the ticks that `update` gives it the time for."""
    client._loop_.sync.lockstep = True


def transport_of(client: Client) -> Transport:
    """Return the transport that a client is using. In a cluster it changes."""
    return client._loop_.link.transport


def shared_values(entity: Entity, as_owner: bool) -> dict[str, Any]:
    """Return the values that every client has, or the owner, by label and at wire precision."""
    state = state_of(entity)
    layout, values, slots = state.layout, state.values, state.layout.public
    if as_owner:  # A proxy lacks some of them.
        readable = layout.mask(lambda prop: bool(state.roles & prop.readers))
        slots |= (layout.private | layout.owner_written) & readable
    kinds = [prop.type for prop in layout.properties] if as_owner else layout.seen_as
    return {
        layout.label(slot): kinds[slot].round(frozen(values[slot]))
        for slot in slots_in(slots)
    }
