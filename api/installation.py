"""What this machine has of the things that Tracewind needs."""

import duckdb
import pyarrow as pa

from ..capture import diagnose as diagnose_capture
from ..convert import diagnose as diagnose_reader
from ..replay import diagnose as diagnose_engine
from ..store.findings import Finding


def doctor() -> list[Finding]:
    versions = f"DuckDB {duckdb.__version__}, Arrow {pa.__version__}"
    return [
        *diagnose_capture(),
        diagnose_reader(),
        diagnose_engine(),
        Finding("SQL engine", "query", present=True, detail=versions),
    ]
