"""A <cluster>'s attributes and its `tracewind/` properties. Each fault is given with its file and line."""

from collections.abc import Callable, Collection
from typing import TypeVar

from ..store.errors import TracewindError, suggest
from ..store.units import BYTES_PER_SECOND, SECONDS
from .config import GENERAL_PROPERTIES
from .xml_tree import Element

PREFIX = "tracewind/"
FORMAT = 1

_Value = TypeVar("_Value")
_ATTRIBUTES = {
    *("id", "prefix", "suffix", "radical", "speed", "core", "router_id", "topology", "topo_parameters"),
    *("bw", "lat", "sharing_policy", "bb_bw", "bb_lat", "bb_sharing_policy"),
    *("limiter_link", "loopback_bw", "loopback_lat"),
}


class ClusterElement:
    """A property is known once a reader has asked for it, so each shape has its own."""

    def __init__(self, element: Element) -> None:
        self._element = element
        self._properties = _own_properties(element)
        self._known = list(GENERAL_PROPERTIES)  # these are read elsewhere
        self.own("format", _check_format, None)
        for name in element.attributes:
            if name not in _ATTRIBUTES:
                raise self.fault(
                    f"<cluster> has no attribute '{name}'.{suggest(name, _ATTRIBUTES) or ' Remove it.'}"
                )

    def fault(self, message: str) -> TracewindError:
        return TracewindError(f"{self._element.place}: {message}")

    def required(self, name: str) -> str:
        with self._element.blamed():
            return self._element.required(name)

    def parsed(self, name: str, parse: Callable[[str], _Value]) -> _Value:
        return _parse(self._element, name, self.required(name), parse)

    def optional(self, name: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
        return self.parsed(name, parse) if self._element.attributes.get(name) else default

    def own(self, name: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
        """The value of the property tracewind/NAME."""
        self._known.append(PREFIX + name)
        prop = self._properties.get(PREFIX + name)
        return _parse(prop, PREFIX + name, prop.attributes["value"].strip(), parse) if prop else default

    def refuse_unknown_properties(self, owner: str) -> None:
        for key, prop in self._properties.items():
            if key not in self._known:
                names = ", ".join(sorted(known.removeprefix(PREFIX) for known in self._known))
                # The prefix alone would make any two keys look alike.
                hint = suggest(
                    key[len(PREFIX) :].lower(), (known.removeprefix(PREFIX) for known in self._known)
                )
                raise TracewindError(
                    f"{prop.place}: the property {key} is unknown on this {owner}.{hint} "
                    f"After {PREFIX} it takes {names}."
                )


def _own_properties(cluster: Element) -> dict[str, Element]:
    properties: dict[str, Element] = {}
    for prop in cluster.children:
        with prop.blamed():
            key, _ = prop.required("id").strip(), prop.required("value")
            if key in properties:
                raise TracewindError(f"the property {key} is given twice. Keep one.")
        if key.lower().startswith(PREFIX.rstrip("/")):
            properties[key] = prop
    return properties


def _parse(element: Element, name: str, text: str, parse: Callable[[str], _Value]) -> _Value:
    try:
        return parse(text)
    except TracewindError as error:
        raise TracewindError(f"{element.place}: in {name}, {error}") from error


def _check_format(text: str) -> None:
    if count(text) > FORMAT:
        raise TracewindError(
            f"format {text} is newer than this Tracewind, which reads format {FORMAT}. Upgrade Tracewind."
        )


def count(text: str) -> int:
    digits = text.strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 10 and 0 < int(digits) < 2**31):
        raise TracewindError(f"'{text}' is not a count. Write a whole number from 1.")
    return int(digits)


def bandwidth(text: str) -> float:
    bytes_per_s = BYTES_PER_SECOND.parse(text, unit_optional=True)
    if bytes_per_s == 0:
        raise TracewindError("the bandwidth is zero, so nothing could be sent. Write one like 25GBps.")
    return bytes_per_s


def latency(text: str) -> float:
    return SECONDS.parse(text, unit_optional=True)


def one_of(*choices: str) -> Callable[[str], str]:
    return lambda text: _choice(text.strip(), choices)


def _choice(text: str, choices: Collection[str]) -> str:
    by_lower_case = {choice.lower(): choice for choice in choices}
    if text.lower() not in by_lower_case:
        hint = suggest(text, choices) or suggest(text.upper(), choices)
        raise TracewindError(f"'{text}' is unknown.{hint} Use {', '.join(choices)}.")
    return by_lower_case[text.lower()]
