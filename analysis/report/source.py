"""One run, as the report's queries see it."""

from dataclasses import dataclass

import pyarrow as pa

from ...store.run import Run
from ...store.session import Session, fetch, sql_text, stream
from .packing import Json


@dataclass(frozen=True)
class Source:
    """In a query, `{run}` stands for the condition that picks the run."""

    session: Session
    run: Run

    def table(self, sql: str, parameters: object = None) -> pa.Table:
        return fetch(self.session, self._for_run(sql), parameters)

    def rows(self, sql: str, parameters: object = None) -> list[Json]:
        return list(self.table(sql, parameters).to_pylist())

    def batches(self, sql: str) -> pa.RecordBatchReader:
        return stream(self.session, self._for_run(sql))

    def _for_run(self, sql: str) -> str:
        return sql.replace("{run}", f"run = {sql_text(self.run.name)}")
