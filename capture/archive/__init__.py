"""Turns the parts that a job's processes wrote into one OTF2 archive."""

from .assembly import ANCHOR, ARCHIVE_FILES, assemble
from .end_marks import find_cut_file

__all__ = ["ANCHOR", "ARCHIVE_FILES", "assemble", "find_cut_file"]
