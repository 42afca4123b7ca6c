"""Makes launchers pass variables on to ranks on other nodes. MPICH's passes on everything by itself."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .processes import output_of

MPI_LAUNCHERS = ("mpirun", "mpiexec", "orterun")

_SLURM_LIST = "SLURM_EXPORT_ENV"
_OPEN_MPI_LIST = "OMPI_MCA_mca_base_env_list"
_OPEN_MPI_OPTION_FILES = "OMPI_MCA_mca_base_envar_file_prefix"


def forwarding(
    command: Sequence[str], environment: Mapping[str, str], names: Sequence[str], shared: Path | None
) -> tuple[tuple[str, ...], dict[str, str]]:
    """The command and environment with which `names` reach every rank. A file may be left in `shared`."""
    environment = dict(environment)
    if listed := environment.get(_SLURM_LIST):
        environment[_SLURM_LIST] = _slurm_list(listed, names)
    if tool_name(command[0]) == "srun":
        command = _srun_exporting(command, names)

    # Open MPI has a list and the option -x, and refuses a mixture.
    if listed := environment.get(_OPEN_MPI_LIST):
        environment[_OPEN_MPI_LIST] = ";".join([listed, *names])
    elif not any("mca_base_env_list" in word for word in command):
        exports = [word for name in names for word in ("-x", name)]
        if tool_name(command[0]) in MPI_LAUNCHERS:
            command = _before_each_program(command, exports) if is_open_mpi(command[0]) else command
        elif shared and not re.search(r"[\s,:]", str(shared)):
            options = shared / "mpirun-options"
            options.write_text(" ".join(exports) + "\n")
            environment.setdefault(_OPEN_MPI_OPTION_FILES, str(options))
    return tuple(command), environment


def tool_name(path: str) -> str:
    return Path(path).name.partition(".")[0]  # Debian also has mpirun.openmpi and mpiexec.mpich


def version_of(launcher: str) -> str:
    return output_of([launcher, "--version"]) or ""


def is_open_mpi(launcher: str) -> bool:
    return re.search("Open MPI|OpenRTE", version_of(launcher)) is not None


def _slurm_list(listed: str, names: Sequence[str]) -> str:
    given = [name for name in listed.split(",") if name.upper() not in ("NONE", "NIL")]
    return listed if "ALL" in map(str.upper, given) else ",".join([*given, *names])


def _srun_exporting(command: Sequence[str], names: Sequence[str]) -> list[str]:
    words = list(command)
    for index, word in enumerate(words):
        if word.startswith("--export="):
            words[index] = f"--export={_slurm_list(word.partition('=')[2], names)}"
            break
    return words


def _before_each_program(command: Sequence[str], options: list[str]) -> list[str]:
    words = [command[0], *options]
    for argument in command[1:]:
        words += [argument, *options] if argument == ":" else [argument]
    return words
