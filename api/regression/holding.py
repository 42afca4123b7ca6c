"""Holds a capture's computation at the baseline's, so that only its communication can change its time.

Each thread keeps the baseline's total. A site that the baseline knows keeps its time too, so an unchanged program
replays exactly as the baseline did. Only where the program has changed do its measured times say where the rest goes.
"""

from collections.abc import Sequence

import numpy as np

from ...replay import Site, SiteSums
from ...replay.timeline import Array
from .computation import laid_out, median_table, shares
from .shifts import Shift, find_shifts
from .snapshot import Computation, SiteTimes


class Holder:
    def __init__(self, baseline: Computation, current: Computation) -> None:
        self._baseline, self._current = baseline, current
        self._old_sites = _under_new_names(baseline.sites, current.sites)
        self._shifts = find_shifts(dict(zip(self._old_sites, baseline.sites, strict=True)), current.sites)

    @property
    def shifts(self) -> dict[Site, Shift]:
        """The computation that has moved, unless it only left sites whose new names were a wrong guess."""
        known = {each.site for each in self._baseline.sites}
        return self._shifts if any(self._share_left(site) < 1 for site in known) else {}

    def held_ns(self, capture: SiteSums, *, by_own_times: bool = False) -> Array:
        """What takes the place of the capture's `total_ns`.

        The time that has lost its site goes where the thread's medians over all captures have gained, or else
        where this capture's own times have. Each thread is taken by itself, which keeps the imbalance between them.
        """
        baseline, current, layout = self._baseline, self._current, (capture.threads, capture.sites)
        baseline_ns, is_there = median_table(baseline), capture.counts > 0
        known_ns = is_there * laid_out(baseline_ns, baseline.threads, self._old_sites, *layout)
        kept_ns = known_ns * [self._share_left(site) for site in capture.sites]
        total_of = dict(zip(baseline.threads, baseline_ns.sum(axis=1), strict=True))
        total_ns = np.array([[total_of.get(thread, 0)] for thread in capture.threads])
        spare_ns = (total_ns - _by_thread(kept_ns)).clip(min=0)

        medians_ns = laid_out(
            median_table(current), current.threads, [each.site for each in current.sites], *layout
        )
        measured_ns = is_there * (capture.total_ns if by_own_times else medians_ns)
        gains_ns = (total_ns * shares(measured_ns, _by_thread(measured_ns)) - kept_ns).clip(min=0)
        # Noise shows as gains everywhere, so new sites come first if they can explain most of it.
        new_gains_ns = gains_ns * (known_ns == 0)
        claims = np.where(_by_thread(new_gains_ns) >= spare_ns / 2, new_gains_ns, gains_ns)
        claims = np.where(_by_thread(claims) > 0, claims, capture.counts)
        return np.asarray(kept_ns + spare_ns * shares(claims, _by_thread(claims)))

    def _share_left(self, site: Site) -> float:
        was, now = self._shifts.get(site, (1, 1))
        return now / was if now < was else 1


def _by_thread(table: Array) -> Array:
    return np.asarray(table.sum(axis=1, keepdims=True))


def _under_new_names(old: Sequence[SiteTimes], new: Sequence[SiteTimes]) -> list[Site]:
    """The old sites. One that is gone is taken to be the next new one with the same calls, as often reached."""
    old_sites, new_sites = {each.site for each in old}, {each.site for each in new}
    heirs: dict[tuple[tuple[str, str], int], list[Site]] = {}
    for each in reversed(new):
        if each.site not in old_sites:
            heirs.setdefault((each.site.outline, each.stretches), []).append(each.site)

    def renamed(each: SiteTimes) -> Site:
        candidates = heirs.get((each.site.outline, each.stretches))
        return candidates.pop() if candidates and each.site not in new_sites else each.site

    return [renamed(each) for each in old]
