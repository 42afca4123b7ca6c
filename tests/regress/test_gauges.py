"""How other load on the machine widens the test of computation on the CPU clock."""

from types import SimpleNamespace

import pytest

from tracewind.api.regression.gauges import computation_gauges

CASE = SimpleNamespace(compute_tolerance=0.1)


def measured(slowdown, load_percent):
    times_ns = [round(slowdown * each) for each in (100_000_000, 100_100_000, 99_900_000)]
    computation = SimpleNamespace(
        mean_ns=times_ns, elapsed_ns=times_ns, yardstick_ns=[1_000] * 3, other_load_percent=[load_percent] * 3
    )
    return SimpleNamespace(computation=computation, provenance=SimpleNamespace(precision=0))


@pytest.mark.parametrize(
    ("baseline_load", "load", "slowdown", "status"),
    [
        (0, 0, 1.5, "failed"),
        (50, 50, 1.5, "failed"),
        (0, 50, 1.5, "inconclusive"),
        (0, 50, 2, "failed"),
        (0, 50, 1, "passed"),
        (50, 0, 1, "inconclusive"),
    ],
)
def test_a_change_in_load_neither_fails_a_program_nor_excuses_it(baseline_load, load, slowdown, status):
    gauges = computation_gauges(CASE, measured(1, baseline_load), measured(slowdown, load))

    assert [gauge.status for gauge in gauges] == [status] * 2
