import pytest

from support.summaries import SHARED, claim_precision, crossing
from tracewind import api


@pytest.fixture(scope="module")
def replays(module_lab, kept_engine):
    """On a ring of 8: a summary, and the same in full."""
    store = module_lab.store
    run = api.store_skeleton(crossing(), store=store)
    return [
        api.replay(run, module_lab.platform(), name=name, settings={"detail": detail}, store=store)
        for name, detail in (("brief", "summary"), ("whole", "full"))
    ]


@pytest.fixture(scope="module")
def report(open_report, replays):
    return open_report("brief")


def test_what_needs_rows_is_a_sentence_and_no_figure(report):
    names = report.figure_names()

    assert {"by-cause", "ranks-brief", "congestion-brief", "slowdowns-brief"} <= set(names)
    assert not [name for name in names if name.startswith(("timeline", "traffic"))]
    for section in ("#timeline", "#traffic", "#congestion"):
        assert "brief is a summary, which keeps no" in report.text(section)


def test_the_ranks_show_who_computes_and_who_is_held_up(report):
    data, _ = report.plotted("ranks-brief")

    times_ms = {trace["name"]: trace["y"] for trace in data}
    assert times_ms["compute"] == [0] * 7 + [1]
    assert times_ms["congestion"] == [1] * 4 + [0] * 4


def test_hot_links_go_by_the_flows_delay_and_have_no_cost(report):
    [first, *_] = report.page.locator("#congestion table").first.locator("tbody tr").all_inner_texts()

    assert first.startswith(f"1. {SHARED}")
    assert first.split("\t")[-2:] == ["2 ms", "2 ms"]
    assert "Cost to ranks" not in report.text("#congestion")


def test_replays_within_their_errors_are_tied(module_lab, open_report, replays):
    slower = [module_lab.replay(replays[1], bandwidth_scale=scale) for scale in (0.995, 0.5)]
    claim_precision(slower[0], 0.01)

    report = open_report("brief", *(run.name for run in slower))

    standings = [row[2] for row in report.rows("#summary")]
    assert standings[:2] == ["tied", "tied"]
    assert standings[2].startswith("+99.")
    assert f"cannot be told apart: brief and {slower[0].name}. To settle it" in report.text("#summary")
    report.press("Cost to ranks")
    assert "Cost to ranks is not known in a summary." in report.figure("congestion-brief").inner_text()
