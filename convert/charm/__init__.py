"""What a Charm++ archive holds beyond its spans. docs/charm.md describes both the archive and the tables."""

from .paths import with_charm_activities
from .tables import write_charm_tables

__all__ = ["with_charm_activities", "write_charm_tables"]
