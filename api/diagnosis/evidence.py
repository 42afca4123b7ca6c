"""What the SQL views say of the run that is judged. Times are means over its ranks, unless they are by rank."""

from functools import cached_property
from typing import Any

from ...analysis import RunSummary
from ...store.session import Session, fetch

Row = dict[str, Any]

LEAST_SHARE = 0.02  # of the time, for a cause to be named
_LEAST_LOAD = (
    0.01  # of the heaviest user's bytes, for a call site or a pair of ranks to count as loading a link
)


class Evidence:
    """`session` holds that one run."""

    def __init__(self, session: Session, summary: RunSummary) -> None:
        self._session = session
        self.summary = summary
        self.time = summary.time
        # Under the CPU clock only computation is real.
        self.whole_ns = summary.elapsed_ns if summary.times_are_real else round(summary.time.compute_ns)
        self.least_ns = max(LEAST_SHARE * self.whole_ns, 1)

    def computation_by_rank(self, *phases: str) -> list[int]:
        rows = self._rows(
            """SELECT rank, sum(compute_ns)::BIGINT AS compute_ns
               FROM breakdown JOIN locations USING (run, location, rank)
               WHERE thread = 0 AND list_contains($phases, phase) GROUP BY rank""",
            phases=list(phases),
        )
        computed_ns = {row["rank"]: row["compute_ns"] for row in rows}
        return [computed_ns.get(rank, 0) for rank in range(self.summary.ranks)]

    def excess_by_phase(self) -> dict[str, float]:
        """By how much the rank that computes most in a phase exceeds the mean."""
        rows = self._rows(
            """SELECT phase, max(compute_ns) AS most_ns FROM breakdown JOIN locations USING (run, location)
               WHERE thread = 0 GROUP BY phase HAVING most_ns > 0 ORDER BY phase"""
        )
        return {row["phase"]: row["most_ns"] - self.summary.phases[row["phase"]].compute_ns for row in rows}

    @cached_property
    def waiting_caused_by_phase(self) -> dict[str, float]:
        """The largest first."""
        rows = self._rows(
            """SELECT phase, sum(short_term_ns + long_term_ns)::DOUBLE / $ranks AS cost_ns FROM delay_costs
               WHERE link IS NULL GROUP BY phase ORDER BY cost_ns DESC, phase""",
            ranks=self.summary.ranks,
        )
        return {row["phase"]: row["cost_ns"] for row in rows}

    @cached_property
    def waits(self) -> list[Row]:
        """By pattern and phase, the longest first."""
        return self._rows(
            """SELECT pattern, phase, sum(wait_ns)::DOUBLE / $ranks AS wait_ns FROM waits
               GROUP BY ALL ORDER BY wait_ns DESC, pattern, phase""",
            ranks=self.summary.ranks,
        )

    @cached_property
    def hottest_link(self) -> Row | None:
        """The link that held up calls the most, with its `users`, and how many ranks send and receive over it."""
        links = self._rows(
            """SELECT link, class, bytes, utilization, (congestion_ns + waiting_ns)::DOUBLE / $ranks AS cost_ns,
                      congestion_ns::DOUBLE / $ranks AS mean_congestion_ns,
                      waiting_ns::DOUBLE / $ranks AS mean_waiting_ns
               FROM hot_links WHERE cost_ns > 0 ORDER BY cost_ns DESC, bytes DESC, link""",
            ranks=self.summary.ranks,
        )
        if not links:
            return None
        link = links[0]
        [ends] = self._rows(
            """SELECT count(DISTINCT sender) AS senders, count(DISTINCT receiver) AS receivers
               FROM (SELECT sender, receiver FROM flows JOIN flow_links USING (run, flow) WHERE link = $link
                     GROUP BY sender, receiver QUALIFY sum(bytes) >= $least * max(sum(bytes)) OVER ())""",
            link=link["link"],
            least=_LEAST_LOAD,
        )
        users = self._rows(
            """SELECT phase, call_site, sum(bytes)::BIGINT AS bytes FROM link_users WHERE link = $link
               GROUP BY ALL ORDER BY bytes DESC, phase, call_site""",
            link=link["link"],
        )
        users = [user for user in users if user["bytes"] >= _LEAST_LOAD * users[0]["bytes"]]
        alike = sum(other["cost_ns"] >= link["cost_ns"] / 2 for other in links[1:])
        return link | ends | {"users": users, "alike": alike}

    @cached_property
    def exchanges(self) -> dict[str, Row]:
        """By phase, the messages and the parts in collectives that it starts."""
        rows = self._rows(
            """SELECT phase, count(*) AS count, avg(bytes) AS mean_bytes, mode(what ORDER BY what) AS what
               FROM (SELECT phase, bytes, 'message' AS what FROM messages
                     UNION ALL SELECT phase, bytes, op FROM collectives)
               GROUP BY phase"""
        )
        return {row["phase"]: row for row in rows}

    def exchanging_phases(self) -> set[str]:
        """Those that start or complete a message or a collective, which is what overlap.PHASE can hide."""
        rows = self._rows(
            """SELECT DISTINCT phase FROM stored.spans JOIN stored.paths USING (run, path) WHERE span IN (
                 SELECT unnest([send_span, send_done_span, recv_span, recv_done_span]) FROM stored.messages
                 UNION ALL
                 SELECT unnest([span, done_span]) FROM stored.collectives WHERE op NOT IN ('setup', 'fence'))"""
        )
        return {row["phase"] for row in rows}

    def collectives(self) -> list[Row]:
        """By operation and phase, with the time from their starts to their ends."""
        return self._rows(
            """SELECT op, phase, sum(end_ns - start_ns)::DOUBLE / $ranks AS time_ns, avg(bytes) AS mean_bytes,
                      count(DISTINCT (comm, instance)) AS count
               FROM collectives GROUP BY ALL ORDER BY op, phase""",
            ranks=self.summary.ranks,
        )

    @cached_property
    def paused_ns(self) -> dict[str, int]:
        """By kind of pause, which is also a phase, the longest first."""
        rows = self._rows(
            "SELECT kind, sum(end_ns - start_ns)::BIGINT AS time_ns FROM pauses GROUP BY kind ORDER BY 2 DESC, kind"
        )
        return {row["kind"]: row["time_ns"] for row in rows if row["time_ns"]}

    def largest_message_bytes(self) -> int:
        return self._rows("SELECT max(bytes) AS bytes FROM messages")[0]["bytes"] or 0

    def _rows(self, sql: str, **parameters: object) -> list[Row]:
        return list(fetch(self._session, sql, parameters or None).to_pylist())
