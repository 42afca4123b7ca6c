"""Compiles the recorder against the user's MPI on first use, and keeps it in the user's cache."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from ..store.errors import TracewindError
from .processes import output_of, run_tool
from .toolchain import Otf2, find_mpi_compiler, library_folders, preprocess_mpi_header
from .wrappers import generate_wrappers

_SOURCES = Path(__file__).resolve().with_name("recorder")
_LIBRARY = "libtracewind-recorder.so"

_OPTIONS = (
    *("-std=c++17", "-O2", "-shared", "-fPIC", "-pthread", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"),
    # The library is always preloaded, so it can have the fast kinds of thread-local access and internal call.
    *("-ftls-model=initial-exec", "-fno-semantic-interposition"),
    "-Wl,--version-script=exports.map",
)


def recorder_library(otf2: Otf2, notify: Callable[[str], None]) -> Path:
    """The compiled recorder. Concurrent callers may each compile it; the file appears whole or not at all."""
    compiler = find_mpi_compiler()
    header = preprocess_mpi_header(compiler)
    unit = _translation_unit(header)
    mpi_flags = (output_of([compiler, "-show"]) or "").split()
    command = _compile_command(compiler, mpi_flags, otf2)

    mpi = [os.path.realpath(compiler), mpi_flags, header]
    sources = [path.read_bytes() for path in _files("*.[ch]pp", "exports.map")]
    key = hashlib.sha256(repr([unit, sources, command, mpi, otf2]).encode()).hexdigest()[:16]
    library = _cache_folder() / f"recorder-{key}" / _LIBRARY
    try:
        if not library.exists():
            notify(f"Compiling the recorder with {compiler} (only on first use)")
            _compile(unit, command, library)
    except OSError as error:
        raise TracewindError(
            f"Cannot keep the recorder in {library.parent}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that you can write to."
        ) from error
    return library


def _files(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in _SOURCES.rglob(pattern))


def _translation_unit(mpi_header: str) -> str:
    """All the recorder as one unit: the standard headers are read once, and the handlers can be inlined."""
    includes = (f'#include "capture/recorder/{path.relative_to(_SOURCES)}"\n' for path in _files("*.cpp"))
    return "".join(includes) + generate_wrappers(_SOURCES / "mpi" / "calls.toml", mpi_header)


def _compile_command(compiler: str, mpi_flags: list[str], otf2: Otf2) -> list[str]:
    # Shells and launchers load the recorder too, so it must find its libraries without the program's help.
    folders = library_folders([*mpi_flags, *otf2.link_flags])
    run_paths = [word for folder in folders for word in ("-Xlinker", "-rpath", "-Xlinker", folder)]
    libraries = [*otf2.link_flags, *run_paths, "-lstdc++", "-ldl"]
    return [compiler, *_OPTIONS, "-I.", *otf2.compile_flags, "recorder.cpp", "-o", _LIBRARY, *libraries]


def _compile(unit: str, command: list[str], library: Path) -> None:
    library.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=library.parent) as name:
        scratch = Path(name)
        (scratch / "capture").symlink_to(_SOURCES.parent)
        (scratch / "recorder.cpp").write_text(unit)
        shutil.copy(_SOURCES / "exports.map", scratch)
        failure = (
            f"Cannot compile the recorder with {command[0]}. It needs a C++17 compiler, MPI 3 and OTF2 3:"
        )
        run_tool(command, cwd=scratch, failure=failure)
        (scratch / _LIBRARY).replace(library)


def _cache_folder() -> Path:
    configured = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (configured if configured.is_absolute() else Path.home() / ".cache") / "tracewind"
