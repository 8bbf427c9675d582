"""Walk into the sea, dive, drown and be revived, as a spectator on a bad link sees it."""

import math

import numpy as np

from autogen.components.swimming import (
    BakedGrid,
    CharacterComponent,
    SeaComponent,
    ShallowWaterComponent,
    SwimEffect,
    SwimmingComponent,
    WaterBodyComponent,
    WaveSpectrum,
    spectral_waves,
)
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session

# A beach: dry west of x = 0, and 1 m deeper for every 4 m east.
SHORE = BakedGrid(origin=(-20, -50), spacing=100, depth=np.array([[-5, 20], [-5, 20]]))
SWELL = spectral_waves(WaveSpectrum(significant_height=0.8, direction=math.pi, seed=1))
SEA = Prefab(
    "sea",
    WaterBodyComponent,
    SeaComponent.configure(primary_waves=SWELL),
    ShallowWaterComponent.configure(grid=SHORE),
)
PLAYER = Prefab(
    "player",
    NetworkTransformComponent.configure(translation=(-4, 0, 1)),
    SwimmingComponent.configure(breath_seconds=5),
    CharacterComponent,
)


def main() -> None:
    with Session([SEA, PLAYER], latency=0.05, loss=0.1, seed=1) as session:
        alice, bob = session.connect(), session.connect()
        session.server.spawn(SEA)
        player = session.server.spawn(PLAYER, owner=alice.id)
        session.run_until(lambda: alice.owned and player.id in bob.entities)

        seen: list[SwimEffect] = []
        effect = bob.entities[player.id].get(SwimmingComponent).effect
        effect.connect(seen.append)
        effect.connect(lambda what: print(f"{bob.time:5.1f} s  {what.value}"))

        character = alice.owned[0].get(CharacterComponent).controller
        character.steer(forward=1, up=-1)
        session.run_until(lambda: SwimEffect.DROWNED in seen, seconds=30)
        character.steer()
        player.get(SwimmingComponent).controller.revive()
        player.get(NetworkTransformComponent).controller.teleport((-4, 0, 1))
        session.run(1)


if __name__ == "__main__":
    main()
