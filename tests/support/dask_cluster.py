"""A real Dask scheduler and workers, on the loopback and without dashboards."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
from distributed import Client

from .studies import until

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_HIDE = 'mount -t tmpfs tmpfs "$1" && shift && exec "$@"'


class DaskCluster:
    def __init__(self, directory, stack, environment):
        self._directory, self._stack = directory, stack
        file = directory / "scheduler.json"
        self.scheduler = self._start(
            [*_dask("scheduler"), "--port", "0", "--scheduler-file", file], environment
        )
        until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = stack.enter_context(Client(self.address, set_as_default=False))

    def add_workers(self, count=1, *, hidden=None, environment=None):
        """Returns their processes once they have joined. To them, the folder `hidden` is empty."""
        known = set(self.client.nthreads())
        command = [*_dask("worker"), self.address, "--nthreads", "1", "--no-nanny"]
        command += ["--local-directory", self._directory / "scratch"]
        if hidden:
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _HIDE, "sh", hidden, *command]
        workers = [self._start(command, environment) for _ in range(count)]
        until(lambda: len(self.client.nthreads().keys() - known) == count)
        return workers

    def left_on_workers(self):
        return list(self._directory.glob("scratch/**/tracewind-*"))

    def _start(self, command, environment=None):
        with (self._directory / "log").open("ab") as log:
            process = psutil.Popen(
                command, cwd=self._directory, stdout=log, stderr=log, env=os.environ | (environment or {})
            )
        self._stack.callback(_end, process)
        return process


@contextmanager
def dask_cluster(directory, environment=None):
    """`environment` is the scheduler's."""
    with ExitStack() as stack:
        yield DaskCluster(directory, stack, environment)


def can_hide_folders(folder):
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _HIDE, "sh", folder, "true"]
    return subprocess.run(command, capture_output=True).returncode == 0


def _dask(role):
    return [sys.executable, "-m", "dask", role, *_LOOPBACK]


def _end(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()
