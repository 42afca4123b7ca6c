"""Shares out the collectives that SMPI's algorithms run among teams of deputies. See engine/smpi/deputies.hpp."""

from collections import defaultdict

import numpy as np

from ...store.columns import NONE, Columns
from ..timeline import Array

_NEVER = np.iinfo(np.int64).max


def form_teams(parts: Columns, lane_starts: Array, collectives: Columns, is_delegated: Array) -> Array:
    """Each collective's team. A team serves one list of threads, and only one collective at a time."""
    lane = np.searchsorted(lane_starts, parts["span"], side="right")
    done_span = np.where(parts["done_span"] == NONE, _NEVER, parts["done_span"])
    team_of = np.full(len(is_delegated), NONE, np.int32)
    teams_by_lanes: dict[bytes, list[int]] = defaultdict(list)
    busy_until: list[Array] = []
    first_part, delegated = collectives["first_part"], np.flatnonzero(is_delegated)
    for index in delegated[np.argsort(parts["span"][first_part[delegated]], kind="stable")]:
        members = slice(first_part[index], first_part[index] + collectives["size"][index])
        teams = teams_by_lanes[lane[members].tobytes()]
        team = next(
            (each for each in teams if (busy_until[each] < parts["span"][members]).all()), len(busy_until)
        )
        if team == len(busy_until):
            teams.append(team)
            busy_until.append(done_span[members])
        busy_until[team] = done_span[members]
        team_of[index] = team
    return team_of
