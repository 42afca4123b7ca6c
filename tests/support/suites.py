"""Suites made to order. On the lab's ring a hop takes 1,000 ns, and a byte 1 ns."""

import json
import shutil

from support.files import cluster_xml
from support.traces import write_trace
from tracewind import api

HOP_NS = 1_000
ENVELOPE = 16


def alone_ns(size):
    return HOP_NS + size + ENVELOPE


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value)


class Suite:
    """A suite in a folder of its own, whose cases are on `ring.xml` unless they say otherwise."""

    def __init__(self, lab):
        self.lab, self.directory = lab, lab.directory / "gate"
        self.file, self.baseline = self.directory / "suite.toml", self.directory / "suite.baseline.json"
        self.directory.mkdir()
        self.set_platform()

    def set_platform(self, **attributes):
        (self.directory / "ring.xml").write_text(cluster_xml(**attributes))

    def set_trace(self, program, ranks=2, name="trace"):
        shutil.rmtree(self.directory / name, ignore_errors=True)
        write_trace(self.directory / name, ranks, program)

    def set_cases(self, *cases):
        tables = [
            {"name": f"case{number}", "platform": "ring.xml"} | case for number, case in enumerate(cases)
        ]
        lines = [
            line for case in tables for line in ("[[case]]", *(f"{key} = {toml(case[key])}" for key in case))
        ]
        self.file.write_text("\n".join(lines) + "\n")

    def regress(self, **options):
        return api.regress(self.file, store=self.lab.store, **options)

    def update(self):
        assert self.regress(update=True).status == "updated"

    def result(self):
        """Of its only case."""
        [case] = self.regress().cases
        return case


def verdicts(case):
    """The gauges that did not pass."""
    return {gauge.name: gauge.status for gauge in case.gauges if gauge.status != "passed"}


def moves(case):
    return {(move.phase, move.component): move.current_ns - move.baseline_ns for move in case.moves}


def one_message(size=100_000, delay_ns=0, phase="halo"):
    def program(mpi):
        with mpi.region("prepare"):
            mpi.compute(delay_ns if mpi.rank == 0 else 0)
        with mpi.region(phase):
            mpi.send(1, size) if mpi.rank == 0 else mpi.recv(0)

    return program
