"""Which views a summary and a skeleton fill. Any other holds nothing of them."""

from ..store.run import Run

_OF_ANY_RUN = {"runs", "paths", "problems"}
_OF_REPLAY_TOTALS = {"settings", "links", "hot_links", "link_classes", "flow_totals", "slowdowns"}
_OF_A_SUMMARY = _OF_ANY_RUN | _OF_REPLAY_TOTALS | {"locations", "breakdown", "cores"}

# A recording has nothing in these either.
OF_REPLAYS = _OF_REPLAY_TOTALS | {
    "flows",
    "flow_links",
    "flow_delays",
    "stalls",
    "link_load",
    "link_users",
    "pauses",
}


def is_left_out(run: Run, view: str) -> bool:
    if run.manifest.kind == "synthetic":
        return view not in _OF_ANY_RUN
    return run.manifest.is_summary and view not in _OF_A_SUMMARY
