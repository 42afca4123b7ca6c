"""Writes made-up Charm++ archives with exact times, through the `otf2` package.

    def program(job):
        first, second = job.array("Block", places=[0, 1])
        with first.entry("work") as work:
            work.compute(1000)
            message = work.send(500)
        with second.entry("work", after=[message]) as work:
            work.compute(2000)

    run = record_charm(lab, 2, program)

Each stint starts once its processor is free and its inputs are there. Only `compute` takes time.
"""

from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import _otf2
import duckdb
import otf2
from otf2.enums import LocationGroupType, Paradigm, ParameterType


@dataclass
class Span:
    name: str
    start_ns: int
    end_ns: int
    notes: list = field(default_factory=list)
    marks: list = field(default_factory=list)


@dataclass
class Sync:
    number: int
    inputs: list = field(default_factory=list)


class Stint:
    """`send`, `broadcast` and `wake` make a sync. `contribute` and `at_sync` add to one of `job.sync()`."""

    def __init__(self, chare, task, span):
        self.chare, self.task, self.span = chare, task, span

    def compute(self, duration_ns):
        self.span.end_ns += duration_ns

    def send(self, size=0):
        return self._mark("send", self.chare.job.sync(), size)

    def broadcast(self, size=0):
        return self._mark("broadcast", self.chare.job.sync(), size)

    def wake(self):
        return self._mark("wake", self.chare.job.sync())

    def contribute(self, sync, size=0):
        return self._mark("contribute", sync, size)

    def at_sync(self, sync):
        return self._mark("AtSync", sync)

    def resumed(self, after=()):
        """The next stint of the same coroutine."""
        return self.chare.stint(self.span.name, self.task, after)

    def _mark(self, name, sync, size=None):
        mark = Span(
            f"Charm++ {name}", self.span.end_ns, self.span.end_ns, [("input", sync.number), ("bytes", size)]
        )
        self.span.marks.append(mark)
        sync.inputs.append(mark)
        return sync


class Chare:
    def __init__(self, job, name, processor, introduction):
        self.job, self.name, self.processor = job, name, processor
        self.number, self._introduction = next(job.chare_numbers), introduction

    def entry(self, method, after=()):
        return self.stint(f"{self.name}.{method}", next(self.job.task_numbers), after)

    @contextmanager
    def stint(self, name, task, after):
        inputs = [mark for sync in after for mark in sync.inputs]
        span = self.job.begin(self.processor, name, max((mark.end_ns for mark in inputs), default=0))
        span.notes = [("task", task), ("chare", self.number), *self._introduction]
        span.notes += [("wait", sync.number) for sync in after]
        self._introduction = []
        for mark in inputs:
            if mark.name == "Charm++ send" and "receiver" not in dict(mark.notes):
                mark.notes.append(("receiver", self.processor))
        yield Stint(self, task, span)

    def migrate(self, to, size, pack_ns=0):
        """Packs the chare, unpacks it on the processor `to`, and runs its `migrated`."""
        sync, packing = self.job.sync(), self.job.begin(self.processor, "Charm++ pack")
        packing.notes = [("chare", self.number), ("input", sync.number), ("bytes", size)]
        packing.end_ns += pack_ns
        sync.inputs.append(packing)
        self.processor = to
        self.job.begin(to, "Charm++ unpack", packing.end_ns).notes = [("chare", self.number)]
        with self.entry("migrated", after=[sync]):
            pass


class Job:
    """`main` is the main chare, on processor 0. Every chare needs an entry, or the archive does not hold it."""

    def __init__(self, processors):
        self.timelines = [[Span("Charm++ start", 0, 0)] for _ in range(processors)]
        self.chare_numbers, self.task_numbers = count(), count()
        self._collections, self._syncs = count(1), count()
        self.main = Chare(self, "Main", 0, [("singleton", 0)])
        self.properties = {"TRACEWIND::CLOCK": "wall"}

    def array(self, name, places, state_bytes=None):
        return self._collection("array", name, places, state_bytes)

    def group(self, name):
        return self._collection("group", name, range(len(self.timelines)), None)

    def sync(self):
        return Sync(next(self._syncs))

    def begin(self, processor, name, ready_ns=0):
        start_ns = max(self.timelines[processor][-1].end_ns, ready_ns)
        self.timelines[processor].append(span := Span(name, start_ns, start_ns))
        return span

    def _collection(self, kind, name, places, state_bytes):
        common = [(kind, next(self._collections)), ("state_bytes", state_bytes)]
        return [Chare(self, name, place, [*common, ("index0", index)]) for index, place in enumerate(places)]


def stepping(places, load_ns, steps, state_bytes=None):
    """A program whose chares compute for `load_ns(element, step)` and call AtSync, in each step.

    It is recorded as without a balancer: a chare resumes once those of its own processor have called AtSync.
    """

    def program(job):
        blocks = job.array("Block", places, state_bytes)
        with job.main.entry("start") as start:
            awaited = dict.fromkeys(places, start.broadcast())
        for step in range(steps):
            rounds = {place: job.sync() for place in awaited}
            for element, block in enumerate(blocks):
                with block.entry("resumeFromSync" if step else "begin", [awaited[block.processor]]) as work:
                    work.compute(load_ns(element, step))
                    work.at_sync(rounds[block.processor])
            awaited = rounds
        done = job.sync()
        for block in blocks:
            with block.entry("resumeFromSync", [awaited[block.processor]]) as last:
                last.contribute(done)
        with job.main.entry("finish", [done]):
            pass

    return program


def write_charm_trace(directory, processors, program):
    """Runs `program` on a Job, and returns the archive's folder."""
    program(job := Job(processors))
    end_ns = max(timeline[-1].end_ns for timeline in job.timelines)
    with otf2.writer.open(str(directory), timer_resolution=10**9, chunk_size_events=256 * 1024) as trace:
        definitions = trace.definitions
        node = definitions.system_tree_node("node")
        for name, value in job.properties.items():
            _otf2.Archive_SetProperty(trace.handle, name, value, False)
        for number, timeline in enumerate(job.timelines):
            group = definitions.location_group(
                f"PE {number}", system_tree_parent=node, location_group_type=LocationGroupType.PROCESS
            )
            events = trace.event_writer_from_location(definitions.location("Scheduler", group=group))
            for span in [*timeline, Span("Charm++ exit", end_ns, end_ns)]:
                _write(definitions, events, span)
    return directory


def record_charm(lab, processors, program):
    folder = lab.directory / f"charm{len(list(lab.directory.glob('charm*')))}"
    return lab.convert(write_charm_trace(folder, processors, program))


def rows(run, sql):
    """`sql` reads the run's stored tables, not the views."""
    with duckdb.connect() as session:
        for file in run.directory.glob("*.parquet"):
            session.read_parquet(str(file)).create_view(file.stem)
        return session.sql(sql).fetchall()


def problems(run):
    return {problem.code: problem.severity for problem in run.problems()}


def _write(definitions, events, span):
    region = definitions.region(span.name, paradigm=Paradigm.NONE if "++" in span.name else Paradigm.USER)
    events.enter(span.start_ns, region)
    for name, value in span.notes:
        if value is not None:
            parameter = definitions.parameter(f"charm::{name}", parameter_type=ParameterType.UINT64)
            events.parameter_unsigned_int(span.start_ns, parameter, value)
    for mark in span.marks:
        _write(definitions, events, mark)
    events.leave(span.end_ns, region)
