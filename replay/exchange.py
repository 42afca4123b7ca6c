"""How tables pass between Tracewind and the engine's process: as Arrow files in a folder."""

from pathlib import Path

import pyarrow as pa

from ..store.columns import Columns, to_columns

PLAN, RESULTS, SETTINGS, REFUSAL = "plan", "results", "settings.pickle", "refusal.txt"
PLATFORM, LOG = "platform.xml", "stderr"


def write_tables(directory: Path, tables: dict[str, Columns]) -> None:
    directory.mkdir()
    for name, columns in tables.items():
        table = pa.table(columns)
        with pa.OSFile(str(directory / name), "wb") as file, pa.ipc.new_file(file, table.schema) as writer:
            writer.write(table)


def read_tables(directory: Path) -> dict[str, Columns]:
    return {
        path.name: to_columns(pa.ipc.open_file(pa.memory_map(str(path))).read_all())
        for path in directory.iterdir()
    }
