"""Runs that were stored before Tracewind had some table or column."""

import json

import pyarrow.parquet as pq
import pytest

from support.summaries import MS, crossing
from tracewind import api


@pytest.fixture(scope="module")
def store(module_lab, kept_engine):
    """`aged` is read before `new` in a scan of both, and `old` after it."""
    store, ring = module_lab.store, module_lab.platform()
    api.store_skeleton(crossing(), name="program", store=store)
    for name in ("aged", "new", "old"):
        folder = api.replay("program", ring, name=name, store=store).directory
        if name != "new":
            manifest = json.loads((folder / "manifest.json").read_text())
            del manifest["tables"]
            (folder / "manifest.json").write_text(json.dumps(manifest))
            for table in ("flow_totals", "rma"):
                (folder / f"{table}.parquet").unlink()
            links = pq.ParquetFile(folder / "links.parquet").read()
            pq.write_table(links.drop_columns("delay_ns"), folder / "links.parquet")
    store.remove("program")
    return store


def test_a_later_table_is_empty_and_a_later_column_null(store):
    old, new = store.open("old"), store.open("new")

    assert old.table("flow_totals") == new.table("flow_totals").slice(0, 0)
    assert old.row_count("flow_totals") == 0
    assert old.table("links").schema == new.table("links").schema
    assert old.table("links", ["delay_ns"])["delay_ns"].to_pylist() == [None] * new.row_count("links")


def test_so_they_are_in_sql(store):
    def rows(sql):
        return [tuple(row.values()) for row in api.query(sql, store=store).to_pylist()]

    delays = "SELECT run, max(delay_ns) FROM stored.links GROUP BY run ORDER BY run"
    assert rows(delays) == [("aged", None), ("new", 2 * MS), ("old", None)]
    assert rows("SELECT DISTINCT run FROM stored.flow_totals") == [("new",)]
    assert rows("FROM stored.flow_totals WHERE run = 'old'") == []


@pytest.mark.parametrize("view", ["hot_links", "link_classes", "slowdowns", "flow_totals"])
def test_the_views_make_up_for_them_from_the_flows(store, view):
    old, new = (
        api.query(f"SELECT * EXCLUDE (run) FROM {view} WHERE run = '{name}' ORDER BY ALL", store=store)
        for name in ("old", "new")
    )

    assert old.to_pylist() == new.to_pylist() != []


def test_it_can_be_exported(store, tmp_path):
    assert b"halo" in api.export("old", "perfetto", tmp_path / "old.pftrace", store=store).path.read_bytes()


def test_a_table_that_a_run_has_lost_is_still_damage(lab):
    run = lab.replay(api.store_skeleton(crossing(), store=lab.store))
    (run.directory / "flow_totals.parquet").unlink()

    with pytest.raises(api.TracewindError, match="is damaged"):
        lab.store.open(run.name).table("flow_totals")
    with pytest.raises(api.TracewindError, match="cannot be read"):
        lab.rows(run, "FROM slowdowns WHERE {run}")
