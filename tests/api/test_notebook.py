"""In a real Jupyter kernel, where DuckDB behaves otherwise than in a script."""

import os

import pytest
from jupyter_client.manager import KernelManager

from support.files import REFERENCE_TRACES


@pytest.fixture
def cell(tmp_path):
    """Runs a cell that must print nothing, and gives its value in each form."""

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=120)["content"]
        assert reply["status"] == "ok", reply["evalue"]
        assert [each["content"] for each in messages if each["msg_type"] in ("stream", "display_data")] == []
        return next(
            (each["content"]["data"] for each in messages if each["msg_type"] == "execute_result"), None
        )

    # No kernel but this interpreter's own, and no port.
    manager = KernelManager(transport="ipc", connection_file=str(tmp_path / "kernel.json"))
    manager.kernel_spec_manager.kernel_dirs = []
    own = {"IPYTHONDIR": str(tmp_path), "TRACEWIND_STORE": str(tmp_path / "store")}
    manager.start_kernel(cwd=tmp_path, env=os.environ | own)
    client = manager.blocking_client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_study_runs_cell_by_cell(cell):
    cell(f"from tracewind import api; run = api.convert({str(REFERENCE_TRACES / 'pingpong')!r})")
    shown = cell("api.compare(run, 'torus')")
    cell("api.export(run, 'perfetto', 'out.pftrace'); api.report(run, 'out.html')")
    cell("con = api.connect()")
    counted = cell("con.sql(\"SELECT count(*) FROM messages WHERE run = 'pingpong-torus'\").fetchall()")

    assert "pingpong-torus" in shown["text/plain"]
    assert "pingpong-torus</td>" in shown["text/html"]
    assert counted["text/plain"] == "[(80,)]"
