"""The study in datasets/atmosphere."""

import re

import pytest

from support.files import ROOT
from support.studies import ENVELOPE, sweep
from tracewind.api.sweeping.sources import checked_jobs
from tracewind.api.sweeping.study import read_study
from tracewind.platforms import load_platform
from tracewind.replay import Scenario

QUICK, FULL = (ROOT / "datasets" / "atmosphere" / form for form in ("quick", "full"))


def texts(file):
    return {axis.key: [choice.text for choice in axis.choices] for axis in read_study(file).axes}


@pytest.mark.parametrize("name", sorted({file.name for form in (QUICK, FULL) for file in form.iterdir()}))
def test_the_full_form_adds_only_ranks_and_all_of_them_fit(name):
    quick, full = texts(QUICK / name), texts(FULL / name)

    assert set(quick.pop("ranks")) < set(full.pop("ranks"))
    assert quick == full
    most_ranks = max(job.ranks for job in checked_jobs(read_study(FULL / name)).values())
    for platform in map(load_platform, full["platform"]):
        assert most_ranks <= len(platform.hosts)
        for routing in full.get("routing", ()):
            Scenario.from_settings({"routing": routing}).applied_to(platform)


def test_on_one_switch_an_allreduce_takes_its_closed_form_on_each_machine(lab):
    """16 ranks take two stages, in which each sends three messages over two links of 100 ns and 10 bytes a ns."""
    text = re.sub(r"ranks = \[.*\]", "ranks = [16]", (QUICK / "gcr-machines.toml").read_text())

    found = sweep(lab, text, jobs=1)

    expected_ns = sum(2 * (200 + 3 * (size + ENVELOPE) / 10) for size in (16, 8))
    assert found["elapsed_ns"] == 3 * [pytest.approx(expected_ns, rel=0.01)]
