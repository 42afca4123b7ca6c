import gc
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tracewind import api

SPILL = (
    "SET threads = 1; SET memory_limit = '20MB'; CREATE TABLE big AS SELECT hash(range) FROM range(5000000)"
)


def one_message(mpi):
    mpi.recv(0) if mpi.rank else mpi.send(1, 984)


def test_the_connection_is_duckdbs_own_and_sees_the_runs_that_were_there(lab):
    first = lab.record(2, one_message)
    con = api.connect(store=lab.store)
    lab.record(2, one_message)
    gc.collect()

    assert type(con) is duckdb.DuckDBPyConnection
    assert con.sql("SELECT run, bytes FROM messages").fetchall() == [(first.name, 984)]
    assert con.cursor().sql("SELECT run FROM runs").fetchall() == [(first.name,)]
    assert api.connect(store=lab.store).sql("SELECT count(*) FROM messages").fetchall() == [(2,)]


@pytest.mark.parametrize("ending", ["close", "with", "drop"])
def test_what_it_spills_is_private_and_goes_with_it(lab, ending):
    con = api.connect(store=lab.store)
    con.execute(SPILL)
    [(folder,)] = con.sql("SELECT current_setting('temp_directory')").fetchall()
    assert list(Path(folder).iterdir())
    assert Path(folder).parent.stat().st_mode & 0o077 == 0

    if ending == "close":
        con.close()
    elif ending == "with":
        with con as same:
            assert same is con
    else:
        del con

    assert not Path(folder).exists()


def test_nothing_is_left_when_python_exits_with_it_open(tmp_path):
    script = f"from tracewind import api; con = api.connect(); con.execute({SPILL!r})"

    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
    )

    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, b"", [])
