import csv
import io
import json
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.files import REFERENCE_TRACES
from tracewind import api

CONTRACT = {
    "runs": "kind parent platform ranks clock complete detail events duration_ns elapsed_ns",
    "locations": "location rank kind node",
    "spans": "location rank name depth start_ns end_ns",
    "breakdown": "location rank phase "
    "compute_ns wait_ns transfer_ns congestion_ns overhead_ns idle_ns hidden_ns",
    "messages": "message sender receiver comm tag bytes phase send_ns recv_ns",
    "collectives": "rank op comm instance root bytes phase start_ns end_ns",
    "rma": "origin target op bytes start_ns end_ns",
    "tasks": "rank task name start_ns end_ns",
    "task_edges": "before after",
    "flows": "flow message sender receiver bytes phase hops start_ns end_ns ideal_ns",
    "flow_links": "flow link",
    "links": "link class source target bandwidth bytes busy_ns",
    "waits": "location rank pattern phase start_ns wait_ns cause_rank",
    "critical_path": "rank phase start_ns end_ns",
    "problems": "code severity count message",
}
TOTALS = "SELECT run, count(*) AS messages, sum(bytes) AS bytes FROM messages GROUP BY run"


@pytest.fixture(scope="module")
def filled(module_lab):
    module_lab.convert(REFERENCE_TRACES / "pingpong")
    return module_lab


@pytest.mark.parametrize("view", CONTRACT)
def test_a_view_has_its_columns_in_a_full_store_and_in_one_that_does_not_exist(lab, filled, view):
    full, empty = (api.query(f"FROM {view}", store=each.store) for each in (filled, lab))

    assert {"run", *CONTRACT[view].split()} <= set(full.column_names)
    assert {full[name].type for name in CONTRACT[view].split() if name.endswith("_ns")} <= {pa.int64()}
    assert (empty.schema, len(empty)) == (full.schema, 0)
    assert not lab.store.directory.exists()


def test_all_formats_give_the_same_rows(filled):
    def output(name):
        return filled.cli("query", TOTALS, "--format", name, text=False).stdout

    expected = [{"run": "pingpong", "messages": 80, "bytes": 22_302_880}]
    assert json.loads(output("json")) == expected
    assert output("csv") == b"run,messages,bytes\npingpong,80,22302880\n"
    assert pa.ipc.open_stream(output("arrow")).read_all().to_pylist() == expected
    assert pq.read_table(io.BytesIO(output("parquet"))).to_pylist() == expected
    assert output("table").split()[-3:] == [b"pingpong", b"80", b"22302880"]


def test_text_stays_text_in_the_terminal_and_in_csv(lab):
    sql = """SELECT unnest(['[red]x[/red] :smile:', chr(27) || '[2J', 'a,"b"', '=1+1', '-2']) AS text"""

    table = lab.cli("query", sql).stdout
    cells = [
        row["text"] for row in csv.DictReader(io.StringIO(lab.cli("query", sql, "--format", "csv").stdout))
    ]

    assert "[red]x[/red] :smile:" in table
    assert "\x1b" not in table
    assert cells[2:] == ['a,"b"', "'=1+1", "-2"]


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELEKT 1", "syntax error"),
        ("FROM mesages", 'Did you mean "messages"'),
        ("SELECT byts FROM messages", "bytes"),
        ("", "asks for nothing"),
        ("COPY (SELECT 1) TO 'store/pingpong/spans.parquet'", "may only read"),
    ],
)
def test_bad_sql_is_refused_with_its_cause(filled, sql, message):
    done = filled.cli("query", sql, status=2)

    assert (message in done.stderr, done.stdout) == (True, "")


def test_a_closed_pipe_ends_the_output_quietly(lab):
    command = lab.command("query", "FROM range(1000000)", "--format", "csv")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()

        assert process.stderr.read() == b""
