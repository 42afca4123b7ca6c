"""A platform: the nodes of a machine, its network, and how its MPI uses that."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..store.columns import Columns
from ..store.errors import TracewindError
from ..store.problems import Problem
from .links import Link, LinkChange
from .messaging import Messaging

Numbers = NDArray[np.int64]


class Hosts(Protocol):
    """A machine's nodes, which count from 0."""

    def __len__(self) -> int: ...
    def name_of(self, node: int) -> str: ...
    def node_named(self, name: str) -> int | None: ...
    def cores_of(self, node: int) -> int: ...

    def names_of_all(self, nodes: Numbers) -> pa.Array: ...
    def cores_of_all(self, nodes: Numbers) -> Numbers: ...
    def flops_of_all(self, nodes: Numbers) -> NDArray[np.float64]: ...


class Network(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def loopback_is_assumed(self) -> bool: ...

    @property
    def is_random(self) -> bool:
        """Whether its routes depend on the seed."""

    @property
    def is_adaptive(self) -> bool:
        """Whether its routes depend on the flows in flight."""

    def adjusted(self, change: LinkChange) -> "Network":
        """The same with every link changed, but for those inside a node."""

    def routed(self, routing: str | None, seed: int) -> "Network":
        """None keeps the platform's routing. One that this network does not have is refused."""

    def describe_fabric(self) -> dict[str, Any]:
        """What native code builds its Fabric from."""

    def route(self, source: int, target: int) -> list[Link]:
        """The links that a message crosses on an idle network."""

    def name_links(self, native_links: Columns) -> list[Link]: ...

    def tabulate_links(self, native_links: Columns) -> pa.Table:
        """The same for millions: `link`, `source`, `target`, `class`, `bandwidth` and `latency_ns`."""

    def facts(self) -> dict[str, Any]:
        """What `platform show` says of it."""


@dataclass(frozen=True)
class Platform:
    name: str
    xml: bytes
    hosts: Hosts
    network: Network
    messaging: Messaging = field(default_factory=Messaging)
    compute_scale: float = 1
    problems: tuple[Problem, ...] = ()
    pools: tuple[range, ...] = ()  # of like nodes, where ranks go by default; all nodes if there are none

    @property
    def nodes(self) -> int:
        return len(self.hosts)

    @property
    def compute_pools(self) -> tuple[range, ...]:
        return self.pools or (range(self.nodes),)

    def route(self, source: int, target: int) -> list[Link]:
        for node in (source, target):
            if not 0 <= node < self.nodes:
                raise TracewindError(f"{self.name} has no node {node}. Choose from 0 to {self.nodes - 1}.")
        return self.network.route(source, target)
