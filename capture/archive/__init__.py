"""Turns the parts that a job's processes wrote into one OTF2 archive."""

from .assembly import ANCHOR, ARCHIVE_FILES, assemble

__all__ = ["ANCHOR", "ARCHIVE_FILES", "assemble"]
