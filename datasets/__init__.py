"""Workloads and small reference traces."""

from .demo import DEMO_RANKS, build_demo

__all__ = ["DEMO_RANKS", "build_demo"]
