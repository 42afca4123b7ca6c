"""Tells which MPI a command uses, on a machine that has several."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from .forwarding import MPI_LAUNCHERS, tool_name
from .processes import output_of

_LIBRARY = re.compile(r"\blib(mpi|mpich)\.so\S* => (/.*) \(0x")
# Debian installs each MPI's tools with its name behind, as in mpicc.mpich.
_SUFFIXES = {"mpi": ".openmpi", "mpich": ".mpich"}
_SYSTEM_PREFIXES = (Path("/"), Path("/usr"))


def linked_tool(name: str, command: Sequence[str], cwd: Path) -> str | None:
    """The tool `name`, such as mpicc, of the MPI that the first MPI program in `command` is linked to.

    None if that cannot be told, as for a script, or if the tool of that name on PATH is the right one.
    """
    for word in dict.fromkeys(command):
        program = shutil.which(word if os.sep not in word else cwd / word)
        if program and (library := _LIBRARY.search(output_of(["ldd", program]) or "")):
            tool = _tool_beside(name, Path(library[2])) or shutil.which(name + _SUFFIXES[library[1]])
            default = shutil.which(name)
            return None if tool and default and Path(tool).samefile(default) else tool
    return None


def launchers_tool(name: str, command: Sequence[str]) -> str | None:
    """The tool `name` of the MPI whose launcher `command` names, if it names one and the tool lies beside that."""
    for word in command:
        if tool_name(word) in MPI_LAUNCHERS and (launcher := shutil.which(word)):
            return shutil.which(Path(launcher).with_name(name + Path(launcher).suffix))
    return None


def _tool_beside(name: str, library: Path) -> str | None:
    prefix = library.parent.resolve().parent
    return None if prefix in _SYSTEM_PREFIXES else shutil.which(prefix / "bin" / name)
