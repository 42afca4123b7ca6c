"""Holds a capture's computation at the baseline's, so that only its communication can change its time.

Each thread keeps the baseline's total. A site that the baseline knows keeps its time too, so an unchanged program
replays exactly as the baseline did. Only where the program has changed do its measured times say where the rest goes.
"""

from collections.abc import Sequence

import numpy as np

from ...replay import Site, SiteSums
from ...replay.timeline import Array
from .computation import laid_out
from .snapshot import Computation, SiteTimes

# Noise has been seen to change a site's time by less than a factor of 2.
_SHIFT_FACTOR = 4
_LEAST_SHIFTED_SHARE = 0.01


class Holder:
    """`shifts` holds the sites that have lost or gained most of their computation, with both shares of the whole.

    That shows a change which the calls do not, such as a wait that was moved ahead of the work that it overlapped.
    """

    def __init__(self, baseline: Computation, current: Computation) -> None:
        self._threads = baseline.threads
        self._sites = _under_new_names(baseline.sites, current.sites)
        self._baseline_ns = np.array([site.by_thread_ns for site in baseline.sites], float)
        self._baseline_ns = self._baseline_ns.reshape(len(self._sites), len(self._threads)).T
        self.shifts = _shifts(dict(zip(self._sites, baseline.sites, strict=True)), current.sites)

    def held_ns(self, capture: SiteSums) -> Array:
        """What takes the place of the capture's `total_ns`."""
        is_there = capture.counts > 0
        kept_ns = is_there * laid_out(
            self._baseline_ns, self._threads, self._sites, capture.threads, capture.sites
        )
        # Claims are the same for all threads, since their measured differences would add noise as imbalance.
        measured_ns, threads = capture.total_ns.sum(axis=0), is_there.sum(axis=0)
        if self.shifts:
            was, now = (
                _shares(kept_ns.sum(axis=0), self._baseline_ns.sum()),
                _shares(measured_ns, measured_ns.sum()),
            )
            kept_ns *= np.divide(now, was, out=np.ones(len(was)), where=now < was)
            claims = is_there * (now - was).clip(min=0) / threads
        else:
            claims = (is_there & (kept_ns == 0)) * measured_ns / threads
        for fallback in (kept_ns, capture.counts):
            claims = np.where(claims.any(axis=1, keepdims=True), claims, fallback)
        totals_ns = dict(zip(self._threads, self._baseline_ns.sum(axis=1), strict=True))
        spare_ns = np.array([totals_ns.get(thread, 0) for thread in capture.threads]) - kept_ns.sum(axis=1)
        dealt_ns = spare_ns.clip(min=0)[:, None] * _shares(claims, claims.sum(axis=1, keepdims=True))
        return np.asarray(kept_ns + dealt_ns)


def _site(times: SiteTimes) -> Site:
    return Site(times.phase, times.start, times.end)


def _under_new_names(old: Sequence[SiteTimes], new: Sequence[SiteTimes]) -> list[Site]:
    """The old sites. One that is gone is taken to be the next new one with the same calls, as often reached."""
    old_sites, new_sites = {_site(each) for each in old}, {_site(each) for each in new}
    heirs: dict[tuple[tuple[str, str], int], list[Site]] = {}
    for each in reversed(new):
        if _site(each) not in old_sites:
            heirs.setdefault((_site(each).outline, each.stretches), []).append(_site(each))

    def renamed(each: SiteTimes) -> Site:
        site = _site(each)
        candidates = heirs.get((site.outline, each.stretches))
        return candidates.pop() if candidates and site not in new_sites else site

    return [renamed(each) for each in old]


def _shifts(old: dict[Site, SiteTimes], new: Sequence[SiteTimes]) -> dict[Site, tuple[float, float]]:
    """Times must differ as well as shares, which one slower phase changes for all the others."""
    old_total_ns, new_total_ns = (
        np.sum([each.by_capture_ns for each in side], axis=0) for side in (old.values(), new)
    )
    shifts = {}
    for each in new:
        if before := old.get(_site(each)):
            was_ns, now_ns = np.array(before.by_capture_ns), np.array(each.by_capture_ns)
            was, now = _shares(was_ns, old_total_ns), _shares(now_ns, new_total_ns)
            has_fallen = _far_below(now_ns, was_ns) and _far_below(now, was)
            has_risen = _far_below(was_ns, now_ns) and _far_below(was, now)
            if (has_fallen or has_risen) and max(was.min(), now.min()) >= _LEAST_SHIFTED_SHARE:
                shifts[_site(each)] = float(np.median(was)), float(np.median(now))
    return shifts


def _far_below(these: Array, those: Array) -> bool:
    return bool(these.max() * _SHIFT_FACTOR < those.min())


def _shares(parts: Array, whole: Array | float) -> Array:
    shares: Array = np.divide(parts, whole, out=np.zeros(parts.shape), where=np.greater(whole, 0))
    return shares
