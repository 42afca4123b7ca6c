"""What a file that loads may still mislead its reader about."""

from collections.abc import Iterator
from itertools import pairwise

from ..store.problems import Problem
from .messaging import ENVELOPE_BYTES, BySize, Messaging
from .xml_tree import Element

WARNING_PROPERTY = "tracewind/warning"


def caveats_of(root: Element, messaging: Messaging) -> Iterator[Problem]:
    yield from _factors(messaging)
    for element in root.walk():
        if element.tag == "cluster":
            yield from _idle_attributes(element)
        elif element.tag == "prop" and element.attributes.get("id") == WARNING_PROPERTY:
            text = " ".join(element.attributes.get("value", "").split())
            yield Problem("platform_warning", "warning", 1, f"{element.place}: {text}")


def _factors(messaging: Messaging) -> Iterator[Problem]:
    spans = {"latency": _span(messaging.latency_factor), "bandwidth": _span(messaging.bandwidth_factor)}
    if scaled := [f"{name} by {span}" for name, span in spans.items() if span != "1"]:
        message = (
            f"The platform's <config> multiplies the links' {' and '.join(scaled)}. That holds for a scenario's "
            "figures too, but not for extra_latency."
        )
        yield Problem("link_factors", "info", 1, message)


def _span(factors: BySize) -> str:
    reached = [piece.base for piece, after in pairwise(factors) if after.above_bytes >= ENVELOPE_BYTES]
    least, most = (f"{pick([*reached, factors[-1].base]):.3g}" for pick in (min, max))
    return least if least == most else f"{least} to {most} (by message size)"


def _idle_attributes(cluster: Element) -> Iterator[Problem]:
    given = {name: text.strip() for name, text in cluster.attributes.items() if text.strip()}
    is_flat = given.get("topology", "FLAT").upper() == "FLAT"
    if is_flat and "topo_parameters" in given:
        message = 'topo_parameters is not applied, since the cluster is flat. Add topology="...".'
    elif not is_flat and "bb_bw" in given:
        message = (
            "bb_bw is not applied, since a cluster with a topology has no backbone. Remove one of the two."
        )
    else:
        return
    yield Problem("unapplied_attribute", "warning", 1, f"{cluster.place}: as in SimGrid, {message}")
