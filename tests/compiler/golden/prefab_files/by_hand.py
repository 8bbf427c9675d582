"""The classes that the prefabs name by their import paths."""

from autogen.runtime import LocalComponent
from prefab_files.expected.game import HealthController

BOSS_IMAGE = "boss.png"


class Sprite(LocalComponent):
    def __init__(self, image: str, size: tuple[int, int]) -> None:
        self.image, self.size = image, size


class Regenerating(HealthController):
    pass
