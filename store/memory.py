"""Hands freed memory back to the system, which neither Arrow's allocator nor the C library's is quick to do."""

import ctypes

import pyarrow as pa


def release_unused_memory() -> None:
    pa.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # only glibc has it
        trim(0)
