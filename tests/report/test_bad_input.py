import json
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest

from support import zones
from support.files import ROOT
from tracewind import api
from tracewind.capture import compile_program

MS = 1_000_000
NAMES = [
    "</script><zz>alert(1)",
    "<!--<zz ",
    "<b>zz</b> &lt; $title",
    '<a href="zz">\'{run}</a>',
    "<zz>\x1b\u202e",
]
SHOWN = [*NAMES[:-1], r"<zz>\u001b\u202e"]


def marked_up(mpi):
    for name in NAMES:
        with mpi.region(name):
            mpi.compute(MS)
            mpi.recv(0) if mpi.rank else mpi.send(1, MS)


def test_names_stay_text_in_the_file_the_page_and_a_saved_figure(module_lab, open_report):
    host, link = "<zz>host", "<zz>link"
    near, wire = escape(host), escape(link)
    machine = module_lab.directory / "<zz>.xml"
    parts = [zones.host(near), zones.host("far"), zones.link(wire), zones.route(near, "far", wire)]
    machine.write_text(zones.platform_xml(zones.zone(*parts)))
    recording = module_lab.record(2, marked_up)
    api.replay(recording.name, machine, name="replay", store=module_lab.store)

    report = open_report(recording.name, "replay", phases={NAMES[1]: "^<!--"})

    file = report.path.read_text()
    assert not any(start in file for start in ("<zz", "<b>zz", '<a href="zz', '<a href=\\"zz'))
    assert report.page.locator("zz, [href=zz], svg a").count() == 0
    assert sorted(report.page.locator("#timeline .key button").all_text_contents()) == sorted(SHOWN)
    assert report.tip("timeline-replay", 0.5, 0.5)[0] == NAMES[0]
    assert link in report.text("#congestion table >> nth=0")
    for figure, names in {"timeline-replay": SHOWN, "by-phase": SHOWN, "congestion-replay": [host]}.items():
        assert set(ElementTree.fromstring(report.saved_svg(figure)[1]).itertext()) >= set(names)


def test_a_recording_under_the_cpu_clock_shows_only_its_computation(module_lab, open_report):
    program = module_lab.directory / "late_sender"
    compile_program(ROOT / "tests" / "capture" / "programs" / "late_sender.c", program)
    module_lab.cli("capture", "--name", "crowded", "-n", 2, "--clock", "cpu", "--", program)
    crowded = module_lab.store.open("crowded")
    replay = module_lab.replay(crowded)

    report = open_report("crowded", replay.name)

    assert crowded.row_count("waits") > 0
    _, elapsed, compute, *others = report.rows("#summary")[0]
    assert {elapsed, *others} == {"\N{EN DASH}"}
    assert float(compute) > 0
    assert [bars["name"] for bars in report.plotted("by-cause")[0] if bars["x"][0]] == ["compute"]
    assert [name for name in report.figure_names() if "timeline" in name] == [f"timeline-{replay.name}"]
    assert "report on a replay of it" in report.text("#timeline")


def test_a_run_in_which_nothing_happens_says_so(module_lab, open_report):
    recording = module_lab.record(1, lambda mpi: None)

    report = open_report(recording.name, module_lab.replay(recording).name)

    assert report.figure_names() == []
    assert "No time passed" in report.text("#breakdown")


def test_an_incomplete_run_is_marked_with_its_problem(module_lab, open_report):
    recording = module_lab.record(2, lambda mpi: (mpi.compute(MS), mpi.rank and mpi.recv(0)))
    partial = api.replay(recording.name, "torus", allow_incomplete=True, store=module_lab.store)

    report = open_report(partial.name)

    assert "incomplete" in report.rows("#summary")[0][0]
    [problem, *_] = [each for each in partial.problems() if each.severity == "error"]
    assert f"Incomplete: {problem.message}" in report.text("#provenance")


@pytest.fixture(scope="module")
def small(module_lab):
    api.convert(ROOT / "datasets" / "traces" / "pingpong", name="small", store=module_lab.store)
    return module_lab


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["smal", "-o", "out.html"], "Did you mean 'small'?"),
        (["small", "-o", "absent/out.html"], "Cannot write absent/out.html"),
        (["small", "-o", "store"], "is not a plain file"),
        (["small", "-o", "out.html", "--window", "5ms"], "Write START:END"),
        (["small", "-o", "out.html", "--window", "100s:200s"], "holds no time"),
        ([*map(str, range(17)), "-o", "out.html"], "from 1 to 16 runs"),
    ],
)
def test_bad_arguments_are_explained_and_leave_no_file(small, arguments, message):
    before = set(small.directory.iterdir())

    assert message in small.cli("report", *arguments, status=2).stderr
    assert set(small.directory.iterdir()) == before


def test_only_a_report_is_replaced_without_force(small):
    notes = small.directory / "notes.html"
    notes.write_text("mine")

    assert "--force" in small.cli("report", "small", "-o", notes, status=2).stderr
    assert notes.read_text() == "mine"
    small.cli("report", "small", "-o", notes, "--force")
    written = json.loads(small.cli("report", "small", "-o", notes, "--json").stdout)
    assert written == {"path": str(notes), "bytes": notes.stat().st_size}
