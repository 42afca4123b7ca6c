"""Digests of content. They name the runs of a study, so a run whose name exists is up to date."""

import hashlib
import json
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from ...convert import archive_digest
from ...datasets.workloads import Job
from ...replay import diagnose

DIGITS = 16
_REPLAYING = ("store", "platforms", "replay")
_CONVERTING = ("store", "convert")
_SYNTHESISING = ("store", "datasets/skeleton")


def digest(*parts: object) -> str:
    """Of what JSON can hold, and of anything else by its repr."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()[:DIGITS]


def conversion_digest(anchor: Path) -> str:
    """Of an OTF2 archive, wherever it lies, and of the code that converts it."""
    return digest(archive_digest(anchor), _sources(_CONVERTING), _native("convert._reader"))


def synthesis_digest(job: Job) -> str:
    """Of a workload with its ranks and parameters, and of the code that stores its skeleton."""
    return digest(job.provenance, job.ranks, _sources(_SYNTHESISING))


@cache
def installation() -> str:
    """What two machines must agree on to give the same numbers. Their compilers may differ."""
    sources = digest(_sources(_REPLAYING), engine_checksums())
    return f"Tracewind {version('tracewind')} (sources {sources[:8]}), {diagnose().detail}"


def engine_checksums() -> str:
    """Of the C++ files that the engine was built from, as `sha256sum` lists them. Empty without an engine."""
    engine = _binary("replay._engine")
    listing = engine and engine.with_name("_engine.sha256")
    return listing.read_text(encoding="utf-8") if listing and listing.exists() else ""


@cache
def replayer_digest() -> str:
    """A version's number alone would miss a change between two releases."""
    return digest(installation(), _native("replay._engine"), _native("platforms._topology"))


@cache
def _sources(packages: tuple[str, ...]) -> str:
    root = Path(__file__).parents[2]
    files = [file for name in packages for kind in ("*.py", "*.sql") for file in (root / name).rglob(kind)]
    return digest({str(file.relative_to(root)): _file_digest(file) for file in files if file.is_file()})


def _native(module: str) -> str | None:
    binary = _binary(module)
    return _file_digest(binary) if binary else None


def _binary(module: str) -> Path | None:
    spec = find_spec(f"tracewind.{module}")
    return Path(spec.origin) if spec and spec.origin else None


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
