"""Turns an OTF2 archive into a run."""

from .anchor import archive_digest, find_anchor
from .conversion import convert_archive
from .reading import READER, diagnose

__all__ = ["READER", "archive_digest", "convert_archive", "diagnose", "find_anchor"]
