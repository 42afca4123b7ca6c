"""A point is done if, and only if, the store has a replay of the same content."""

import os
import shutil
import subprocess
from pathlib import Path

from support.files import cluster_xml
from support.studies import (
    ENVELOPE,
    LONE_MESSAGE,
    MESSAGE_BYTES,
    bandwidths,
    lone_message,
    sweep,
    write_study,
)
from support.traces import write_trace
from tracewind import api
from tracewind.api.sweeping import fingerprints, point

DRAINING_NS = MESSAGE_BYTES + ENVELOPE


def outcome(lab, text=LONE_MESSAGE):
    found = sweep(lab, text)
    return (*found["status"], *found["elapsed_ns"])


def test_only_new_points_are_replayed_however_the_old_are_spelled(lab):
    sweep(lab, LONE_MESSAGE + bandwidths(2))

    found = sweep(lab, LONE_MESSAGE + '[set]\nseed = 0\n[axes]\nbandwidth = ["3GBps", "16Gbps", "1000MBps"]')

    assert found["status"] == ["replayed", "reused", "reused"]


def test_a_trace_counts_by_its_content_and_sql_shows_no_older_number(lab):
    def in_sql():
        sql = "SELECT study, superseded, elapsed_ns FROM settings ORDER BY superseded"
        return [tuple(row.values()) for row in api.query(sql, store=lab.store).to_pylist()]

    trace, old_ns, new_ns = lab.directory / "lone", 1_000 + DRAINING_NS, 1_001 + DRAINING_NS
    assert outcome(lab) == ("replayed", old_ns)
    trace.rename(lab.directory / "kept")
    write_trace(trace, 2, lone_message(MESSAGE_BYTES + 1))

    assert outcome(lab) == ("replayed", new_ns)
    assert in_sql() == [("study", False, new_ns), (None, True, old_ns)]

    shutil.rmtree(trace)
    shutil.copytree(lab.directory / "kept", trace, copy_function=shutil.copy)
    assert outcome(lab) == ("reused", old_ns)
    assert in_sql() == [("study", False, old_ns), (None, True, new_ns)]
    assert len(lab.store.names()) == 4


def test_a_run_that_was_replaced_under_its_name_is_replayed_again(lab):
    text = 'run = "mine"\nplatform = "ring.xml"'
    api.convert(lab.directory / "lone", name="mine", store=lab.store)
    outcome(lab, text)
    api.remove_run("mine", store=lab.store)
    api.convert(write_trace(lab.directory / "other", 2, lone_message(0)), name="mine", store=lab.store)

    assert outcome(lab, text) == ("replayed", 1_000 + ENVELOPE)


def test_a_run_that_is_replaced_during_the_sweep_gives_no_number(lab):
    class Meddler(api.Reporter):
        def working(self, description):
            if description.startswith("Replaying"):
                api.remove_run("mine", store=lab.store)
                api.convert(lab.directory / "lone", name="mine", store=lab.store)
            return super().working(description)

    api.convert(lab.directory / "lone", name="mine", store=lab.store)

    found = sweep(lab, 'run = "mine"\nplatform = "ring.xml"', reporter=Meddler())

    assert found["error"] == ["The run 'mine' was replaced during the sweep. Sweep again."]


def test_an_edited_platform_or_placement_is_seen_even_at_the_same_size_and_time(lab):
    def rewrite(path, text):
        before = path.stat()
        path.write_text(text)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    text, hosts = LONE_MESSAGE + '[set]\nplacement = "hosts"', lab.directory / "hosts"
    hosts.write_text("0\n1\n")
    assert outcome(lab, text) == ("replayed", 1_000 + DRAINING_NS)

    rewrite(hosts, "0\n2\n")
    assert outcome(lab, text) == ("replayed", 2_000 + DRAINING_NS)

    rewrite(lab.directory / "ring.xml", cluster_xml(lat="3us"))
    assert outcome(lab, text) == ("replayed", 6_000 + DRAINING_NS)


def test_other_phases_another_engine_or_a_removed_run_mean_another_replay(lab, monkeypatch):
    [name] = sweep(lab, LONE_MESSAGE)["run"]

    assert outcome(lab, LONE_MESSAGE + '[phases]\nout = "Send"')[0] == "replayed"
    api.remove_run(name, store=lab.store)
    assert outcome(lab)[0] == "replayed"
    monkeypatch.setattr(point, "replayer_digest", lambda: "of the next version")
    assert outcome(lab)[0] == "replayed"


def test_a_trace_that_is_called_like_the_study_is_not_taken_for_an_old_point(lab):
    done = lab.cli("sweep", write_study(lab, LONE_MESSAGE, name="lone"))

    assert "No longer part" not in done.stderr
    assert list(lab.store.directory.glob("*/superseded")) == []


def test_machines_must_agree_on_the_sources_of_the_engine_too(monkeypatch):
    checksums, ours = fingerprints.engine_checksums(), fingerprints.installation()

    assert "replay/engine/network/max_min.cpp" in checksums
    assert "platforms/topology/" in checksums
    checkout = Path(__file__).parents[2]
    subprocess.run(["sha256sum", "--check", "--quiet"], input=checksums, text=True, cwd=checkout, check=True)
    monkeypatch.setattr(fingerprints, "engine_checksums", lambda: "of another commit")
    assert fingerprints.installation.__wrapped__() != ours
