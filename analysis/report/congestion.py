"""A replay's links: their map, the hot ones with what loads them, and the slowdown of its flows."""

import numpy as np

from .layouts import Machine, lay_out
from .packing import Json, pack
from .source import Source

HOT_LINKS = 6
USERS_OF_A_LINK = 3
_LEAST_USER_SHARE = 0.05
_TIMES = ("saturated_ns", "delay_ns", "cost_ns")
_PLACES = 20_000  # steps across a map, to which points are rounded
_MILLIONTHS = 1_000_000

_LIMITED = "FROM hot_links WHERE {run} AND class != 'loopback' AND utilization IS NOT NULL"
# With a LIMIT this large, DuckDB would sort all of ten million links.
_LINKS = f"""
    SELECT unnest(min_by(links, (-cost_ns, -delay_ns, -utilization, link), $most), recursive := true) FROM (
      SELECT
        link, class, source, target, bytes, flows, utilization, saturated_ns, delay_ns, congestion_ns, waiting_ns,
        congestion_ns + waiting_ns AS cost_ns
      {_LIMITED}) links"""
_USERS = """
    SELECT link, phase, call_site, sum(bytes)::BIGINT AS bytes
    FROM link_users WHERE {run} AND list_contains($links, link) GROUP BY ALL
    ORDER BY bytes DESC, phase, call_site"""
_CLASSES = """
    SELECT class, links, bytes, mean_utilization, max_utilization, saturated_ns, delay_ns FROM link_classes
    WHERE {run} AND class != 'loopback' AND max_utilization IS NOT NULL ORDER BY class"""
_SLOWDOWNS = """
    SELECT slowdown::DOUBLE AS slowdown, flows::BIGINT AS flows, bytes::BIGINT AS bytes FROM slowdowns
    WHERE {run} AND isfinite(slowdown) ORDER BY slowdown"""


def congestion(source: Source, machine: Machine | None, most_links: int) -> Json | None:
    links = source.rows(_LINKS, {"most": most_links})
    if not links:
        return None
    hot = [link for link in links[:HOT_LINKS] if link["delay_ns"]] or links[:HOT_LINKS]
    users = source.rows(_USERS, {"links": [link["link"] for link in hot]})
    return {
        "links": source.rows(f"SELECT count(*) AS links {_LIMITED}")[0]["links"],
        "map": _map(links, machine),
        "hot": [link | _users_of(link, users) for link in hot],
        "classes": source.rows(_CLASSES),
    }


def slowdowns(source: Source) -> list[Json]:
    return source.rows(_SLOWDOWNS)


def _users_of(link: Json, users: list[Json]) -> Json:
    own = [user for user in users if user["link"] == link["link"]]
    large = [user for user in own[:USERS_OF_A_LINK] if user["bytes"] >= _LEAST_USER_SHARE * link["bytes"]]
    named = large or own[:1]
    return {"users": named, "other_users": len(own) - len(named)}


def _map(links: list[Json], machine: Machine | None) -> Json:
    """Its links keep their order, the hottest first."""
    layout = lay_out(links, machine)
    points = [point for stroke in layout.strokes for point in stroke] + list(layout.dots)
    points += [place for place, _ in layout.labels]
    corner = complex(min(point.real for point in points), min(point.imag for point in points))
    size = complex(max(point.real for point in points), max(point.imag for point in points)) - corner
    scale = _PLACES / (max(size.real, size.imag) or 1)

    def placed(points: object) -> list[int]:
        """x and y in turn."""
        moved = (np.array(points, complex).ravel() - corner) * scale
        return list(np.rint(moved.view(float)).astype(int).tolist())

    classes = sorted({link["class"] for link in links})
    return {
        "kind": layout.kind,
        "caption": layout.caption,
        "width": round(size.real * scale),
        "height": round(size.imag * scale),
        "spacing": layout.spacing * scale,
        "strokes": pack(np.array(placed(layout.strokes))),
        "dots": pack(np.array(placed(layout.dots), int)),
        "labels": [{"at": placed([place]), "text": text} for place, text in layout.labels],
        "names": [link["link"] for link in links],
        "classes": classes,
        "class": pack([classes.index(link["class"]) for link in links]),
        "bytes": pack([int(link["bytes"]) for link in links]),
        "utilization_ppm": pack([round(link["utilization"] * _MILLIONTHS) for link in links]),
        **{time: _if_known([link[time] for link in links]) for time in _TIMES},
    }


def _if_known(times_ns: list[int]) -> Json | None:
    """SimGrid's solver does not tell which link held a flow back, nor a summary which calls that blocked."""
    return None if None in times_ns else pack(times_ns)
