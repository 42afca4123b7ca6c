"""How tables pass between Tracewind and the engine's process: as Arrow files in a folder."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import pyarrow as pa

if TYPE_CHECKING:  # the engine's process starts sooner without the store
    from ..store.columns import Columns

PLAN, RESULTS, SETTINGS, REFUSAL = "plan", "results", "settings.pickle", "refusal.txt"
PLATFORM, LOG = "platform.xml", "stderr"


def write_tables(directory: Path, tables: dict[str, "Columns"]) -> None:
    directory.mkdir()
    for name, columns in tables.items():
        table = pa.table(columns)
        with pa.OSFile(str(directory / name), "wb") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write(table)


def read_tables(directory: Path) -> dict[str, "Columns"]:
    tables = {
        path.name: pa.ipc.open_file(pa.memory_map(str(path))).read_all() for path in directory.iterdir()
    }
    return {
        name: {column: table[column].to_numpy() for column in table.column_names}
        for name, table in tables.items()
    }


def refuse(directory: Path, reason: str) -> NoReturn:
    """Ends the engine's process."""
    (directory / REFUSAL).write_text(reason, encoding="utf-8", errors="replace")
    os._exit(0)
