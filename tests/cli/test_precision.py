"""No ranking rests on a difference that the replays' precisions could explain."""

import pytest

from support.summaries import claim_precision
from tracewind import api
from tracewind.analysis.precision import Estimate, within_error
from tracewind.analysis.spread import Spread, can_be_told_apart


@pytest.mark.parametrize(
    ("first", "second", "is_within"),
    [
        ((1_000, 0.01), (1_020, 0.01), True),
        ((1_000, 0.01), (1_021, 0.01), False),
        ((1_000, 0.01), (1_010, 0), True),
        ((1_000, 0.01), (1_011, 0), False),
        ((1_000, 0), (1_001, 0), False),
        ((1_000, 0), (1_000, 0), False),
    ],
)
def test_the_errors_of_both_add_up(first, second, is_within):
    assert within_error(Estimate(*first), Estimate(*second)) == is_within
    assert within_error(Estimate(*second), Estimate(*first)) == is_within


@pytest.mark.parametrize(("precision", "is_apart"), [(0, True), (0.03, True), (0.045, False), (0.06, False)])
def test_over_seeds_only_the_difference_beyond_the_errors_counts(precision, is_apart):
    """With three seeds each, t = 2.78 asks for 22.7 of the 100 between them."""
    first, second = (Spread("a", ["a", "b", "c"], [], mean_ns, 10, precision) for mean_ns in (1_000, 1_100))

    assert can_be_told_apart(first, second) == is_apart


@pytest.fixture(scope="module")
def names(module_lab, kept_engine):
    """Replays of 1, 1.015, 1.2 and 1.21 ms, each within 1%."""
    skeleton = api.Skeleton(2)
    skeleton.compute(1e-3)
    run, ring = api.store_skeleton(skeleton, store=module_lab.store), module_lab.platform()
    scales = {"first": 1, "second": 1.015, "third": 1.2, "fourth": 1.21}
    for name, scale in scales.items():
        replay = api.replay(run, ring, name=name, settings={"compute_scale": scale}, store=module_lab.store)
        claim_precision(replay, 0.01)
    return list(scales)


def test_a_comparison_ranks_only_what_it_can_tell_apart(module_lab, names):
    comparison = api.compare(names, store=module_lab.store)

    assert comparison.vs_best() == pytest.approx({"first": 0, "second": 0, "third": 0.2, "fourth": 0.21})
    assert comparison.too_close == [("first", "second"), ("third", "fourth")]
    assert "precision=exact" in repr(comparison)


def test_the_command_says_so_and_how_to_settle_it(module_lab, names):
    text = module_lab.cli("compare", *names).stdout

    standings = [line.split()[:3] for line in text.splitlines() if " ~" in line]
    assert standings == [
        ["first", "~1.000", "tied"],
        ["second", "~1.015", "tied"],
        ["third", "~1.200", "+20.00%"],
        ["fourth", "~1.210", "+21.00%"],
    ]
    assert text.count("(approximate, by about 1%)") == 4
    assert "third and fourth cannot be told apart." in text
    assert "--set precision=exact" in text


def test_a_clear_winner_is_still_named(module_lab, names):
    comparison = api.compare(["first", "third"], store=module_lab.store)

    assert (comparison.too_close, comparison.advice()) == ([], [])
    assert comparison.vs_best() == pytest.approx({"first": 0, "third": 0.2})
