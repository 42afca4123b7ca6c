"""What a Charm++ recording could not see, and the notes that do not fit together."""

from collections.abc import Iterator

from ...store.problems import Problem, Severity
from ...store.session import Session, count_rows
from ..reading import Summary

_DOUBTS: dict[str, tuple[Severity, str]] = {
    "unexplained": (
        "error",
        "Some entry methods were started by messages whose senders are not known, so a replay would start them "
        "too soon. docs/charm.md lists what can be recorded.",
    ),
    "timer": (
        "warning",
        "The program set timers, with charm.sleep or scheduleCallableAfter. In a replay they ring at once.",
    ),
    "local_messages": (
        "warning",
        "With charm.options.local_msg_optim, messages within a processor are not packed, so their sizes are too "
        "small for a replay that parts their chares. Record without that option.",
    ),
    "local_branch": (
        "warning",
        "Chares called a group directly, through ckLocalBranch. What they passed on that way is no dependence in "
        "a replay, and their work stays as it was if they move.",
    ),
    "hidden_load": (
        "warning",
        "Much of the work of the chares that call AtSync follows a broadcast or a future. charm4py's balancers do "
        "not see such work, and a replay's do. For a real gain like the predicted one, start it by a message to "
        "each chare.",
    ),
    "fine_grain": (
        "warning",
        "The entry methods take under 200 us on average. Recording adds tens of microseconds to each, which a "
        "replay counts as computation. Record a larger problem, or correct for it with compute_scale.",
    ),
    "pinned_chare": (
        "warning",
        "Some chares call setMigratable(False). A replay's balancer may move them all the same.",
    ),
    "remote_at_sync": (
        "error",
        "AtSync was sent to one chare by another, so it is not known what it followed. Let each call self.AtSync().",
    ),
    "object_store": (
        "error",
        "The program uses charm4py's object store, whose dependences are not recorded. Pass values in messages.",
    ),
}


def audit_charm(session: Session, summary: Summary) -> Iterator[Problem]:
    if not summary.charm_parameters:
        return
    doubts = summary.properties.get("TRACEWIND::CHARM_DOUBTS", "").split(",")
    for code, (severity, message) in _DOUBTS.items():
        yield Problem(f"charm_{code}", severity, int(code in doubts), message)
    yield Problem(
        "charm_damaged_graph",
        "error",
        count_rows(
            session,
            """SELECT span FROM charm.waits ANTI JOIN charm.syncs USING (sync)
               UNION ALL SELECT span FROM charm.steps ANTI JOIN charm.chares USING (chare) WHERE is_entry""",
        ),
        "Some entry methods wait for something, or belong to a chare, that the archive does not hold. "
        "Record a whole run that succeeds.",
    )
    yield Problem(
        "charm_undelivered",
        "info",
        count_rows(session, "FROM charm.marks WHERE mark_kind = 'message' AND message IS NULL"),
        "Some messages were still on their way when the program ended. They are left out.",
    )
    if balancer := summary.properties.get("TRACEWIND::CHARM_BALANCER"):
        message = f"The program ran with +balancer {balancer}, whose decisions are part of the recording."
        yield Problem("charm_balancer", "info", 1, message)
