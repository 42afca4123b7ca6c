"""Says who is stuck in a deadlocked replay, and on what."""

import numpy as np

from ..platforms import Messaging
from ..store.columns import Columns
from ..store.errors import DeadlockError
from ..store.units import counted
from .operations import OpKind
from .plan import Plan

_MOST_LINES = 16


def deadlock_error(plan: Plan, stuck: Columns, messaging: Messaging) -> DeadlockError:
    tasks, firsts, counts = np.unique(stuck["task"], return_index=True, return_counts=True)
    lines = [
        f"  rank {plan.rank_of(op)} in {_call(plan, op)}: {_operation(plan, op)}"
        + (f", and {count - 1:,} more" if count > 1 else "")
        for op, count in zip(stuck["op"][firsts[:_MOST_LINES]], counts, strict=False)
    ]
    if len(tasks) > _MOST_LINES:
        lines.append(f"  and {counted(len(tasks) - _MOST_LINES, 'other')}")
    return DeadlockError(
        "\n".join(["The replay deadlocks, so it gives no time.", *lines, _remedy(plan, stuck, messaging)])
    )


def _call(plan: Plan, op: int) -> str:
    timeline = plan.timeline
    path = timeline.charged_path[timeline.span_end[plan.positions[op]]]
    name, phase = timeline.paths["name"][path].as_py(), timeline.paths["phase"][path].as_py()
    return str(name) if name == phase else f"{name} ({phase})"


def _operation(plan: Plan, op: int) -> str:
    kind, subject = plan.tables["ops"]["kind"][op], plan.tables["ops"]["subject"][op]
    if kind == OpKind.AWAIT_RELAY:
        return "waiting for a message to probe, a lock, or a one-sided operation"
    if kind == OpKind.AWAIT_COLLECTIVE:
        [part] = plan.parts.slice(subject, 1).to_pylist()
        return f"waiting for the other members of communicator {part['comm']}"
    [message] = plan.messages.slice(subject, 1).to_pylist()
    what = f"{counted(message['bytes'], 'byte')} with tag {message['tag']}"
    if kind == OpKind.AWAIT_SEND:
        return f"sending {what} to rank {message['receiver']}"
    return f"receiving {what} from rank {message['sender']}"


def _remedy(plan: Plan, stuck: Columns, messaging: Messaging) -> str:
    ops, messages = plan.tables["ops"], plan.tables["messages"]
    sends = ops["subject"][stuck["op"]][ops["kind"][stuck["op"]] == OpKind.AWAIT_SEND]
    standard_sends = sends[~messages["synchronous"][sends]]
    if not len(standard_sends):
        return "Check that these ranks call MPI in an order that cannot block."
    limit_bytes = max(messaging.eager_limit_bytes, messaging.buffered_limit_bytes)
    return (
        f"A send of {limit_bytes:,} bytes or more waits for its receive here, and the program "
        "relies on MPI to buffer it. Post the receives first, or "
        f"--set eager_limit={messages['bytes'][standard_sends].max() + 1}B."
    )
