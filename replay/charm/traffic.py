"""Carries each sync's inputs to the stints that wait for it, as relays."""

import numpy as np

from ...platforms import Placement
from ...store.columns import NONE, Columns, selected
from ..balancing import trees
from ..balancing.migrations import Migrations
from ..operations import OpKind, new_ops
from ..relays import Relays
from ..timeline import Array, Timeline
from .mapping import Mapping
from .rounds import Rounds
from .stints import Stints, grouped


class Traffic:
    """A gate is a sync of the engine with one input. `gated` lists the stints behind each, gate after gate."""

    def __init__(self, timeline: Timeline, stints: Stints, mapping: Mapping, relays: Relays) -> None:
        self._timeline, self._stints, self._mapping, self._relays = timeline, stints, mapping, relays
        self._processor: list[int] = mapping.processor.tolist()
        self.gated: list[int] = []
        self.gate_sizes: list[int] = []
        self._message_relays: dict[int, int] = {}  # by row, of the messages that leave their processor

    def keep_chare_order(self) -> Array:
        """Gates each stint on its chare's previous one. Gives the stint that opens each of these first gates."""
        order = self._mapping.in_chare_order()
        follows = np.diff(self._stints.chare[order]) == 0
        self.gated += order[1:][follows].tolist()
        self.gate_sizes += [1] * int(follows.sum())
        openers: Array = order[:-1][follows]
        return openers

    def deliver(self, messages: Columns) -> None:
        """Messages, broadcasts and reductions. Nothing travels within a processor."""
        stints, relays = self._stints, self._relays
        inputs, waits = (selected(rows, ~rows["is_round"]) for rows in (stints.inputs, stints.waits))
        waiting = grouped(waits["sync"], waits["stint"])
        row_of_message = np.append(np.argsort(messages["message"]), NONE)
        columns = (
            inputs["position"],
            self._mapping.processor[inputs["stint"]],
            self._path_of(inputs["position"]),
            inputs["bytes"].clip(min=0),
            row_of_message[inputs["message"]],
        )
        position, processor, path, size_bytes, message = (each.tolist() for each in columns)
        for sync, rows in grouped(inputs["sync"], np.arange(len(position))).items():
            row, receivers = rows[0], self._by_processor(waiting[sync])
            if len(rows) == len(receivers) == 1:
                [receiver] = receivers
                sent = (processor[row], receiver, path[row], size_bytes[row], position[row], message[row])
                heard = {receiver: self._send(*sent)}
            else:
                most_bytes = max(size_bytes[each] for each in rows)
                ready = self._reports([processor[each] for each in rows], [position[each] for each in rows])
                root = trees.gather(relays, ready, path[row], most_bytes)
                heard = trees.spread(relays, *root, receivers, path[row], most_bytes)
            for receiver, behind in receivers.items():
                self._gate(heard[receiver], behind)
        unused = selected(
            messages | {"row": np.arange(len(messages["message"]))}, messages["recv_span"] == NONE
        )
        names = ("sender", "receiver", "path", "bytes", "send_span", "row")
        for sent in zip(*(unused[name].tolist() for name in names), strict=True):
            self._send(*sent)

    def hold_rounds(
        self, rounds: Rounds, moves: Columns, placement: Placement, migrations: Migrations
    ) -> None:
        """A processor resumes its chares once it has heard the decision and its new chares have come."""
        relays, processor = self._relays, self._processor
        moves_in = grouped(moves["round"], np.arange(len(moves["round"])))
        for move in moves_in.get(NONE, ()):
            self._migrate(moves, move, [], placement, migrations)
        for number, members in grouped(rounds.round, np.arange(len(rounds.round))).items():
            resumed, calls = (
                self._by_processor(rounds.resumes[members].tolist()),
                rounds.call[members].tolist(),
            )
            if number in self._mapping.balanced:
                own_moves = moves_in.get(number, [])
                sources = [processor[stint] for stint in moves["before"][own_moves]]
                ready = self._reports([processor[stint] for stint in rounds.caller[members]], calls)
                root = trees.gather(relays, ready, migrations.path)
                heard = trees.spread(relays, *root, [*resumed, *sources], migrations.path)
                awaited = {place: [relay] for place, relay in heard.items()}
                for move, source in zip(own_moves, sources, strict=True):
                    arrival = self._migrate(moves, move, [heard[source]], placement, migrations)
                    awaited.setdefault(processor[moves["after"][move]], []).append(arrival)
            else:
                awaited = self._reports([processor[stint] for stint in rounds.resumes[members]], calls)
            for place, behind in resumed.items():
                self._gate(relays.join(after=awaited[place]), behind)

    def overheads(self, messages: Columns) -> tuple[Columns, Columns]:
        """What the platform charges for each message: before the stint that uses it, and in the mark that sends it."""
        rows, relays = np.array(list(self._message_relays.items()), np.int64).reshape(-1, 2).T
        sends, uses = messages["send_span"][rows], messages["recv_span"][rows]
        uses, used = uses[uses != NONE], relays[uses != NONE]
        return (
            new_ops(
                uses, OpKind.RELAY_RECEIVE_OVERHEAD, path=self._timeline.charged_path[uses], subject=used
            ),
            new_ops(sends, OpKind.RELAY_SEND_OVERHEAD, path=self._path_of(sends), subject=relays),
        )

    def _migrate(
        self, moves: Columns, move: int, told: list[int], placement: Placement, migrations: Migrations
    ) -> int:
        before, after, step, size_bytes = (
            int(moves[name][move]) for name in ("before", "after", "round", "bytes")
        )
        source, target = self._processor[before], self._processor[after]
        chare = self._stints.chares["chare"][self._stints.chare[after]]
        relay = self._relays.flow(
            source, target, migrations.path, size_bytes, issued_in=self._stints.last[before], after=told
        )
        migrations.note(relay, step, placement.nodes[source], placement.nodes[target], chare)
        self._gate(relay, [after])
        return relay

    def _send(
        self, sender: int, receiver: int, path: int, size_bytes: int, position: int, message: int
    ) -> int:
        if sender == receiver:
            return self._relays.join(issued_in=position)
        relay = self._relays.flow(sender, receiver, path, size_bytes, issued_in=position, message=message)
        if message != NONE:
            self._message_relays[message] = relay
        return relay

    def _reports(self, processors: list[int], positions: list[int]) -> dict[int, list[int]]:
        """By processor, relays that arrive as these positions are reached."""
        reports: dict[int, list[int]] = {}
        for processor, position in zip(processors, positions, strict=True):
            reports.setdefault(processor, []).append(self._relays.join(issued_in=position))
        return reports

    def _by_processor(self, stints: list[int]) -> dict[int, list[int]]:
        groups: dict[int, list[int]] = {}
        for stint in stints:
            groups.setdefault(self._processor[stint], []).append(stint)
        return groups

    def _gate(self, relay: int, stints: list[int]) -> None:
        self._relays.signal(relay, len(self.gate_sizes))
        self.gated += stints
        self.gate_sizes.append(len(stints))

    def _path_of(self, marks: Array) -> Array:
        paths: Array = self._timeline.charged_path[self._timeline.span_end[marks]]
        return paths
