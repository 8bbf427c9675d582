"""One world on several servers."""

from .cluster import Cluster
from .coordination.leases import CheckpointError
from .zones import Zone

__all__ = ["CheckpointError", "Cluster", "Zone"]
