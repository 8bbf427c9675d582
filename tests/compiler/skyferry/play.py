"""A deckhand lets out rope and ties it off, while a passenger watches."""

from autogen.runtime import Prefab
from autogen.testing import Session
from generated.deck import WinchComponent

with Session([Prefab("winch", WinchComponent)]) as session:
    deckhand, passenger = session.connect(), session.connect()
    winch = session.server.spawn("winch", owner=deckhand.id)
    session.run(seconds=0.5)
    held = deckhand.entities[winch.id].get(WinchComponent)
    held.controller.turns_left = 6
    held.controller.tie(2)
    session.run(seconds=1)
    seen = passenger.entities[winch.id].get(WinchComponent)
    print(held.rope_out, seen.rope_out, seen.knots, held.advice)
