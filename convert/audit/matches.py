"""Messages and collectives whose parts do not fit together, or whose sizes had to be inferred."""

from collections.abc import Iterator

from ...store.problems import Problem
from ...store.session import Session, count_rows, fetch
from ...store.units import counted
from ..reading import Summary
from .archive import RECORD_AGAIN


def audit_matches(session: Session, summary: Summary) -> Iterator[Problem]:
    active = count_rows(
        session, "SELECT DISTINCT rank FROM stretches JOIN locations USING (location) WHERE thread = 0"
    )
    yield Problem(
        "silent_rank",
        "error",
        summary.ranks - active,
        f"Only {active:,} of the {counted(summary.ranks, 'rank')} recorded anything. A window must be open on every "
        "rank, and hold calls of each.",
    )
    yield from _unmatched_messages(session, summary)
    yield Problem(
        "paired_by_order",
        "warning",
        count_rows(session, "FROM unrecorded_receives"),
        "Score-P records nothing of MPI_Mrecv and MPI_Imrecv. They are paired, in order, with the sends that "
        "have no receive, and taken to block. The built-in recorder keeps the true pairs.",
    )
    yield Problem(
        "unmatched_collective",
        "error",
        count_rows(
            session,
            """SELECT instance FROM instances GROUP BY instance
               HAVING count(*) != max(comm_size) OR min(op) != max(op) OR min(root) != max(root)""",
        ),
        f"Some collectives lack a member, or their members disagree on what they are. {RECORD_AGAIN}",
    )
    if summary.is_ours:
        yield Problem(
            "untied_probe",
            "warning",
            count_rows(session, "FROM findings ANTI JOIN tied_findings USING (span)"),
            "Some probes found a message that was never received. A replay does not wait in them.",
        )
    elif summary.calls_of("MPI_Probe"):
        yield Problem(
            "untied_probe",
            "warning",
            count_rows(session, "FROM blocking_probes WHERE span NOT IN (SELECT span FROM probes)"),
            "It is not known which message some calls of MPI_Probe found. A replay waits for it only in the receive.",
        )
    yield from _inferred_sizes(session)


def _unmatched_messages(session: Session, summary: Summary) -> Iterator[Problem]:
    sql = """SELECT message IS NULL AS is_receive, count(*) AS count, min([sender, receiver]) AS example
             FROM mismatches WHERE message IS NULL OR recv_span IS NULL GROUP BY ALL ORDER BY ALL"""
    for row in fetch(session, sql).to_pylist():
        half, other = ("receive", "send") if row["is_receive"] else ("send", "receive")
        sender, receiver = row["example"]
        found = (
            f"The trace has no {other} for {counted(row['count'], half)}, "
            f"such as one from rank {sender} to rank {receiver}."
        )
        # Our recorder misses no receive. Programs do leave messages unreceived: OpenCoarrays' does as it ends.
        if summary.is_ours and half == "send":
            yield Problem(
                "unreceived_send", "info", row["count"], f"{found} They hold up no one in a replay."
            )
        else:
            yield Problem(f"unmatched_{half}", "error", row["count"], f"{found} {RECORD_AGAIN}")


def _inferred_sizes(session: Session) -> Iterator[Problem]:
    def instances_where(condition: str) -> int:
        return count_rows(session, f"SELECT DISTINCT instance FROM instances WHERE bytes < 0 AND {condition}")

    yield Problem(
        "unknown_neighbours",
        "error",
        instances_where("op LIKE 'neighbor%'"),
        f"Score-P does not record whom a neighbourhood collective reaches. {RECORD_AGAIN}",
    )
    yield Problem(
        "ambiguous_size",
        "info",
        instances_where(
            """op IN ('allreduce', 'allgather', 'alltoall', 'reduce_scatter_block') AND side IS NULL
               AND sent_total > 0 AND is_plausible(sent_total, comm_size)
               AND is_plausible(sent_total, comm_size - 1)"""
        ),
        "Score-P does not say whether a collective was in place. Where both readings fit, it is taken not to "
        "be; if it was, its blocks on P ranks are P/(P-1) times as large.",
    )
    yield Problem(
        "estimated_sizes",
        "warning",
        instances_where("op IN ('alltoallv', 'alltoallw')"),
        "Score-P keeps only each rank's totals for MPI_Alltoallv and MPI_Alltoallw, so the sizes between "
        "pairs are estimated to fit them. The built-in recorder keeps the true ones.",
    )
