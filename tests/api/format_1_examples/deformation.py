"""Crash a car on a bad connection, and compare what everyone sees.

python examples/deformation.py [--picture FILE.png]
"""

import argparse

import numpy as np

from autogen.components.deformation import ImpactAuthority, LatticeDeformationComponent
from autogen.components.transform import NetworkTransformComponent
from autogen.runtime import Prefab
from autogen.testing import Session

CAR = Prefab(
    "car",
    NetworkTransformComponent,
    LatticeDeformationComponent.configure(authority=ImpactAuthority.OWNING_CLIENT),
)
# Point, direction and speed, in the car's space: X is forward and Z is up.
CRASH = [
    ((2.2, 0.6, 0.6), (-1, -0.4, 0.2), 15),
    ((2.1, 0.7, 0.7), (-1, -0.5, 0.3), 14),
    ((2.2, 0.1, 0.6), (-1, 0, 0.2), 10),
    ((0.1, 0.9, 0.65), (0, -1, 0), 15),
    ((-0.2, 0.2, 1.45), (0, 0, -1), 13),
]
TOO_FAST = (1.3, 0.0, 0.9), (0, 0, -1), 60
ALONG, AROUND = 180, 160


def body_mesh() -> np.ndarray:
    """Return a saloon's skin, as rings of vertices from tail to nose."""
    x = 2.25 * np.sin(np.linspace(-np.pi / 2, np.pi / 2, ALONG))[:, None]
    angle = np.linspace(0, 2 * np.pi, AROUND)
    roof = np.interp(
        x, (-2.25, -1.6, -0.95, 0.35, 1.05, 2.25), (0.92, 0.98, 1.42, 1.44, 0.96, 0.8)
    )
    ends = (1 - np.abs(x / 2.25) ** 10) ** 0.3
    across, up = (np.sign(v) * np.abs(v) ** 0.3 for v in (np.cos(angle), np.sin(angle)))
    z = (roof + 0.22) / 2 + (roof - 0.22) / 2 * up * ends
    y = 0.9 * across * ends * (1 - 0.45 * np.maximum(z - 0.9, 0))
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).reshape(-1, 3)


def draw(path: str, mesh: np.ndarray, views: dict[str, tuple]) -> None:
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure

    def quads(values: np.ndarray) -> np.ndarray:
        grid = values.reshape(ALONG, AROUND, -1)
        corners = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
        return np.stack(corners, axis=2).reshape(-1, 4, grid.shape[-1])

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)

    eye, sun = unit(np.array([1.0, 1.35, 0.75])), unit(np.array([0.7, 0.3, 1.0]))
    right = unit(np.cross((0, 0, 1), eye))
    screen = np.stack([right, np.cross(eye, right)], axis=1)
    x, y, z = quads(mesh).mean(axis=1).T
    paint = np.tile((0.82, 0.16, 0.12), (len(x), 1))
    paint[(z > 1.02) & (z < 1.33) & (np.abs(x + 0.3) > 0.05)] = 0.16, 0.24, 0.32
    paint[(x > 2.1) & (np.abs(np.abs(y) - 0.58) < 0.17) & (np.abs(z - 0.64) < 0.06)] = 1
    turn = np.linspace(0, 2 * np.pi, 40)
    disc = np.stack([np.cos(turn), 0 * turn, np.sin(turn)], axis=1)

    figure = Figure(figsize=(13, 2.8), layout="constrained")
    panels = figure.subplots(1, len(views))
    for axes, (title, (vertices, scratches)) in zip(panels, views.items(), strict=True):
        faces = quads(vertices)
        normals = unit(np.cross(faces[:, 2] - faces[:, 0], faces[:, 3] - faces[:, 1]))
        worn = quads(scratches).mean(axis=1)
        light = 0.3 + 0.7 * np.maximum(normals @ sun, 0)
        gloss = 0.4 * np.maximum(normals @ unit(sun + eye), 0) ** 24
        colours = (paint * (1 - worn) + worn) * light[:, None] + gloss[:, None]
        order = np.argsort(faces.mean(axis=1) @ eye)
        colours = colours.clip(0, 1)[order]
        axes.add_collection(
            PolyCollection(faces[order] @ screen, color=colours, lw=0.4)
        )
        for axle in -1.4, 1.35:
            for radius, grey in (0.34, "0.1"), (0.19, "0.7"):
                wheel = disc * radius + (axle, 0.92, 0.32)
                axes.fill(*(wheel @ screen).T, color=grey, zorder=3)
        axes.set(title=title, xlim=(-2.4, 2.4), ylim=(-0.9, 1.85), aspect="equal")
        axes.axis("off")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", help="where to save a picture; needs matplotlib")
    picture = parser.parse_args().picture
    mesh = body_mesh()

    def look(body: LatticeDeformationComponent) -> tuple:
        return body.deform(mesh), body.scratches(mesh)

    with Session([CAR], latency=0.1, loss=0.1, seed=1) as session:
        driver = session.connect()
        car = session.server.spawn(CAR, owner=driver.id)
        session.run_until(lambda: driver.owned)
        mine = driver.entities[car.id].get(LatticeDeformationComponent)
        views = {"Before": look(mine)}

        for step in range(15):
            mine.scrape((-0.5 - step / 10, 0.9, 0.75), speed=14, dt=driver.dt)
            session.step()
        for hit in [*CRASH, TOO_FAST]:
            mine.hit(*hit)
        views["The driver, at once"] = look(mine)
        print(mine.stats_line())

        joiner = session.connect()
        session.run(2)
        bodies = [
            world.entities[car.id].get(LatticeDeformationComponent)
            for world in (session.server, driver, joiner)
        ]
        for body in bodies:
            print(body.stats_line())
        agree = len({body.lattice.tobytes() for body in bodies}) == 1
        print("Everyone has the same lattice." if agree else "The lattices differ.")
        views["Everyone, with the bonnet's hit refused"] = look(bodies[2])

    if picture:
        draw(picture, mesh, views)


if __name__ == "__main__":
    main()
