"""The same dent on every machine, by lattice or by hit history. See docs/deformation.md."""

from autogen_stock.deformation import (
    BreakEvent,
    DamageZone,
    FelledTree,
    GlassCrack,
    ImpactAuthority,
    PartState,
    Refusal,
)

from .breakable import BreakableComponent, BreakableComponentController
from .damage.impacts import Impact
from .deformable import Deformable, DeformableController
from .history.recovery import RecoveryQueue
from .history.sections import Section
from .history_component import (
    HistoryDeformationComponent,
    HistoryDeformationComponentController,
)
from .lattice_component import (
    LatticeDeformationComponent,
    LatticeDeformationComponentController,
)
from .parts import VehiclePartsComponent, VehiclePartsComponentController
from .reports.stats import DeformationStats
from .trees import FelledTreesComponent, FelledTreesComponentController

__all__ = [
    "BreakEvent",
    "BreakableComponent",
    "BreakableComponentController",
    "DamageZone",
    "Deformable",
    "DeformableController",
    "DeformationStats",
    "FelledTree",
    "FelledTreesComponent",
    "FelledTreesComponentController",
    "GlassCrack",
    "HistoryDeformationComponent",
    "HistoryDeformationComponentController",
    "Impact",
    "ImpactAuthority",
    "LatticeDeformationComponent",
    "LatticeDeformationComponentController",
    "PartState",
    "RecoveryQueue",
    "Refusal",
    "Section",
    "VehiclePartsComponent",
    "VehiclePartsComponentController",
]
