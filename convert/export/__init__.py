"""Writes a run out for other tools. Each function returns the path to open."""

from .arrow import ARROW_VIEWS, export_arrow
from .otf2 import export_otf2
from .perfetto import export_perfetto

__all__ = ["ARROW_VIEWS", "export_arrow", "export_otf2", "export_perfetto"]
