"""Rewrites SimGrid's older dialects, in memory, as version 4.1."""

import re

from ...store.errors import TracewindError
from ...store.problems import Problem
from ..xml_tree import Element

_OLDEST_VERSION, _CURRENT_VERSION = 3, 4.1
_TAGS = {"AS": "zone", "ASroute": "zoneRoute", "bypassASroute": "bypassZoneRoute", "process": "actor"}
_ATTRIBUTES = {"power": "speed", "availability_file": "speed_file"}


def upgrade(root: Element) -> tuple[Problem, ...]:
    with root.blamed():
        version = _version(root)
    changes = dict.fromkeys(change for element in root.walk() for change in _upgrade_element(element))
    if version >= _CURRENT_VERSION and not changes:
        return ()
    message = (
        f"The platform is in an older dialect, and is read as version {_CURRENT_VERSION}"
        f"{': ' if changes else ''}{', '.join(changes)}. The file is unchanged."
    )
    return (Problem("upgraded_platform", "info", 1, message),)


def _version(root: Element) -> float:
    if root.tag != "platform":
        raise TracewindError(
            f"the root is <{root.tag}>, not SimGrid's <platform>. Give a platform file, "
            "or write one with `tracewind platform new`."
        )
    text = root.attributes.get("version", str(_CURRENT_VERSION)).strip()
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        raise TracewindError(f'version="{text}" is not a version. Write version="{_CURRENT_VERSION}".')
    if float(text) < _OLDEST_VERSION:
        raise TracewindError(
            f"version {text} of SimGrid's format is too old to read. Convert it with simgrid_update_xml."
        )
    return float(text)


def _upgrade_element(element: Element) -> list[str]:
    changes = []
    if element.tag in _TAGS:
        changes.append(f"<{element.tag}> as <{_TAGS[element.tag]}>")
        element.tag = _TAGS[element.tag]
    for old, new in _ATTRIBUTES.items():
        if old in element.attributes and new not in element.attributes:
            changes.append(f"{old} as {new}")
            element.attributes[new] = element.attributes.pop(old)
    if element.attributes.get("sharing_policy") == "FULLDUPLEX":
        changes.append("FULLDUPLEX as SPLITDUPLEX")
        element.attributes["sharing_policy"] = "SPLITDUPLEX"
    return changes
