import pytest

from support.browser import OpenReport, chromium
from support.files import cluster_xml
from support.studies import ENVELOPE, MESSAGE_BYTES, sweep

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_page_draws_each_axis_with_the_others_held(lab):
    (lab.directory / f"{HOSTILE}.xml").write_text(cluster_xml(lat="100us"))
    text = (
        f'trace = "lone"\n[axes]\nplatform = ["ring.xml", "{HOSTILE}.xml"]\nextra_latency = ["0s", "1ms"]\n'
    )
    sweep(lab, text + 'bandwidth = ["10GBps", "1GBps", "1e-9Bps"]', plots=lab.directory / "plots.html")

    def lines(extra_ns):
        return [
            [
                None,
                *(
                    pytest.approx((hop_ns + extra_ns + (MESSAGE_BYTES + ENVELOPE) / rate) / 1e6, abs=1e-6)
                    for rate in (1, 10)
                ),
            ]
            for hop_ns in (1_000, 100_000)
        ]

    with chromium() as browser:
        page = OpenReport(browser, lab.directory / "plots.html")
        data, layout = page.plotted("elapsed-bandwidth")
        assert [line["y"] for line in data] == lines(0)
        assert (data[0]["x"], layout["xaxis"]["type"]) == ([1e-9, 1e9, 1e10], "log")
        assert f"{HOSTILE}.xml" in page.text("#points")
        assert "Failed, 4 points" in page.text("#study")
        assert [row[:4] for row in page.rows("#points")][4] == ["ring.xml", "0s", "10GBps", "101.0"]

        page.page.get_by_role("combobox", name="extra_latency").select_option(label="1ms")
        page.settle()
        assert [line["y"] for line in page.plotted("elapsed-bandwidth")[0]] == lines(1_000_000)
        page.press("Dark")
        assert "<svg" in page.saved_svg("causes-platform")[1]


def test_ranks_are_on_a_logarithmic_axis_and_a_precision_is_an_error_bar(lab):
    text = 'workload = "lone.py"\nplatform = "ring.xml"\n[set]\nsize_bytes = 984\nprecision = "2%"\n'
    axes = '[axes]\nranks = [2, 4]\nextra_latency = ["0ns", "10ns"]'
    sweep(lab, text + axes, jobs=1, plots=lab.directory / "plots.html")

    with chromium() as browser:
        page = OpenReport(browser, lab.directory / "plots.html")
        [line, _], layout = page.plotted("elapsed-ranks")
        assert (line["x"], line["y"], layout["xaxis"]["type"]) == ([2, 4], [2, 4], "log")
        assert line["error_y"]["array"] == pytest.approx([0.04, 0.08])
        assert page.text("#points").count("(tie)") == 4
