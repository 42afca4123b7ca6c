"""Which algorithm each collective runs by. docs/collectives.md explains the keys and their values."""

from .assignment import Algorithms, platforms_choice
from .names import KEYS, OP_NUMBERS, checked

__all__ = ["KEYS", "OP_NUMBERS", "Algorithms", "checked", "platforms_choice"]
