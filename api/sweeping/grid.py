"""The product of a study's axes over its stored runs. Points are made as they are asked for."""

import re
from collections.abc import Iterator
from itertools import product

from ...convert import find_anchor
from ...replay import check_replayable
from ...store.catalog import Store
from ...store.errors import TracewindError
from ...store.phases import check_rules
from ...store.run import Run
from ..predicting import source_of
from ..recording import convert
from ..reporter import Reporter
from .fingerprints import conversion_digest
from .point import Point
from .study import Choice, Study, refuse_repeats

_DISK_KEYS = ("disk_bandwidth", "disk_nodes")


class Grid:
    """Making one converts the traces that the store lacks."""

    def __init__(self, study: Study, store: Store, reporter: Reporter) -> None:
        self.study = study
        axis = study.sources
        self._sources: dict[str, Run] = {}
        for choice in axis.choices:
            with choice.entry.blamed():
                is_trace = axis.key == "trace"
                run = _converted(choice, store, reporter) if is_trace else store.open(choice.text)
                self._sources[choice.text] = source = source_of(store, run)
                _check_source(source, study)
        refuse_repeats(axis.choices, [self._sources[choice.text].name for choice in axis.choices])
        with study.phases_entry.blamed():
            check_rules(study.phases, (source.table("paths") for source in self._sources.values()))

    def __iter__(self) -> Iterator[Point]:
        """The last axis changes fastest."""
        study = self.study
        keys = [axis.key for axis in study.axes]
        has_disk = any(
            each.text == "disk" for axis in study.axes if axis.key == "checkpoint" for each in axis.choices
        )
        for choices in product(*(axis.choices for axis in study.axes)):
            chosen = dict(zip(keys, choices, strict=True))
            labels = {axis.key: chosen[axis.key].label for axis in study.swept}
            source, platform = self._sources[chosen.pop(study.sources.key).text], chosen.pop("platform").file
            assert platform
            placement = chosen["placement"].file if "placement" in chosen else None
            settings = {key: choice.text for key, choice in chosen.items()}
            if has_disk and settings["checkpoint"] == "buddy":  # which refuses what the disk's points need
                settings = {key: text for key, text in settings.items() if key not in _DISK_KEYS}
            yield Point(study.name, labels, source, platform, settings, placement, study.phases).named()


def _check_source(source: Run, study: Study) -> None:
    try:
        check_replayable(source, allow_incomplete=study.allow_incomplete)
    except TracewindError as error:
        raise TracewindError(str(error).replace("--allow-incomplete", "allow_incomplete = true")) from error


def _converted(trace: Choice, store: Store, reporter: Reporter) -> Run:
    anchor = find_anchor(trace.entry.path())
    content = conversion_digest(anchor)
    stem = anchor.parent.resolve().name if anchor.stem == "traces" else anchor.stem
    name = "-".join([*re.findall(r"\w+", stem[:40]), content])
    if name in store:
        return store.open(name)
    try:
        run = convert(anchor, name=name, store=store, reporter=reporter)
    except TracewindError:
        if name in store:  # another sweep was quicker
            return store.open(name)
        raise
    if conversion_digest(anchor) != content:
        store.remove(name)
        raise TracewindError(f"{anchor} changed while it was read. Sweep again once it is whole.")
    return run
