"""Where a checkpoint is kept, and the bursts of flows that take it there and back."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from ...platforms import Platform
from ...store.columns import NONE
from ...store.errors import TracewindError
from ..stock_routes import find_route

SAVING = 0  # the burst that takes a checkpoint


class Shipment(NamedTuple):
    """A flow between two nodes. `sender` and `receiver` are the ranks that the run shows for it."""

    burst: int
    sender: int
    receiver: int
    from_node: int
    to_node: int
    bytes: int


class Storage(Protocol):
    shipments: list[Shipment]  # sorted by burst
    least_ns: int  # that a burst takes, however fast the network is

    def restoring(self, failed_node: int) -> int:
        """The burst that brings the state back."""

    def loses_state(self, failed_nodes: set[int]) -> bool: ...


class Nowhere:
    def __init__(self) -> None:
        self.shipments: list[Shipment] = []
        self.least_ns = 0

    def restoring(self, failed_node: int) -> int:
        return NONE

    def loses_state(self, failed_nodes: set[int]) -> bool:
        return True


class Buddies:
    """Each rank keeps a copy, and sends another to the rank in its place on the job's next node."""

    def __init__(self, nodes: Sequence[int], state_bytes: Sequence[int]) -> None:
        ranks_on = defaultdict(list)
        for rank, node in enumerate(nodes):
            ranks_on[node].append(rank)
        ring = list(ranks_on)
        if len(ring) < 2:
            remedy = "Lower ranks_per_node, or use" if len(nodes) > 1 else "Replay more than one rank, or use"
            raise TracewindError(
                f"checkpoint=buddy keeps a copy on another node, and this job has only one. {remedy} checkpoint=disk."
            )
        self.least_ns = 0
        self._buddy_of = dict(zip(ring, [*ring[1:], ring[0]], strict=True))
        self._burst_of = {node: burst for burst, node in enumerate(ring, start=SAVING + 1)}
        self.shipments = []
        for node, buddy_node in self._buddy_of.items():
            buddies = ranks_on[buddy_node]
            for place, rank in enumerate(ranks_on[node]):
                buddy, size_bytes = buddies[place % len(buddies)], state_bytes[rank]
                # A failed node gets back both its own state and the copies that it kept.
                self.shipments += [
                    Shipment(SAVING, rank, buddy, node, buddy_node, size_bytes),
                    Shipment(self._burst_of[node], buddy, rank, buddy_node, node, size_bytes),
                    Shipment(self._burst_of[buddy_node], rank, buddy, node, buddy_node, size_bytes),
                ]
        self.shipments.sort()

    def restoring(self, failed_node: int) -> int:
        return self._burst_of[failed_node]

    def loses_state(self, failed_nodes: set[int]) -> bool:
        return any(self._buddy_of[node] in failed_nodes for node in failed_nodes)


class Disk:
    """One file system, which the ranks reach through its gateways, taking these in turn."""

    def __init__(
        self, nodes: Sequence[int], state_bytes: Sequence[int], gateways: Sequence[int], bytes_per_s: float
    ) -> None:
        self.gateways = gateways
        self.least_ns = round(min(sum(state_bytes) / bytes_per_s * 1e9, 2**63))
        writes = [
            Shipment(SAVING, rank, rank, node, gateways[rank % len(gateways)], state_bytes[rank])
            for rank, node in enumerate(nodes if gateways else ())
        ]
        reads = [
            each._replace(burst=SAVING + 1, from_node=each.to_node, to_node=each.from_node) for each in writes
        ]
        self.shipments = writes + reads

    def restoring(self, failed_node: int) -> int:
        return SAVING + 1

    def loses_state(self, failed_nodes: set[int]) -> bool:
        return False


def enough_gateways(platform: Platform, nodes: Sequence[int], disk_bytes_per_s: float) -> list[int]:
    """As many as could carry the disk's rate, evenly spread over the machine from its last node down."""
    pool = platform.compute_pools[-1]
    other_end = next((node for node in (*nodes, pool[0]) if node != pool[-1]), pool[-1])
    route = find_route(platform, other_end, pool[-1])
    bytes_per_s = min((link.link_class.bytes_per_s for link in route), default=math.inf)
    count = max(math.ceil(min(disk_bytes_per_s / bytes_per_s, len(pool), len(nodes))), 1)
    stride = (len(pool) // count - 1) | 1  # an even one would line them all up in one column of a torus
    return sorted(pool[-1 - gateway * stride] for gateway in range(count))
