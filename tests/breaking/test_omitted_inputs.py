from autogen.testing import Session
from tests.breaking.builds import Build
from tests.breaking.games import SCALARS, TO_ALL, Component, Field, Game, Prefab


def test_a_skipped_input_does_not_skip_the_property_of_its_name(folders):
    types = {each.name: each for each in SCALARS}

    def build(input_type, folder):
        gun = Component(1, "Gun", omitted=True)
        gun.properties = [Field(2, "Aim", type=types["uint8"], roles=TO_ALL)]
        gun.inputs = [Field(3, "Aim", type=types[input_type])]
        return Build(
            Game(components=[gun], prefabs=[Prefab(4, "Tank", components=[gun])]),
            folder,
        )

    old, new = map(build, ["bool", "float"], folders)
    with Session(new.prefabs) as session:
        client = session.connect(prefabs=old.prefabs)
        tank = session.server.spawn("Tank")
        tank.get(new.find(new.game.components[0])).controller.aim = 7
        session.step(8)
        assert client.entities[tank.id].get(old.find(old.game.components[0])).aim == 7
