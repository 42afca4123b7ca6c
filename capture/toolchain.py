"""Finds the user's MPI compiler and OTF2 installation."""

import ctypes
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..store.errors import TracewindError
from .processes import output_of, run_tool
from .wrappers import MPI_INCLUDES

_OTF2_REMEDY = (
    "On Debian: apt-get install libopen-trace-format2-dev pkg-config. "
    "For another installation, put its otf2-config on PATH."
)


@dataclass(frozen=True)
class Otf2:
    """An installation of libotf2 with its headers."""

    version: str
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]

    def load(self) -> ctypes.CDLL:
        files = [f"lib{flag[2:]}.so" for flag in self.link_flags if re.match("-l(otf2|open-trace)", flag)]
        # A bare file name, from the empty folder, is left to the loader's own search.
        folders = [*library_folders(self.link_flags), ""]
        for path in (Path(folder, file) for folder in folders for file in files):
            try:
                return ctypes.CDLL(str(path))
            except OSError:
                continue
        raise TracewindError(
            f"OTF2 {self.version} has no shared library. Build it with --enable-shared. {_OTF2_REMEDY}"
        )


def library_folders(link_flags: Iterable[str]) -> list[str]:
    return [flag[2:] for flag in link_flags if flag.startswith("-L/")]


def find_otf2() -> Otf2:
    """The installation whose `otf2-config` is on PATH, or else the one that pkg-config knows."""
    for tool, version_option, link_options in (
        (["otf2-config"], "--version", ["--ldflags", "--libs"]),
        (["pkg-config", "otf2"], "--modversion", ["--libs"]),
    ):
        version = re.search(r"(\d+)\.[\w.]+", output_of([*tool, version_option]) or "")
        if version is None:
            continue
        if int(version[1]) < 3:
            raise TracewindError(f"OTF2 {version[0]} is too old: 3.0 or later is needed. {_OTF2_REMEDY}")
        return Otf2(version[0], _flags(tool, ["--cflags"]), _flags(tool, link_options))
    raise TracewindError(f"The OTF2 development files were not found. {_OTF2_REMEDY}")


def _flags(tool: list[str], options: list[str]) -> tuple[str, ...]:
    return tuple(flag for option in options for flag in shlex.split(output_of([*tool, option]) or ""))


def find_mpi_compiler(linked: str | None = None) -> str:
    """The path of the MPI compiler wrapper for C: MPICC, or else the program's own, `linked`, or `mpicc`."""
    name = os.environ.get("MPICC") or linked or "mpicc"
    if path := shutil.which(name):
        return str(Path(path).absolute())
    raise TracewindError(
        f"The MPI compiler '{name}' was not found. On Debian: apt-get install libopenmpi-dev g++. "
        "Elsewhere, load your MPI's module, or set MPICC to its C compiler wrapper."
    )


def preprocess_mpi_header(compiler: str) -> str:
    """The user's mpi.h as C++, with its macros, which hold the MPI's version."""
    options = ["-E", "-P", "-dD", "-x", "c++", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", "-"]
    header = output_of([compiler, *options], given=MPI_INCLUDES)
    if header is None or "PMPI_Init" not in header:
        raise TracewindError(
            f"'{compiler}' cannot read mpi.h as C++, so the C++ compiler or the MPI headers are missing. "
            "On Debian: apt-get install libopenmpi-dev g++."
        )
    return header


def include_dir() -> Path:
    """The folder that holds tracewind.h."""
    return Path(__file__).resolve().with_name("include")


def compile_program(source: Path, output: Path, compiler: str | None = None) -> None:
    """Compiles a C MPI program, which may include tracewind.h, with names and lines for its call sites."""
    options = ["-O2", "-g", "-fno-optimize-sibling-calls", f"-I{include_dir()}"]
    run_tool(
        [find_mpi_compiler(compiler), *options, str(source.absolute()), "-o", str(output.absolute()), "-lm"],
        failure=f"Cannot compile {source}:",
    )
