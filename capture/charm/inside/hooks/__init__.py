"""Puts a tracer into charm4py's runtime. Every name here that is not ours is one of charm4py's."""

from pathlib import Path

from ..tracer import Tracer
from . import coroutines, entries, lifetime, migration, reductions, sends


def install(parts: Path, requested_clock: str) -> None:
    tracer = Tracer(parts, requested_clock)
    lifetime.install(tracer)
    entries.install(tracer, coroutines.install(tracer))
    reductions.install(tracer, sends.install(tracer))
    migration.install(tracer)
