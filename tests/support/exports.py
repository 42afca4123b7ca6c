"""Compares a run with what its OTF2 export converts back to."""

import subprocess

import duckdb

from tracewind import api

# All that a run says of its program. Paths and instances are numbered anew by each conversion.
_PROGRAM = {
    "locations": "FROM locations",
    "spans": "SELECT s.* EXCLUDE (path), name, kind, caller, phase, activity FROM spans s JOIN paths USING (path)",
    "messages": "SELECT * EXCLUDE (message, path) FROM messages",
    "collectives": """SELECT * EXCLUDE (instance, path), min(span) OVER (PARTITION BY instance) AS first_span
                      FROM collectives""",
    "peer_bytes": "FROM peer_bytes",
    "rma": "SELECT * EXCLUDE (path) FROM rma",
    "metrics": "SELECT * EXCLUDE (counter) FROM metrics JOIN counters USING (counter)",
}


def export_and_convert(lab, run):
    """Fails if otf2-print has any complaint about the export."""
    anchor = api.export(run.name, "otf2", lab.directory / f"{run.name}-otf2", store=lab.store).path
    printed = subprocess.run(["otf2-print", "-Werror", "--silent", anchor], capture_output=True, text=True)
    assert (printed.returncode, printed.stderr) == (0, "")
    return lab.convert(anchor)


def program_of(run):
    with duckdb.connect() as session:
        for table in (*_PROGRAM, "paths", "counters"):
            session.register(table, run.table(table))
        return {table: session.sql(f"{sql} ORDER BY ALL").to_arrow_table() for table, sql in _PROGRAM.items()}
