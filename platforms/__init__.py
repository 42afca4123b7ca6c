"""Machines as SimGrid XML: reading them, placing ranks on them, and routing."""

from .catalog import load_platform, shipped_platforms
from .machine import Link, Platform
from .placement import Placement, place_ranks

__all__ = ["Link", "Placement", "Platform", "load_platform", "place_ranks", "shipped_platforms"]
