"""Machines as SimGrid XML: reading them, placing ranks on them, and routing."""

from .catalog import load_platform, shipped_platforms
from .links import Link, LinkChange
from .machine import Platform
from .messaging import PROGRESS_MODES, Messaging
from .placement import Placement, node_of, place_ranks

__all__ = [
    "PROGRESS_MODES",
    "Link",
    "LinkChange",
    "Messaging",
    "Placement",
    "Platform",
    "load_platform",
    "node_of",
    "place_ranks",
    "shipped_platforms",
]
