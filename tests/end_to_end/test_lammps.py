import json
import re
import shutil
from pathlib import Path

from support.files import REFERENCE_TRACES

EXAMPLES = Path("/usr/share/lammps/examples")
MACHINES = ("--platform", "torus", "--platform", "fattree", "--platform", "dragonfly")


def shortened_example(lab, name, steps):
    shutil.copytree(EXAMPLES / name, lab.directory, dirs_exist_ok=True)
    script = lab.directory / f"in.{name}"
    text = re.sub(r"(?m)^run\s.*", f"run {steps}", script.read_text())
    script.write_text(re.sub(r"(?m)^thermo\s.*", "thermo 10", text))
    return script.name


def test_melt_is_captured_as_score_p_captures_it_and_both_replay_alike(lab):
    captured = lab.cli(
        "capture", "--name", "melt", "-n", 8, "--", "lmp", "-in", shortened_example(lab, "melt", 40)
    )
    ours, theirs = lab.store.open("melt"), lab.convert(REFERENCE_TRACES / "lammps_melt")

    replays = json.loads(lab.cli("compare", ours.name, theirs.name, *MACHINES, "--json").stdout)["runs"]

    assert "Loop time" in captured.stdout
    assert (ours.directory / "otf2" / "traces.otf2").exists()
    assert lab.rows(ours, "SELECT count(recv_ns), sum(bytes) FROM messages WHERE {run}") == [
        (4_224, 31_959_632)
    ]
    matrix = """SELECT sender, receiver, list(bytes ORDER BY message) FROM messages
                WHERE {run} GROUP BY ALL ORDER BY ALL"""
    assert lab.rows(ours, matrix) == lab.rows(theirs, matrix)
    assert [replay["platform"] for replay in replays] == 2 * ["torus", "fattree", "dragonfly"]
    assert all(replay["time"]["transfer_ns"] > 0 for replay in replays)
    assert replays[0]["phases"]["LAMMPS_NS::CommBrick::forward_comm"]["compute_ns"] == 0
    assert replays[0]["phases"]["before LAMMPS_NS::CommBrick::reverse_comm"]["compute_ns"] > 0


def test_peptide_with_its_long_range_solver_is_captured_and_replays(lab):
    lab.cli("capture", "--name", "pep", "-n", 4, "--", "lmp", "-in", shortened_example(lab, "peptide", 10))

    replays = json.loads(lab.cli("compare", "pep", *MACHINES, "--json").stdout)["runs"]

    assert [replay["complete"] for replay in replays] == 3 * [True]
    assert any("remap" in phase and split["transfer_ns"] > 0 for phase, split in replays[0]["phases"].items())
