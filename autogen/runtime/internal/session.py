"""What `autogen.testing` needs to see of clients and entities."""

from typing import Any

from ..client.client import Client
from ..facades.entity import Entity, state_of
from ..prefabs.values import slots_in
from ..transport import Transport


def run_in_lockstep(client: Client) -> None:
    """Make a client run exactly the ticks that `update` gives it the time for."""
    client._loop_.sync.lockstep = True


def transport_of(client: Client) -> Transport:
    """Return the transport that a client is using. In a cluster it changes."""
    return client._loop_.link.transport


def public_values(entity: Entity) -> dict[str, Any]:
    """Return the values that every client gets, by label and at wire precision."""
    layout, values = state_of(entity).layout, state_of(entity).values
    return {
        layout.label(slot): layout.properties[slot].type.round(values[slot])
        for slot in slots_in(layout.public)
    }
