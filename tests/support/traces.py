"""Writes OTF2 archives with exact times through the `otf2` package, which shares no code with our reader."""

from contextlib import contextmanager
from functools import cached_property
from itertools import count

import otf2
from otf2.enums import CollectiveOp, GroupType, LocationGroupType, Paradigm

NO_ROOT = 2**32 - 1


class Archive:
    def __init__(self, trace, ranks):
        self.trace = trace
        self.definitions = trace.definitions
        self._regions, self._comms = {}, {}
        node = self.definitions.system_tree_node("node")
        self.locations = [
            self.definitions.location(
                "Master thread",
                group=self.definitions.location_group(
                    f"MPI Rank {rank}", system_tree_parent=node, location_group_type=LocationGroupType.PROCESS
                ),
            )
            for rank in range(ranks)
        ]
        self._group("locations", GroupType.COMM_LOCATIONS, self.locations)
        self.world = tuple(range(ranks))
        self.bytes_attribute = self.definitions.attribute("tracewind::bytes", type=otf2.Type.UINT64)
        self.offset_attribute = self.definitions.attribute("tracewind::offset", type=otf2.Type.UINT64)

    def region(self, name, paradigm, **source):
        if name not in self._regions:
            self._regions[name] = self.definitions.region(name, paradigm=paradigm, **source)
        return self._regions[name]

    def comm(self, members):
        members = tuple(members or self.world)
        if members not in self._comms:
            name = f"comm {len(self._comms)}"
            self._comms[members] = self.definitions.comm(
                name, self._group(name, GroupType.COMM_GROUP, members)
            )
        return self._comms[members]

    @cached_property
    def window(self):
        return self.definitions.rma_win("window", self.comm(None))

    @cached_property
    def bytes_to_peer(self):
        return (
            self.definitions.parameter("tracewind::bytes_to_peer", parameter_type=otf2.ParameterType.UINT64),
            self.definitions.attribute("tracewind::peer", type=otf2.Type.UINT32),
        )

    def _group(self, name, kind, members):
        return self.definitions.group(name, group_type=kind, paradigm=Paradigm.MPI, members=list(members))


class Rank:
    """One rank of a made-up program. Only `compute` takes time. Peers count within `comm`, a rank list."""

    def __init__(self, archive, rank):
        self.rank, self.size, self.now_ns = rank, len(archive.locations), 0
        self.archive = archive
        self.events = archive.trace.event_writer_from_location(archive.locations[rank])
        self._request_ids = count(1)

    def compute(self, duration_ns):
        self.now_ns += duration_ns

    @contextmanager
    def region(self, name, paradigm=Paradigm.USER):
        region = self.archive.region(name, paradigm)
        self.events.enter(self.now_ns, region)
        yield
        self.events.leave(self.now_ns, region)

    def call(self, name):
        return self.region(name, Paradigm.MPI)

    def blocked(self, name, until_ns):
        """A call that leaves no record."""
        with self.call(name):
            self.now_ns = until_ns

    def send(self, to, size, tag=0, comm=None, call="MPI_Send"):
        with self.call(call):
            self.events.mpi_send(self.now_ns, to, self.archive.comm(comm), tag, size)

    def recv(self, source, size=0, tag=0, comm=None):
        with self.call("MPI_Recv"):
            self.events.mpi_recv(self.now_ns, source, self.archive.comm(comm), tag, size)

    def isend(self, to, size, tag=0, comm=None):
        request = next(self._request_ids)
        with self.call("MPI_Isend"):
            self.events.mpi_isend(self.now_ns, to, self.archive.comm(comm), tag, size, request)
        return lambda: self.events.mpi_isend_complete(self.now_ns, request)

    def irecv(self, source, size=0, tag=0, comm=None):
        request = next(self._request_ids)
        with self.call("MPI_Irecv"):
            self.events.mpi_irecv_request(self.now_ns, request)
        return lambda: self.events.mpi_irecv(self.now_ns, source, self.archive.comm(comm), tag, size, request)

    def wait(self, *requests):
        with self.call("MPI_Waitall"):
            for complete in requests:
                complete()

    def collective(self, op, size=0, root=NO_ROOT, comm=None):
        with self.call(f"MPI_{op.capitalize()}"):
            self.events.mpi_collective_begin(self.now_ns)
            self.events.mpi_collective_end(
                self.now_ns, *self._collective(op, root, comm), **self._sized(size)
            )

    def alltoallv(self, sizes, comm=None):
        """`sizes` holds the bytes for each rank of `comm`."""
        with self.call("MPI_Alltoallv"):
            self.events.mpi_collective_begin(self.now_ns)
            parameter, attribute = self.archive.bytes_to_peer
            for peer, size in enumerate(sizes):
                self.events.parameter_unsigned_int(self.now_ns, parameter, size, attributes={attribute: peer})
            self.events.mpi_collective_end(
                self.now_ns, *self._collective("alltoallv", NO_ROOT, comm), **self._sized(sum(sizes))
            )

    def icollective(self, op, size=0, root=NO_ROOT, comm=None):
        request = next(self._request_ids)
        with self.call(f"MPI_I{op}"):
            self.events.non_blocking_collective_request(self.now_ns, request)
        return lambda: self.events.non_blocking_collective_complete(
            self.now_ns, *self._collective(op, root, comm), request, **self._sized(size)
        )

    def _collective(self, op, root, comm):
        return getattr(CollectiveOp, op.upper()), self.archive.comm(comm), root, 0, 0

    def _sized(self, size):
        return {"attributes": {self.archive.bytes_attribute: size}}


def write_trace(directory, ranks, program):
    """Runs `program` on each Rank, between MPI_Init and MPI_Finalize, and returns the archive's folder."""
    with otf2.writer.open(str(directory), timer_resolution=10**9, chunk_size_events=256 * 1024) as trace:
        archive = Archive(trace, ranks)
        for number in range(ranks):
            rank = Rank(archive, number)
            with rank.call("MPI_Init"):
                pass
            program(rank)
            with rank.call("MPI_Finalize"):
                pass
    return directory
