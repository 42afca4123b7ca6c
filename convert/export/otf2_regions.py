"""The OTF2 regions of a run's call paths, with the paradigms and roles by which viewers colour them."""

import re
from dataclasses import dataclass
from enum import IntEnum

from ...store.columns import NONE
from ..mpi_calls import activity_of
from .timeline import Row


class Paradigm(IntEnum):
    USER = 1
    COMPILER = 2
    OPENMP = 3
    MPI = 4
    CUDA = 5
    MEASUREMENT_SYSTEM = 6
    PTHREAD = 7
    OPENACC = 18
    OPENCL = 19
    SAMPLING = 21
    HIP = 23


class Role(IntEnum):
    FUNCTION = 1
    CODE = 4
    BARRIER = 15
    ONE_TO_ALL = 23
    ALL_TO_ONE = 24
    ALL_TO_ALL = 25
    OTHER_COLLECTIVE = 26
    FILE_IO = 27
    POINT_TO_POINT = 28
    RMA = 29


_ROLES = {
    r"i?barrier": Role.BARRIER,
    r"i?(bcast|scatterv?)": Role.ONE_TO_ALL,
    r"i?(reduce|gatherv?)": Role.ALL_TO_ONE,
    r"i?(neighbor_\w+|all(gather|toall|reduce)\w?|reduce_scatter\w*)": Role.ALL_TO_ALL,
    r"i?(ex)?scan": Role.OTHER_COLLECTIVE,
    r"file_\w+": Role.FILE_IO,
    r"i?[bsrmp]?(send|recv|probe)\w*|start(all)?": Role.POINT_TO_POINT,
    r"r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap": Role.RMA,
}
# A run does not keep which runtime a region belongs to, but its name mostly tells.
_RUNTIMES = {
    r"!\$omp|omp_": Paradigm.OPENMP,
    r"pthread_": Paradigm.PTHREAD,
    r"cu(da)?[A-Z]": Paradigm.CUDA,
    r"hip[A-Z]": Paradigm.HIP,
    r"cl[A-Z]": Paradigm.OPENCL,
    r"acc_": Paradigm.OPENACC,
}


@dataclass(frozen=True)
class Region:
    name: str
    paradigm: Paradigm
    role: Role = Role.FUNCTION
    file: str | None = None
    line: int | None = None


class Regions:
    """`calls` holds a Call of writers/otf2_events.hpp for each path."""

    def __init__(self, paths: list[Row]) -> None:
        self.ids: dict[Region, int] = {}
        self.calls: list[tuple[int, int, bool]] = []
        self.known_by_records: list[int] = []  # the paths that only their records show to communicate
        named = (_runtime_of(path["name"]) for path in paths if path["kind"] == "runtime")
        runtimes = {each for each in named if each}
        # Kernels have names of the program's own.
        devices = runtimes - {Paradigm.OPENMP, Paradigm.PTHREAD}
        self._other_runtime = min(devices, default=Paradigm.MEASUREMENT_SYSTEM)
        for path in paths:
            is_inherited = path["parent"] is not None and paths[path["parent"]]["activity"] != "compute"
            by_name = activity_of(path["name"], has_records=False, waits_for_file=False)
            unnamed_activity = None if is_inherited or path["activity"] == by_name else path["activity"]
            if path["kind"] == "mpi" and unnamed_activity == "communication":
                self.known_by_records.append(path["path"])
            self.calls.append((*self._ids_of(path), path["kind"] == "mpi" and unnamed_activity == "io"))

    def _ids_of(self, path: Row) -> tuple[int, int]:
        if path["kind"] == "before":  # never entered
            return 0, NONE
        source = path["file"], path["line"]
        if path["caller"] is None:
            return self._id_of(Region(path["name"], *self._classify(path), *source)), NONE
        caller = Region(path["caller"], Paradigm.SAMPLING, Role.FUNCTION, *source)
        return self._id_of(Region(path["name"], *self._classify(path))), self._id_of(caller)

    def _id_of(self, region: Region) -> int:
        return self.ids.setdefault(region, len(self.ids))

    def _classify(self, path: Row) -> tuple[Paradigm, Role]:
        match path["kind"]:
            case "mpi":
                call = path["name"].lower().removeprefix("mpi_").removesuffix("_c")
                roles = (role for pattern, role in _ROLES.items() if re.fullmatch(pattern, call))
                return Paradigm.MPI, next(roles, Role.FUNCTION)
            case "user":
                return Paradigm.USER, Role.CODE
            case "function":
                return Paradigm.COMPILER, Role.FUNCTION
        return _runtime_of(path["name"]) or self._other_runtime, Role.FUNCTION


def _runtime_of(name: str) -> Paradigm | None:
    return next((paradigm for pattern, paradigm in _RUNTIMES.items() if re.match(pattern, name)), None)
