"""The product of a study's axes over its stored runs. Points are made as they are asked for."""

from collections.abc import Iterator
from itertools import product

from ...store.catalog import Store
from ...store.phases import check_rules
from ..reporter import Reporter
from .point import Point
from .sources import stored_sources
from .study import Study

_DISK_KEYS = ("disk_bandwidth", "disk_nodes")


class Grid:
    """Making one converts the traces, or synthesises the skeletons, that the store lacks."""

    def __init__(self, study: Study, store: Store, reporter: Reporter) -> None:
        self.study = study
        self._sources = stored_sources(study, store, reporter)
        with study.phases_entry.blamed():
            check_rules(study.phases, (source.table("paths") for source in self._sources.values()))

    def __iter__(self) -> Iterator[Point]:
        """The last axis changes fastest."""
        study = self.study
        keys, program_keys = ([axis.key for axis in axes] for axes in (study.axes, study.program_axes))
        has_disk = any(
            each.text == "disk" for axis in study.axes if axis.key == "checkpoint" for each in axis.choices
        )
        for choices in product(*(axis.choices for axis in study.axes)):
            chosen = dict(zip(keys, choices, strict=True))
            labels = {axis.key: chosen[axis.key].label for axis in study.swept}
            source = self._sources[tuple(chosen.pop(key).label for key in program_keys)]
            platform = chosen.pop("platform").file
            assert platform
            placement = chosen["placement"].file if "placement" in chosen else None
            settings = {key: choice.text for key, choice in chosen.items()}
            if has_disk and settings["checkpoint"] == "buddy":  # which refuses what the disk's points need
                settings = {key: text for key, text in settings.items() if key not in _DISK_KEYS}
            yield Point(study.name, labels, source, platform, settings, placement, study.phases).named()
