"""Puts suspects on trial, and orders those that are proved so that a root cause precedes what only relieves it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from .evidence import LEAST_SHARE
from .result import Cause, Gain
from .suspect import Depth, Remedy, Suspect
from .trials import Trials

# A deeper cause that is worth this much of a remedy's gain may be what the remedy really relieves.
_ROOT_SHARE = 1 / 3


class _Proved(NamedTuple):
    cause: Cause
    depth: Depth
    standing_ns: float  # its stake, but no more than that of a root beneath it


class Ranking:
    """Suspects must come in the order of their depth. Without `trials`, their estimates stand."""

    def __init__(self, trials: Trials | None, least_ns: float) -> None:
        self._trials = trials
        self._least_ns = least_ns
        self._proved: list[_Proved] = []

    @property
    def causes(self) -> list[Cause]:
        return [each.cause for each in sorted(self._proved, key=lambda each: (-each.standing_ns, each.depth))]

    def judge(self, suspects: Iterable[Suspect]) -> None:
        for suspect in sorted(suspects, key=lambda each: each.depth):
            if self._is_known(suspect):
                continue
            cause = _tried(suspect, self._trials) if self._trials and suspect.remedies else suspect.cause
            has_own_stake = suspect.is_measured or not suspect.remedies
            roots = [] if has_own_stake else self._roots_of(cause, suspect.depth)
            if self._trials and cause.gains:
                cause = _on_top_of([each.cause for each in roots], cause, self._trials)
            if cause.stake_ns >= self._least_ns:
                standing_ns = min([cause.stake_ns, *(each.standing_ns for each in roots)])
                self._proved.append(_Proved(cause, suspect.depth, standing_ns))

    def _roots_of(self, cause: Cause, depth: Depth) -> list[_Proved]:
        least_ns = _ROOT_SHARE * cause.stake_ns
        return [each for each in self._proved if each.depth < depth and each.cause.stake_ns >= least_ns]

    def _is_known(self, suspect: Suspect) -> bool:
        """The same cause was proved by other remedies, or another by the same."""
        settings = [remedy.settings for group in suspect.remedies for remedy in group]
        return any(
            cause.title == suspect.cause.title or any(gain.settings in settings for gain in cause.gains)
            for cause, _, _ in self._proved
        )


def _is_clear(saved_ns: float, trials: Trials) -> bool:
    baseline = trials.baseline
    return saved_ns > baseline.noise_ns and saved_ns >= LEAST_SHARE * baseline.elapsed_ns


def _tried(suspect: Suspect, trials: Trials) -> Cause:
    gains = sorted(
        (gain for group in suspect.remedies if (gain := _best(group, trials))),
        key=lambda gain: gain.elapsed_ns,
    )
    times_ns = (trials.elapsed_ns(remedy.settings) for group in suspect.remedies for remedy in group)
    if suspect.is_evident and trials.is_limited and all(each is None for each in times_ns):
        details = [*suspect.cause.details, "No remedy was replayed, so the stake is an estimate."]
        return replace(
            suspect.cause, details=details, stake_ns=round(min(suspect.cause.stake_ns, suspect.most_ns))
        )
    stake_ns = min(gains[0].saved_ns, suspect.most_ns) if gains else 0
    if suspect.is_measured:
        stake_ns = suspect.cause.stake_ns
    return replace(suspect.cause, stake_ns=round(stake_ns), gains=gains)


def _best(remedies: Iterable[Remedy], trials: Trials) -> Gain | None:
    """The fastest whose gain is clear under every seed."""
    timed = [
        (each, time_ns) for each in remedies if (time_ns := trials.elapsed_ns(each.settings)) is not None
    ]
    baseline_ns = trials.baseline.elapsed_ns
    for remedy, elapsed_ns in sorted(timed, key=lambda pair: pair[1]):
        if not _is_clear(baseline_ns - elapsed_ns, trials):
            break
        if not trials.tells_apart({}, remedy.settings):
            continue
        if _is_clear(baseline_ns - trials.slowest_ns(remedy.settings), trials):
            return trials.gain(
                remedy.change, remedy.settings, elapsed_ns, is_upper_bound=remedy.is_upper_bound
            )
    return None


def _on_top_of(roots: list[Cause], cause: Cause, trials: Trials) -> Cause:
    """The same cause, with what its remedy still saves once the roots' remedies are applied."""
    fixes, own = [root.gains[0] for root in roots if root.gains], cause.gains[0]
    if not fixes:
        return cause
    fixed = {key: value for fix in fixes for key, value in fix.settings.items()}
    before_ns, after_ns = trials.elapsed_ns(fixed), trials.elapsed_ns(fixed | own.settings)
    if before_ns is None or after_ns is None:
        return cause
    if not (
        _is_clear(before_ns - after_ns, trials)
        and _is_clear(trials.baseline.elapsed_ns - after_ns, trials)
        and trials.tells_apart(fixed, fixed | own.settings)
    ):
        return replace(cause, stake_ns=0)
    is_upper_bound = any(gain.is_upper_bound for gain in (own, *fixes))
    gain = trials.gain(f"{own.change} as well", fixed | own.settings, after_ns, is_upper_bound=is_upper_bound)
    return replace(cause, stake_ns=min(before_ns - after_ns, cause.stake_ns), gains=[gain])
