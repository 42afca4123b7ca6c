"""Study files over small made-up programs, and the processes that a sweep starts."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress

import psutil

from tracewind import api

from .files import cluster_xml
from .halo import Halo
from .traces import write_trace

MESSAGE_BYTES = 1_000_000
ENVELOPE = 16
LONE_MESSAGE = 'trace = "lone"\nplatform = "ring.xml"\n'
LONE_SKELETON = """
def skeleton(s, size_bytes=1000, work_s=0, status=0):
    s.compute(work_s)
    s.exchange(((s.rank == 0) * s.ranks - 1, size_bytes))
"""
# Each point keeps the engine busy for seconds.
SLOW = 'trace = "halo"\nplatform = "fattree"\n[set]\nsolver = "simgrid"\n'


def lone_message(size=MESSAGE_BYTES):
    def program(mpi):
        if mpi.rank == 0:
            mpi.send(1, size)
        else:
            mpi.recv(0)

    return program


def write_inputs(directory):
    """`lone` sends one message over one hop of `ring.xml`, which takes 1 us and carries 1 GB/s.

    So does `lone.py`, from its first rank to its last, on 2 ranks.
    """
    (directory / "lone.py").write_text(LONE_SKELETON)
    write_trace(directory / "lone", 2, lone_message())
    (directory / "ring.xml").write_text(cluster_xml())


def write_slow_trace(directory):
    Halo(ranks=256, steps=3).write_otf2(directory / "halo")


def write_study(lab, text, name="study"):
    path = lab.directory / f"{name}.toml"
    path.write_text(text, encoding="utf-8")
    return path


def bandwidths(count):
    return f"[axes]\nbandwidth = {json.dumps([f'{number}GBps' for number in range(1, count + 1)])}\n"


def lone_times_ns(count):
    """The closed form for each of `bandwidths`."""
    return [round(1_000 + (MESSAGE_BYTES + ENVELOPE) / number) for number in range(1, count + 1)]


def sweep(lab, text, **options):
    return api.sweep(write_study(lab, text), store=lab.store, **options).to_pydict()


def replays(lab):
    return [name for name in lab.store.names() if name.startswith("study-")]


@contextmanager
def started_sweep(lab, text, *options):
    command = lab.command("sweep", write_study(lab, text), "--json", *options)
    with psutil.Popen(
        command, cwd=lab.directory, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def until(find, patience_s=120):
    """The first true result."""
    deadline_s = time.monotonic() + patience_s
    while not (found := find()):
        assert time.monotonic() < deadline_s, "It never happened."
        time.sleep(0.01)
    return found


def engines_of(owner):
    """Under each of its workers is a server, and under that the engine of the point that is being replayed."""
    with suppress(psutil.NoSuchProcess):
        return [
            engine
            for worker in owner.children()
            for server in worker.children()
            for engine in server.children()
        ]
    return []


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))
