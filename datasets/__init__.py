"""Workloads and small reference traces."""
