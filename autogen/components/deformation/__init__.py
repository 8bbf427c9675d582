"""The same dent on every machine, by lattice or by hit history. See docs/deformation.md.

Each module imports only those in the rows above it:

    damage/, end_of_tick                    integer arithmetic on a grid of nodes
    reports/                                a client's reports, and the server's checks
    state                                   what a component and its controller share
    lattice/, history/, deformable          the two systems, and their common interface
    lattice_component, history_component    the components that dent
    parts, breakable, trees                 loose parts, glass and scenery

The components stay at the top because their definitions name these modules.
"""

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
