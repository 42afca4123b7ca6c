"""Replays OpenMP threads and tasks by their dependences. docs/tasks.md explains the model."""

from .division import ByTask

__all__ = ["ByTask"]
