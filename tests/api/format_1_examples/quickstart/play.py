"""A player walks and is hurt, on a link with 200 ms of round trip and 10% loss."""

from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab, Vector2
from autogen.testing import Session
from generated.arena import HealthComponent, WalkerComponent

PLAYER = Prefab("player", NetworkTransformComponent, WalkerComponent, HealthComponent)

with Session([PLAYER], latency=0.1, jitter=0.01, loss=0.1, seed=1) as session:
    owner, spectator = session.connect(), session.connect()
    entity = session.server.spawn(PLAYER, owner=owner.id)
    session.run(seconds=1)
    copies = [owner.entities[entity.id], entity, spectator.entities[entity.id]]
    walker = copies[0].get(WalkerComponent).controller
    copies[2].get(HealthComponent).hit_points_changed.connect(
        lambda left: print(f"      the spectator sees {left:g} hit points")
    )

    print("time     owner    server spectator")
    walker.stick = Vector2(1, 0)
    for tenth in range(1, 10):
        session.run(seconds=0.1)
        places = [copy.get(NetworkTransformComponent).translation.x for copy in copies]
        print(f"{tenth / 10:.1f} s", *(f"{x:7.2f} m" for x in places))
        if tenth == 3:
            entity.get(HealthComponent).controller.hit_points -= 25
        if tenth == 5:
            walker.stick = Vector2()
    print(f"The owner moved first, and was corrected {owner.stats.corrections} times.")
