"""Real programs, each with one planted cause."""

import json
import shlex
from pathlib import Path

import pytest

from tracewind import api
from tracewind.capture import compile_program

PROGRAMS = Path(__file__).with_name("programs")


@pytest.fixture(scope="module")
def diagnose(module_lab):
    """On a line of 8 nodes with 1 GB/s links, where all traffic between the halves crosses one cable."""
    line = module_lab.platform(own={"wrap": "no"})
    found = {}

    def diagnosis_of(name):
        if name not in found:
            compile_program(PROGRAMS / f"{name}.c", module_lab.directory / name)
            module_lab.cli("capture", "--name", name, "-n", 8, "--clock", "cpu", "--", f"./{name}")
            found[name] = api.analyze(name, line, store=module_lab.store)
        return found[name]

    return diagnosis_of


def test_an_imbalanced_phase_is_named_first(diagnose):
    first = diagnose("imbalanced").causes[0]

    assert (first.kind, first.phase, first.ranks) == ("imbalance", "forces", [2])
    # Each of 8 steps takes the mean of 3.75 ms, and not 9.
    assert first.gains[0].saved_ns == pytest.approx(8 * 5.25e6, rel=0.1)


def test_a_placement_that_overloads_one_link_is_named_first(diagnose):
    first = diagnose("far_partners").causes[0]

    assert (first.kind, first.phase) == ("congestion", "swap")
    assert first.link in ("node-3->node-4", "node-4->node-3")
    assert "far_partners.c:11" in first.details[0]
    assert first.gains[0].settings == {"placement": "traffic"}
    # In each of 6 steps, four messages of 2 ms no longer share the link.
    assert first.gains[0].saved_ns == pytest.approx(6 * 3 * 2e6, rel=0.1)


def test_a_blocking_exchange_that_could_be_hidden_is_named_first(diagnose):
    first = diagnose("blocking_halo").causes[0]

    assert (first.kind, first.phase) == ("overlap", "halo")
    assert first.gains[0].is_upper_bound
    assert first.gains[0].saved_ns == pytest.approx(8 * 4e6, rel=0.1)


@pytest.mark.parametrize("name", ["imbalanced", "far_partners", "blocking_halo"])
def test_each_quoted_command_gives_the_quoted_time(module_lab, diagnose, name):
    diagnosis = diagnose(name)
    quoted = [diagnosis.baseline, *(gain for cause in diagnosis.causes for gain in cause.gains)]

    for each in quoted:
        _, _, _, *arguments = shlex.split(each.command)
        replayed = json.loads(module_lab.cli(*arguments, "--json").stdout)
        assert replayed["elapsed_ns"] == each.elapsed_ns
    assert len(quoted) > 1
