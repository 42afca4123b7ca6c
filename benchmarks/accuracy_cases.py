"""The programs and networks of the accuracy benchmark. Each program is run on each network."""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tests.support.networks import limited_loopback, wired

RANKS = 2

_LAMMPS_EXAMPLES = Path("/usr/share/lammps/examples")
_LU_INPUT = """\
'LU'
'accuracy'
'LU.out'
6        to the standard output
2        sizes
800 600  rows
800 600  columns
2        block sizes
16 64
1        count of right-hand sides
1
1        block size for those
1
1        grid
2        rows of ranks
1        columns of ranks
1.0      threshold for the residual
F        no refinement
"""


def lammps(example: str, steps: int, folder: Path) -> list[str]:
    shutil.copytree(_LAMMPS_EXAMPLES / example, folder, dirs_exist_ok=True)
    script = folder / f"in.{example}"
    script.write_text(re.sub(r"(?m)^run\s.*", f"run {steps}", script.read_text()))
    return ["lmp", "-in", script.name, "-log", "none"]


def _scalapack_lu(folder: Path) -> list[str]:
    program = next(Path("/usr/lib").glob("*/scalapack/openmpi-tests/xdlu"), None)
    if program is None:
        raise SystemExit("ScaLAPACK's LU driver is missing. On Debian: apt-get install scalapack-mpi-test.")
    (folder / "LU.dat").write_text(_LU_INPUT)
    return [str(program)]


# Each puts its input in a folder, and gives the command to run there.
PROGRAMS: dict[str, Callable[[Path], list[str]]] = {
    "melt": partial(lammps, "melt", 250),
    "peptide": partial(lammps, "peptide", 60),
    "lu": _scalapack_lu,
}


@dataclass(frozen=True)
class Network:
    mbit_per_s: int
    duplex: str

    @classmethod
    def named(cls, name: str) -> "Network":
        if not (parts := re.fullmatch(r"([1-9]\d*)-(half|full)", name)):
            raise SystemExit(f"'{name}' is not a network. Write Mbit/s and duplex, like 200-half or 75-full.")
        return cls(int(parts[1]), parts[2])

    @property
    def name(self) -> str:
        return f"{self.mbit_per_s}-{self.duplex}"

    @contextmanager
    def launcher(self, scratch: Path) -> Iterator[list[str]]:
        if self.duplex == "half":
            with limited_loopback(self.mbit_per_s * 1e6) as loopback:
                yield list(map(str, loopback.launcher(RANKS)))
        else:
            with wired(scratch, [("a", "b")], self.mbit_per_s * 1e6) as pair:
                yield list(map(str, pair.launcher("a", "b")))


NETWORKS = (Network(75, "half"), Network(200, "half"), Network(75, "full"))
