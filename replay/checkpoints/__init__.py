"""Checkpoints and failures. The program is replayed once, and the pauses that they make are put into its times."""

from .protection import Protection, protection_for
from .results import InterruptedResults

__all__ = ["InterruptedResults", "Protection", "protection_for"]
