"""The back end for Charm++ programs that are written with charm4py. docs/charm.md describes it."""

from .backend import assemble_charm_remains, holds_charm_remains, record_charm
from .launch import find_charm4py, is_charm_program, plan_charm_launch

__all__ = [
    "assemble_charm_remains",
    "find_charm4py",
    "holds_charm_remains",
    "is_charm_program",
    "plan_charm_launch",
    "record_charm",
]
