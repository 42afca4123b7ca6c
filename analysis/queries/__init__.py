"""Users' own SQL: checked, run on as few runs as it needs, and explained when it fails or misleads."""

from .console import Console, open_console, run_query

__all__ = ["Console", "open_console", "run_query"]
