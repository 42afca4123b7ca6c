"""Turns an OTF2 archive into a run."""

from .anchor import find_anchor
from .conversion import convert_archive
from .reading import READER, diagnose

__all__ = ["READER", "convert_archive", "diagnose", "find_anchor"]
