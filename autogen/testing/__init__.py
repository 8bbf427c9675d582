"""A server and its clients in one process, over a simulated network, on a manual clock."""

from .motion import PeerTrace, Sample
from .session import Session, snapshot
from .trace import Trace

__all__ = ["PeerTrace", "Sample", "Session", "Trace", "snapshot"]
