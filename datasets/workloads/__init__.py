"""Named programs with parameters, each as a real code that checks its answer and as a skeleton."""

from .parameters import Parameter
from .registry import WORKLOADS, find_workload
from .workload import Form, Job, Workload

__all__ = ["WORKLOADS", "Form", "Job", "Parameter", "Workload", "find_workload"]
