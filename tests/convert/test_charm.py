"""Made-up Charm++ archives, whose every time is known."""

import pytest

from support.charm import Sync, problems, record_charm, rows, stepping


def question_and_answer(job):
    [oracle] = job.array("Oracle", places=[1], state_bytes=64)
    with job.main.entry("ask") as ask:
        ask.compute(100)
        question = ask.send(500)
        ask.compute(50)
    with oracle.entry("think", after=[question]) as think:
        think.compute(1000)
        answer = think.send(8)
    with ask.resumed(after=[answer]) as rest:
        rest.compute(30)


@pytest.fixture(scope="module")
def dialogue(module_lab):
    return record_charm(module_lab, 2, question_and_answer)


def test_an_entry_method_is_a_task_of_its_chare(dialogue):
    assert rows(dialogue, "SELECT task, kind, rank, name, parent, chare, start_ns, end_ns FROM tasks") == [
        (0, "program", 0, "program", None, None, 0, 1130),
        (1, "program", 1, "program", None, None, 0, 1130),
        (2, "entry", 0, "Main.ask", None, 0, 0, 1130),
        (3, "entry", 1, "Oracle.think", 2, 1, 100, 1100),
    ]
    assert rows(dialogue, "FROM chares") == [
        (0, "singleton", 0, 0, "Main", None),
        (1, "array", 1, 0, "Oracle[0]", 64),
    ]
    assert rows(dialogue, "FROM task_edges") == [(2, 3), (3, 2)]
    assert problems(dialogue) == {}


def test_stints_cover_every_position_and_tell_where_a_coroutine_paused(dialogue):
    stints = rows(dialogue, "SELECT task, first_position, end_position, reopened, suspended FROM stints")

    assert [stint[1] for stint in stints] == [0, *(stint[2] for stint in stints[:-1])]
    assert [(stints[-1][2],)] == rows(dialogue, "SELECT 2 * count(*) FROM spans")
    assert [stint[3:] for stint in stints if stint[0] == 2] == [(0, 1), (1, 0)]


def test_a_message_goes_from_its_mark_to_the_stint_that_uses_it(dialogue):
    sql = """SELECT sender, receiver, m.bytes, send_ns, recv_ns, kind
             FROM messages m JOIN sync_inputs i USING (message) JOIN sync_waits w USING (sync)
             WHERE i.position = send_span AND w.position = recv_span ORDER BY message"""

    assert rows(dialogue, sql) == [(0, 1, 500, 100, 100, "message"), (1, 0, 8, 1100, 1100, "message")]


def test_time_between_entries_is_idle_until_a_sender_ends_it(module_lab, dialogue):
    assert module_lab.times(dialogue, 0) == {"compute": 180, "idle": 950}
    assert module_lab.times(dialogue, 1) == {"compute": 1000, "idle": 130}
    sql = "SELECT location, start_ns, end_ns, cause_location FROM wakeups"
    assert rows(dialogue, sql) == [(0, 150, 1100, 1), (1, 0, 100, 0)]


def test_each_sync_has_the_kind_of_its_inputs(lab):
    run = record_charm(lab, 2, stepping([0, 0, 0, 1], lambda element, step: 100, steps=2))

    sql = """SELECT kind, count(DISTINCT i.position), count(DISTINCT w.position)
             FROM sync_inputs i JOIN sync_waits w USING (sync) GROUP BY sync, kind ORDER BY sync"""
    rounds = [("at_sync", 3, 3), ("at_sync", 1, 1)] * 2
    assert rows(run, sql) == [("broadcast", 1, 4), *rounds, ("reduction", 4, 1)]
    assert run.manifest.elapsed_ns == 600


def test_a_migration_is_the_runtimes_work(lab):
    def program(job):
        [nomad] = job.array("Nomad", places=[0])
        with nomad.entry("work") as work:
            work.compute(100)
        nomad.migrate(to=1, size=4096, pack_ns=40)

    run = record_charm(lab, 2, program)

    assert rows(run, "SELECT kind, bytes FROM sync_inputs JOIN sync_waits USING (sync)") == [
        ("migration", 4096)
    ]
    assert rows(run, "SELECT name, rank FROM tasks WHERE chare = 1") == [
        ("Nomad.work", 0),
        ("Nomad.migrated", 1),
    ]
    assert lab.times(run, 0) == {"compute": 100, "overhead": 40}


def test_a_wait_without_a_cause_makes_the_run_incomplete(lab):
    def program(job):
        with job.main.entry("start", after=[Sync(99)]) as start:
            start.send(10)

    run = record_charm(lab, 1, program)

    assert problems(run) == {"charm_damaged_graph": "error", "charm_undelivered": "info"}
    assert not run.manifest.complete
    assert rows(run, "FROM sync_waits") == rows(run, "FROM messages") == []
