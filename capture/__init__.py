"""Launches a program under a recorder, and leaves an OTF2 archive."""

from .diagnosis import diagnose
from .recording import Recording, record
from .toolchain import compile_program, include_dir

__all__ = ["Recording", "compile_program", "diagnose", "include_dir", "record"]
