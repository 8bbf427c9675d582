"""Replicated wave parameters, and the field that each peer builds from them."""

from autogen.runtime import Event, Validated
from autogen_stock.swimming import SeaComponentBase, SeaComponentControllerBase, Waves

from .checks import guarded
from .waves.field import WaveField
from .waves.parameters import check_waves


class SeaComponent(SeaComponentBase, Validated):
    """Puts waves on this entity's water body."""

    __slots__ = ("_announced", "_field", "rebuilt")

    def __init__(self) -> None:
        self.rebuilt: Event[WaveField] = Event()
        """Gets the new field, once for each tick in which a source changed."""
        self._field = WaveField()

    @property
    def field(self) -> WaveField:
        """Both sources as they are now. A change makes a new one, with nothing cached."""
        waves = self.primary_waves, self.breaking_waves
        if waves != self._field.waves:
            self._field = WaveField(*waves)
        return self._field

    def check_settings(self) -> None:
        """Raise ValueError if a wave source has bad parameters."""
        check_waves(self.primary_waves)
        check_waves(self.breaking_waves)

    def on_activate(self, migrating: bool) -> None:
        """Build the field, and start firing `rebuilt`."""
        self._announced = self.field
        self.primary_waves_changed.connect(self._announce)
        self.breaking_waves_changed.connect(self._announce)

    def _announce(self, _: Waves) -> None:
        if self.field is not self._announced:
            self._announced = self.field
            self.world.emit(self.rebuilt, self.field)


class SeaComponentController(SeaComponentControllerBase):
    """Changes the waves. Bad parameters raise ValueError, and leave the sea as it was."""

    __slots__ = ()

    primary_waves = guarded(SeaComponentControllerBase.primary_waves, check_waves)
    breaking_waves = guarded(SeaComponentControllerBase.breaking_waves, check_waves)
