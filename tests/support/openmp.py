"""Made-up OpenMP programs, written as our recorder would write them. Only `compute` takes time.

    def program(omp):
        for thread in omp.parallel(4):
            if thread == 0:
                with omp.task("first", out=["x"]):
                    omp.compute(100)
                with omp.task("second", in_=["x"]):
                    omp.send(1, 8)
                omp.taskwait()

`omp` is also a Rank of traces.py. The program runs once, to write a script for each task, and then openmp_runtime.py
plays the scripts on threads. So inside a task `now_ns` is that task's own computation so far.
"""

from contextlib import contextmanager
from dataclasses import dataclass, field

import otf2
from otf2.enums import Paradigm, RegionRole

from support.openmp_runtime import Runtime, Threads
from support.traces import Archive, Rank


@dataclass(eq=False)
class Script:
    """What one task does: `steps` holds (its computation so far, a method of the runtime's Thread, arguments)."""

    region: object = None
    depend: list = field(default_factory=list)  # (access, address)
    undeferred: bool = False
    steps: list = field(default_factory=list)


class _Records:
    """Stands in for an event writer."""

    def __init__(self, omp):
        self._omp = omp

    def __getattr__(self, record):
        return lambda _, *fields, **options: self._omp.step("write", record, fields, options)


class OpenMP(Rank):
    def __init__(self, archive, rank):
        super().__init__(archive, rank)
        self.events, self.script = _Records(self), Script()
        self._addresses, self._locks = {}, {}

    def step(self, action, *arguments):
        self.script.steps.append((self.now_ns, action, arguments))

    def parallel(self, threads, name="region"):
        """Yields each thread's number, while the loop's body is that thread's share."""
        members = [Script(self._region(f"parallel @{name}", "PARALLEL")) for _ in range(threads)]
        for thread, member in enumerate(members):
            with self._writing(member):
                yield thread
                self.step("barrier", self._region("implicit barrier", "IMPLICIT_BARRIER"))
        self.step("fork", members)

    @contextmanager
    def single(self, threads, name="region"):
        """A parallel region in which only thread 0 has anything of its own to do."""
        for thread in self.parallel(threads, name):
            if thread == 0:
                yield

    @contextmanager
    def task(self, name="work", *, undeferred=False, **depend):
        """`depend` gives lists of any names for `in_`, `out`, `mutexinoutset`, `inoutset` and `all_memory`."""
        child = Script(self._region(f"task @{name}", "TASK"), self._dependences(depend), undeferred)
        with self._writing(child):
            yield
        if undeferred and depend:
            self.taskwait(**depend)
        self.step("create", self._region(f"create task @{name}", "TASK_CREATE"), child)

    def taskwait(self, **depend):
        self.step("taskwait", self._region("taskwait", "TASK_WAIT"), self._dependences(depend))

    @contextmanager
    def taskgroup(self):
        with self._inside("taskgroup", "CODE"):
            self.step("begin_group")
            yield
            self.step("end_group", self._region("end taskgroup", "TASK_WAIT"))

    def barrier(self):
        self.step("barrier", self._region("barrier", "BARRIER"))

    @contextmanager
    def critical(self, name="section"):
        with self._inside(f"critical @{name}", "CRITICAL"):
            self.step("acquire", self._lock(name))
            with self._inside(f"critical sblock @{name}", "CRITICAL_SBLOCK"):
                yield
            self.step("release", self._lock(name))

    @contextmanager
    def ordered(self, iteration, name="loop"):
        """Iterations count from 0 for each `name`."""
        with self._inside(f"ordered @{name}", "ORDERED"):
            self.step("acquire", self._lock(name), iteration)
            with self._inside(f"ordered sblock @{name}", "ORDERED_SBLOCK"):
                yield
            self.step("release", self._lock(name))

    @contextmanager
    def lock(self, name="lock"):
        """From omp_set_lock to omp_unset_lock."""
        with self.region("omp_set_lock", Paradigm.OPENMP):
            self.step("acquire", self._lock(name))
        yield
        with self.region("omp_unset_lock", Paradigm.OPENMP):
            self.step("release", self._lock(name))

    @contextmanager
    def _writing(self, script):
        outer = self.script, self.now_ns
        self.script, self.now_ns = script, 0
        yield
        self.step("nothing")
        self.script, self.now_ns = outer

    @contextmanager
    def _inside(self, name, role):
        self.events.enter(self.now_ns, self._region(name, role))
        yield
        self.events.leave(self.now_ns, self._region(name, role))

    def _region(self, name, role):
        return self.archive.region(f"!$omp {name}", Paradigm.OPENMP, region_role=getattr(RegionRole, role))

    def _dependences(self, depend):
        return [
            (access.rstrip("_"), self._addresses.setdefault(name, 8 * len(self._addresses) + 8))
            for access, names in depend.items()
            for name in names
        ]

    def _lock(self, name):
        return self._locks.setdefault(name, len(self._locks))


def write_openmp_trace(directory, program, ranks=None, *, dependences=True, edit=None):
    """Runs `program` on an OpenMP for each rank, and returns the archive's folder.

    Without `ranks` it is a program without MPI. Without `dependences` the trace is as poor as Score-P's.
    `edit` may change each thread's list of (record, time, fields, options) before they are written.
    """
    with otf2.writer.open(str(directory), timer_resolution=10**9, chunk_size_events=256 * 1024) as trace:
        archive = Archive(trace, ranks or 1)
        threads = Threads(archive, dependences)
        for rank in range(ranks or 1):
            omp = OpenMP(archive, rank)
            with omp.call("MPI_Init") if ranks else omp.region("program starts"):
                pass
            program(omp)
            with omp.call("MPI_Finalize") if ranks else omp.region("program ends"):
                pass
            Runtime(threads, rank).run(omp.script)
        if edit:
            edit(*threads.records.values())
        threads.write()
    return directory
