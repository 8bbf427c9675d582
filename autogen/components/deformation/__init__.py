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
from .deformable import Deformable, DeformableController
from .history_component import (
    HistoryDeformationComponent,
    HistoryDeformationComponentController,
)
from .impacts import Impact
from .lattice_component import (
    LatticeDeformationComponent,
    LatticeDeformationComponentController,
)
from .parts import VehiclePartsComponent, VehiclePartsComponentController
from .recovery import RecoveryQueue
from .sections import Section
from .stats import DeformationStats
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
