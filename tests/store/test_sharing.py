"""One store under several processes, some of which are killed."""

import random
import subprocess
import sys
import time

from support.files import REFERENCE_TRACES
from tracewind import api

PINGPONG = REFERENCE_TRACES / "pingpong"
PINGPONG_MESSAGES = 80
CONVERTING = """
import sys
from tracewind import api

for _ in range(int(sys.argv[3])):
    print(api.convert(sys.argv[2], store=sys.argv[1]).name, flush=True)
"""
DRAFTING = """
import sys
from tracewind import api

with api.Store(sys.argv[1]).draft("unfinished") as draft:
    (draft.directory / sys.argv[2]).mkdir()
    print(draft.directory.name, flush=True)
    input()
"""


def start(script, lab, *arguments):
    command = [sys.executable, "-c", script, lab.store.directory, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def messages_by_run(lab):
    sql = "SELECT run, count(message) AS messages FROM runs LEFT JOIN messages USING (run) GROUP BY run"
    return {row["run"]: row["messages"] for row in api.query(sql, store=lab.store).to_pylist()}


def test_a_run_without_a_name_takes_the_next_number_if_another_was_faster(lab):
    with lab.store.draft(None, wish="pingpong") as slow:
        winner = lab.convert(PINGPONG)
        loser = slow.publish(winner.manifest)

    assert (winner.name, loser.name) == ("pingpong", "pingpong-2")


def test_writers_at_once_each_store_all_their_runs(lab):
    writers = [start(CONVERTING, lab, PINGPONG, 4) for _ in range(3)]
    names = [name for writer in writers for name in writer.communicate()[0].split()]

    assert len(set(names)) == 12
    assert messages_by_run(lab) == dict.fromkeys(names, PINGPONG_MESSAGES)


def test_a_kill_at_any_moment_loses_no_finished_run_and_shows_no_half(lab):
    moments, finished = random.Random(1), []
    for _ in range(5):
        writer = start(CONVERTING, lab, PINGPONG, 1_000)
        finished.append(writer.stdout.readline().strip())
        time.sleep(moments.uniform(0, 0.5))
        writer.kill()
        finished += writer.communicate()[0].split()

    stored = messages_by_run(lab)
    assert set(finished) <= set(stored)
    assert set(stored.values()) == {PINGPONG_MESSAGES}


def test_a_draft_is_cleared_only_once_its_writer_is_dead(lab):
    with start(DRAFTING, lab, "scratch") as writer:
        draft = writer.stdout.readline().strip()
        lab.convert(PINGPONG)
        assert lab.leftovers() == [draft, "pingpong"]
        writer.kill()

    lab.convert(PINGPONG)

    assert lab.leftovers() == ["pingpong", "pingpong-2"]


def test_the_archive_of_a_killed_capture_is_kept(lab):
    with start(DRAFTING, lab, "otf2") as writer:
        draft = writer.stdout.readline().strip()
        writer.kill()

    lab.convert(PINGPONG)

    assert lab.leftovers() == [draft, "pingpong"]


def test_a_run_that_is_removed_during_a_listing_is_left_out(lab, monkeypatch):
    kept = lab.convert(PINGPONG)
    monkeypatch.setattr(lab.store, "names", lambda: ["just-removed", kept.name])

    assert lab.store.runs() == [kept]
