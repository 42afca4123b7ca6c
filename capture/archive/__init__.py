"""Turns the parts that a job's processes wrote into one OTF2 archive."""

from .assembly import ARCHIVE_FILES, assemble

__all__ = ["ARCHIVE_FILES", "assemble"]
