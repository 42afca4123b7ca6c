"""Plays the scripts of openmp.py on threads, as a runtime without overheads would.

A free thread takes the oldest task that is ready; in a taskwait, only a descendant. A team of one runs each task as it
is made. Each thread is a generator, which yields the time that it spends or the condition that it waits for.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import _otf2
import otf2
from otf2.enums import GroupType, Paradigm

UNDEFERRED = 0x0800_0000
EXPLICIT = 0x4


class Threads:
    """The records of all ranks' threads. Teams are defined last, since OTF2 wants all their locations first."""

    def __init__(self, archive, has_dependences):
        self.archive, self.has_dependences = archive, has_dependences
        self.locations = {(rank,): location for rank, location in enumerate(archive.locations)}
        self.records = defaultdict(list)
        self.flags = archive.definitions.attribute("tracewind::task_flags", type=otf2.Type.UINT32)

    def location(self, key):
        if key not in self.locations:
            name = f"OMP thread {'.'.join(map(str, key[1:]))}"
            self.locations[key] = self.archive.definitions.location(name, group=self.locations[key[:1]].group)
        return self.locations[key]

    def parameter(self, access):
        name = f"tracewind::depend_{access}"
        return self.archive.definitions.parameter(name, parameter_type=otf2.ParameterType.UINT64)

    def write(self):
        definitions, trace = self.archive.definitions, self.archive.trace
        if self.has_dependences:
            _otf2.Archive_SetProperty(trace.handle, "TRACEWIND::TASK_DEPENDENCES", "true", False)
        everyone = [self.location(key) for key in sorted(self.records)]
        definitions.group("OpenMP", GroupType.COMM_LOCATIONS, Paradigm.OPENMP, members=everyone)
        comms = {}

        def comm(team):
            if team.keys not in comms:
                name, members = f"team {len(comms)}", [self.location(key) for key in team.keys]
                group = definitions.group(name, GroupType.COMM_GROUP, Paradigm.OPENMP, members=members)
                comms[team.keys] = definitions.comm(name, group)
            return comms[team.keys]

        for key, records in self.records.items():
            events = trace.event_writer_from_location(self.location(key))
            for record, now_ns, fields, options in records:
                fields = [comm(each) if isinstance(each, Team) else each for each in fields]
                getattr(events, record)(now_ns, *fields, **options)


@dataclass(eq=False)
class Team:
    keys: tuple
    waiting: list = field(default_factory=list)  # tasks that have not begun
    unfinished: int = 0
    arrivals: Counter = field(default_factory=Counter)  # at each barrier
    passed: int = 0
    ended: int = 0


@dataclass(eq=False)
class Task:
    script: object
    team: Team | None = None
    parent: "Task | None" = None
    name: tuple = (0, 0)  # its creator's number, and its generation
    after: list = field(default_factory=list)
    groups: list = field(default_factory=list)  # the tasks of each taskgroup around it
    children: list = field(default_factory=list)
    users: dict = field(default_factory=lambda: defaultdict(list))  # of each address, among its children
    generations: int = 0
    barriers: int = 0
    is_done: bool = False

    def conflicts(self, depend):
        """All children that a task with this list comes after."""
        if any(access == "all_memory" for access, _ in depend):
            return [task for users in self.users.values() for task, _ in users]
        return [
            task
            for access, address in depend
            for task, other in (*self.users[address], *self.users["all"])
            if access != other or access == "out"
        ]

    def mutexes(self):
        return {(self.parent, address) for access, address in self.script.depend if access == "mutexinoutset"}

    def descends_from(self, other):
        return self.parent is not None and (self.parent is other or self.parent.descends_from(other))


class Runtime:
    def __init__(self, threads, rank):
        self.threads, self.rank, self.now_ns = threads, rank, 0
        self.running = {}  # each thread's generator, and what it last yielded
        self.held, self.acquisitions = set(), Counter()

    def run(self, script):
        self.running[Thread(self, (self.rank,)).play(Task(script))] = 0
        while self.running:
            for thread, awaited in self.running.items():
                if awaited() if callable(awaited) else awaited <= self.now_ns:
                    self.running[thread] = next(thread, None)
                    if self.running[thread] is None:
                        del self.running[thread]
                    break
            else:
                self.now_ns = min(each for each in self.running.values() if not callable(each))


class Thread:
    def __init__(self, runtime, key):
        self.runtime, self.key = runtime, key
        self.task = self.member = None
        self.depth = 0  # of parallel regions

    def play(self, task):
        outer, self.task, done_ns = self.task, task, 0
        for work_ns, action, arguments in task.script.steps:
            if work_ns > done_ns:
                yield self.runtime.now_ns + work_ns - done_ns
            done_ns = work_ns
            yield from getattr(self, action)(*arguments) or ()
        self.task = outer

    def nothing(self):
        pass

    def write(self, record, fields, options=None):
        self.runtime.threads.records[self.key].append((record, self.runtime.now_ns, fields, options or {}))

    def fork(self, scripts):
        others = [Thread(self.runtime, (*self.key, self.depth, n)) for n in range(1, len(scripts))]
        team = Team((self.key, *(other.key for other in others)))
        self.write("thread_fork", (Paradigm.OPENMP, len(scripts)))
        for number, other in enumerate(others, 1):
            self.runtime.running[other.share(Task(scripts[number], team, name=(number, 0)))] = 0
        yield from self.share(Task(scripts[0], team))
        yield lambda: team.ended == len(scripts)
        self.write("thread_join", (Paradigm.OPENMP,))

    def share(self, member):
        outer, self.member = self.member, member
        self.depth += 1
        self.write("thread_team_begin", (member.team,))
        self.write("enter", (member.script.region,))
        yield from self.play(member)
        self.write("leave", (member.script.region,))
        self.write("thread_team_end", (member.team,))
        member.team.ended += 1
        self.depth -= 1
        self.member = outer

    def create(self, region, script):
        parent, team, threads = self.task, self.member.team, self.runtime.threads
        self.member.generations += 1
        name = self.member.name[0], self.member.generations
        child = Task(script, team, parent, name, parent.conflicts(script.depend), list(parent.groups))
        for access, address in script.depend:
            parent.users["all" if access == "all_memory" else address].append((child, access))
        for tasks in (parent.children, *parent.groups):
            tasks.append(child)
        team.unfinished += 1
        flags = (
            {threads.flags: EXPLICIT | UNDEFERRED * script.undeferred} if threads.has_dependences else None
        )
        self.write("enter", (region,))
        self.write("thread_task_create", (team, *name), {"attributes": flags})
        self._list(script.depend)
        self.write("leave", (region,))
        if script.undeferred or len(team.keys) == 1:
            yield from self._execute(child)
        else:
            team.waiting.append(child)

    def taskwait(self, region, depend):
        self.write("enter", (region,))
        self._list(depend)
        yield from self._await(self.task.conflicts(depend) if depend else self.task.children)
        self.write("leave", (region,))

    def begin_group(self):
        self.task.groups.append([])

    def end_group(self, region):
        self.write("enter", (region,))
        yield from self._await(self.task.groups.pop())
        self.write("leave", (region,))

    def barrier(self, region):
        team, nth = self.member.team, self.member.barriers
        self.write("enter", (region,))
        team.arrivals[nth] += 1
        yield from self._work_until(
            lambda: team.passed > nth or (team.arrivals[nth] == len(team.keys) and not team.unfinished)
        )
        team.passed = self.member.barriers = nth + 1
        self.write("leave", (region,))

    def acquire(self, lock, iteration=None):
        held, acquisitions = self.runtime.held, self.runtime.acquisitions
        yield lambda: lock not in held and iteration in (None, acquisitions[lock])
        held.add(lock)
        acquisitions[lock] += 1
        self.write("thread_acquire_lock", (Paradigm.OPENMP, lock, acquisitions[lock]))

    def release(self, lock):
        self.runtime.held.remove(lock)
        self.write("thread_release_lock", (Paradigm.OPENMP, lock, self.runtime.acquisitions[lock]))

    def _list(self, depend):
        for access, address in depend if self.runtime.threads.has_dependences else ():
            self.write("parameter_unsigned_int", (self.runtime.threads.parameter(access), address))

    def _await(self, tasks):
        return self._work_until(lambda: all(task.is_done for task in tasks), ancestor=self.task)

    def _work_until(self, is_over, ancestor=None):
        waiting = self.member.team.waiting

        def ready():
            for task in waiting:
                is_free = all(each.is_done for each in task.after) and not task.mutexes() & self.runtime.held
                if is_free and (ancestor is None or task.descends_from(ancestor)):
                    return task
            return None

        while True:
            yield lambda: is_over() or ready()
            if is_over():
                return
            task = ready()
            waiting.remove(task)
            yield from self._execute(task)

    def _execute(self, task):
        self.runtime.held |= task.mutexes()
        self.write("thread_task_switch", (task.team, *task.name))
        self.write("enter", (task.script.region,))
        yield from self.play(task)
        self.write("leave", (task.script.region,))
        self.write("thread_task_complete", (task.team, *task.name))
        self.write("thread_task_switch", (task.team, *self.task.name))
        self.runtime.held -= task.mutexes()
        task.is_done = True
        task.team.unfinished -= 1
