"""A replay's `links` and `locations`, which name the machine's parts. There can be millions of each."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from ..platforms import Network, Placement, Platform
from ..store.columns import Columns, selected
from ..store.writer import ROWS_PER_GROUP


def link_batches(network: Network, found: dict[str, Columns], solver: str) -> Iterator[pa.Table]:
    loads = found["link_loads"]
    # The others were only considered, or carried acknowledgements that held nothing back.
    is_used = (loads["flows"] > 0) | (loads["delay_ns"] > 0)
    is_used[found["flow_delays"]["link_id"]] = True
    used = np.flatnonzero(is_used)
    for first in range(0, len(used), ROWS_PER_GROUP):
        ids = used[first : first + ROWS_PER_GROUP]
        names = network.tabulate_links(selected(found["links"], ids))
        rows = {"link_id": ids, **dict(zip(names.column_names, names.columns, strict=True))}
        rows |= selected(loads, ids)
        if solver == "simgrid":  # which does not tell its rates
            rows |= dict.fromkeys(("saturated_ns", "delay_ns"), pa.nulls(len(ids)))
        yield pa.table(rows)


def placed_locations(locations: pa.Table, platform: Platform, placement: Placement) -> pa.Table:
    nodes = platform.hosts.names_of_all(placement.nodes).take(locations["rank"])
    return locations.drop_columns("node").append_column("node", nodes)
