"""What SQL shows of a summary and of a skeleton, and what a query says that it left out."""

import warnings

import pytest

from support.summaries import MS, SHARED, SIZE, crossing
from tracewind import api
from tracewind.analysis.coverage import is_left_out
from tracewind.analysis.definitions import public_views

pytestmark = pytest.mark.filterwarnings("error::tracewind.api.LeftOutWarning")


@pytest.fixture(scope="module")
def store(module_lab, kept_engine):
    store, ring = module_lab.store, module_lab.platform()
    api.store_skeleton(crossing(), name="program", store=store)
    for name, detail in (("whole", "full"), ("brief", "summary")):
        api.replay("program", ring, name=name, settings={"detail": detail}, store=store)
    return store


@pytest.fixture(scope="module")
def rows(store):
    with api.connect(store=store) as session:
        yield lambda sql, run: session.execute(f"SELECT {sql} WHERE run = ? ORDER BY ALL", [run]).fetchall()


@pytest.mark.parametrize("name", ["brief", "program"])
def test_the_views_that_are_said_to_leave_a_run_out_are_just_those_without_its_rows(store, rows, name):
    views = set(public_views()) - {"problems"}

    filled = {view for view in views if rows(f"1 FROM {view}", name)}

    assert filled == {view for view in views if not is_left_out(store.open(name), view)}


@pytest.mark.parametrize(
    "sql",
    [
        "* EXCLUDE (run) FROM breakdown",
        "* EXCLUDE (run) FROM links",
        "* EXCLUDE (run) FROM link_classes",
        "* EXCLUDE (run) FROM slowdowns",
        "* EXCLUDE (run) FROM flow_totals",
        "* EXCLUDE (run, congestion_ns, waiting_ns) FROM hot_links",
        "* EXCLUDE (run, blocked_ns, barrier_ns, ready_ns) FROM cores",
    ],
)
def test_a_summary_has_the_full_replays_totals(rows, sql):
    assert rows(sql, "brief") == rows(sql, "whole") != []


def test_flows_are_totalled_by_phase(rows):
    sql = "phase, flows, bytes, local_flows, hops, delay_ns FROM flow_totals"

    assert rows(sql, "brief") == [("halo", 3, 3 * SIZE, 0, 6, 2 * MS)]
    assert rows("slowdown, flows FROM slowdowns", "brief") == [(1, 1), (2, 2)]


def test_what_needs_rows_is_null_and_not_zero(rows):
    hot = rows("link, delay_ns, congestion_ns, waiting_ns FROM (FROM hot_links WHERE delay_ns > 0)", "brief")

    assert hot == [(SHARED, 2 * MS, None, None)]
    assert rows("DISTINCT blocked_ns, barrier_ns, ready_ns FROM cores", "brief") == [(None, None, None)]
    assert rows("duration_ns, elapsed_ns, precision FROM runs", "program") == [(None, None, None)]
    assert rows("detail, precision FROM runs", "brief") == [("summary", 0)]


@pytest.mark.parametrize(
    ("sql", "left_out"),
    [
        ("FROM messages", ["messages: brief", "messages: program"]),
        ("FROM flows", ["flows: brief"]),
        ("FROM breakdown", ["breakdown: program"]),
        ("FROM links WHERE run = 'program'", ["links: program"]),
        ("FROM flows WHERE bytes > 0 AND run LIKE 'b%'", ["flows: brief"]),
        ("FROM flows WHERE run = 'whole' OR bytes > 0", ["flows: brief"]),
        ("FROM flows JOIN links USING (run) JOIN flow_links USING (run, flow)", ["flow_links, flows: brief"]),
        ("FROM flows a, flows b WHERE a.run = 'whole'", ["flows: brief"]),
        ("FROM runs r LEFT JOIN flows f ON f.run = r.run WHERE f.run IS NULL", ["flows: brief"]),
        ("CREATE VIEW mine AS FROM flows; FROM mine", ["flows: brief"]),
        ("FROM links", []),
        ("FROM runs JOIN slowdowns USING (run)", []),
        ("FROM messages WHERE run = 'whole'", []),
        ("FROM messages WHERE run NOT IN ('brief', 'program') AND bytes > 0", []),
        ("FROM messages m WHERE m.run LIKE 'w%'", []),
        ("FROM messages JOIN runs USING (run) WHERE detail = 'full'", []),
        ("FROM messages WHERE run IN (SELECT run FROM runs WHERE detail = 'full')", []),
    ],
)
def test_a_query_warns_of_the_runs_that_it_asks_about_in_vain(store, sql, left_out):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        api.query(sql, store=store)

    assert [str(each.message).partition(". ")[0] for each in caught] == [
        f"Left out of {each}" for each in left_out
    ]
    assert all((each.category, each.filename) == (api.LeftOutWarning, __file__) for each in caught)


def test_a_console_warns_too(store):
    with api.console(store=store) as console, pytest.warns(api.LeftOutWarning, match="flows: brief"):
        console.run("FROM flows")


def test_the_command_keeps_that_off_its_result(module_lab, store):
    done = module_lab.cli("query", "--format", "csv", "SELECT DISTINCT run FROM flows")

    assert done.stdout.replace('"', "").split() == ["run", "whole"]
    assert "Left out of flows: brief." in done.stderr
    assert "--set detail=full" in done.stderr


def test_runs_marks_a_summary_and_gives_a_skeleton_no_time(module_lab, store):
    lines = {line.split()[0]: line for line in module_lab.cli("runs").stdout.splitlines() if line.strip()}

    assert "replayed, summary" in lines["brief"]
    assert lines["program"].split()[-1] == "-"


def test_both_pass_the_check(store):
    assert all(api.check(name, store=store).replayable for name in ("program", "brief"))
    assert "keeps only totals" in api.check("brief", store=store).finding


@pytest.mark.parametrize(
    ("name", "format"), [("brief", "otf2"), ("brief", "perfetto"), ("program", "otf2"), ("program", "arrow")]
)
def test_an_export_that_needs_events_is_refused_with_the_remedy(store, tmp_path, name, format):
    with pytest.raises(api.TracewindError, match=f"tracewind replay {name} .* --set detail=full"):
        api.export(name, format, tmp_path / "out", store=store)

    assert not (tmp_path / "out").exists()


def test_a_summary_is_exported_without_empty_files_or_an_earlier_runs(store, tmp_path):
    api.export("whole", "arrow", tmp_path, store=store)

    export = api.export("brief", "arrow", tmp_path, force=True, store=store)

    totals = {"runs", "locations", "paths", "breakdown", "links", "flow_totals", "problems"}
    assert {file.stem for file in tmp_path.iterdir()} == totals
    assert "exported_summary" in [problem.code for problem in export.problems]


def test_a_skeleton_has_no_times_to_compare_analyze_or_report(store, tmp_path):
    for attempt in (
        lambda: api.compare(["whole", "program"], store=store),
        lambda: api.analyze("program", store=store),
        lambda: api.report("program", tmp_path / "report.html", store=store),
    ):
        with pytest.raises(api.TracewindError, match=r"'program' is a skeleton.*--platform"):
            attempt()


def test_with_a_platform_it_is_replayed_first(lab):
    run, ring, page = (
        api.store_skeleton(crossing(), store=lab.store),
        lab.platform(),
        lab.directory / "page.html",
    )

    api.report(run, page, platforms=ring, settings={"detail": "summary"})
    [compared] = api.compare(run, ring, settings={"detail": "summary"}).runs

    [shown] = set(lab.store.names()) - {run.name, compared.run}
    assert f"<title>{shown}" in page.read_text(encoding="utf-8")
    assert lab.store.open(shown).manifest.elapsed_ns == compared.elapsed_ns == 2 * MS + 2_000
    assert compared.caveat == "a summary"
