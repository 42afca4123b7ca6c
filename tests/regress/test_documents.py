"""What the command prints and writes."""

import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from support.suites import Suite, one_message

ODD_NAME = "a|b <img src=x> *c* [d](e) & `f`"
ODD_PHASE = "halo\x1b[31m<b>"


@pytest.fixture(scope="module")
def mixed(module_lab):
    """A case that passes, one that fails, one that improves and one that cannot run."""
    suite = Suite(module_lab)
    suite.set_trace(one_message(phase=ODD_PHASE))
    names = ["same", ODD_NAME, "faster", "lost"]
    suite.set_cases(*({"name": name, "trace": "trace"} for name in names))
    suite.update()
    changes = [{}, {"set": {"bandwidth": "500MBps"}}, {"set": {"bandwidth": "2GBps"}}, {"trace": "lost"}]
    suite.set_cases(
        *({"name": name, "trace": "trace"} | change for name, change in zip(names, changes, strict=True))
    )
    (module_lab.directory / "gate.md").write_text("Earlier steps\n\n")
    done = module_lab.cli("regress", suite.file, "--junit", "out/gate.xml", "--markdown", "gate.md", status=2)
    return suite, done


def test_the_terminal_names_the_case_the_phase_and_the_component(mixed):
    _, done = mixed

    assert "halo\\x1b[31m<b>: transfer 101 us -> 201 us (+100 us)" in done.stdout
    assert f"{ODD_NAME}: failed" in done.stdout
    assert "4 cases: 1 passed, 1 failed, 1 improved, 1 could not run." in done.stdout
    assert "lost does not exist" in done.stderr


def test_junit_has_each_case_with_its_verdict(mixed, module_lab):
    [suite] = ElementTree.parse(module_lab.directory / "out" / "gate.xml").getroot()

    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "0"]
    assert {case.get("name"): case[0].tag for case in suite} == {
        "same": "system-out",
        ODD_NAME: "failure",
        "faster": "system-out",
        "lost": "error",
    }
    assert "scenario: bandwidth was not set, and is 500MBps" in suite[1][0].text
    assert suite[2][0].text.startswith("improved")


def test_markdown_is_added_to_the_file_and_keeps_names_as_text(mixed, module_lab):
    html = MarkdownIt("commonmark").enable("table").render((module_lab.directory / "gate.md").read_text())

    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert page[0].text == "Earlier steps"
    assert [[cell.text for cell in row][:3] for row in page.find("table/tbody")][1] == [
        ODD_NAME,
        "frozen",
        "failed",
    ]
    assert not {"img", "a", "b", "em", "code"} & {element.tag for element in page.iter()}


def test_json_and_arrow_hold_the_same_gauges(mixed):
    suite, _ = mixed

    printed = json.loads(suite.lab.cli("regress", suite.file, "--case", ODD_NAME, "--json", status=1).stdout)

    rows = suite.regress(cases=ODD_NAME).table("gauges").drop_columns("case").to_pylist()
    assert (printed["status"], printed["cases"][0]["gauges"]) == ("failed", rows)
