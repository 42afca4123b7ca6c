"""Describes a program's communication and computation for any number of ranks. docs/skeletons.md is the manual."""

from .builder import Skeleton
from .messages import Messages

__all__ = ["Messages", "Skeleton"]
