"""Phases from tracewind.h, and the names of call sites."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")
CALLERS = Path(__file__).with_name("programs") / "callers.cpp"


def barrier_callers(trace, rank: int = 0) -> list[str]:
    return [trace.caller(call).name("Name") for call in trace.calls("MPI_Barrier", rank)]


@pytest.mark.parametrize(
    ("compiler", "options"),
    [("mpicc", ()), ("mpicc", ("-fno-pie", "-no-pie")), ("mpicxx", ("-DOMPI_SKIP_MPICXX",))],
    ids=["c", "position-dependent", "c++"],
)
def test_phases_nest_and_need_no_library(capture, program, mpirun, compiler, options):
    executable = program("phases", *STRICT, *options, compiler=compiler)
    subprocess.run([executable], check=True)

    trace, shown = capture([executable], ranks=1)

    assert [event.path for event in trace.select("ENTER")] == [
        ("before init",),
        ("MPI_Init",),
        ("step",),
        ("step", 'a "quoted" \\ phase'),
        ("step", 'a "quoted" \\ phase', "MPI_Barrier"),
        ("step", 'b "quoted" \\ phase'),
        ("step", 'b "quoted" \\ phase', "MPI_Barrier"),
        ("MPI_Finalize",),
    ]
    assert trace.definitions["REGION"][trace.calls("step")[0].reference("Region")].word("Paradigm") == "USER"
    assert "Warning" not in shown


def test_unbalanced_phases_are_mended_and_reported(capture, program):
    trace, shown = capture([program("phases"), "unbalanced"], ranks=1)

    assert [call.path[0] for call in trace.calls("MPI_Barrier")] == ["unnamed", "not UTF-8: ?"]
    assert len(trace.calls("never ended")) == 64
    assert all(words in shown for words in ("no phase open", "still open", "more than 64 deep"))


@pytest.mark.parametrize("options", [(), ("-fno-pie", "-no-pie")], ids=["pie", "position-dependent"])
def test_callers_have_readable_names_on_every_rank(capture, program, options):
    trace, _ = capture([program("callers", "-O0", *options, compiler="mpicxx")], ranks=2)
    for rank in range(2):
        assert barrier_callers(trace, rank) == ["exported", "hidden", "solver::Grid<double>::exchange"]


def test_callers_have_the_line_of_the_call_with_debugging_information(capture, program):
    trace, _ = capture([program("callers", "-O0", "-g", compiler="mpicxx")], ranks=1)

    callers = [trace.caller(call) for call in trace.calls("MPI_Barrier")]
    lines = [n for n, line in enumerate(CALLERS.read_text().splitlines(), start=1) if "MPI_Barrier" in line]
    assert [(caller.name("File"), caller.number("Begin")) for caller in callers] == [
        (str(CALLERS), line) for line in lines
    ]


def test_a_stripped_function_is_an_offset_and_not_its_neighbour(capture, program, tmp_path):
    full = program("callers", "-O0", "-rdynamic", compiler="mpicxx")
    subprocess.run(["strip", full, "-o", tmp_path / "stripped"], check=True)

    trace, _ = capture([str(tmp_path / "stripped")], ranks=2)

    exported, hidden, _ = barrier_callers(trace)
    assert exported == "exported"
    module, _, offset = hidden.partition("+")
    assert module == "stripped"
    assert subprocess.check_output(["addr2line", "-Cfe", full, offset], text=True).startswith("hidden()")
    assert barrier_callers(trace, rank=1) == barrier_callers(trace)


def test_a_program_that_was_replaced_meanwhile_gives_no_names(capture, program, mpirun, tmp_path):
    shutil.copy(program("callers", "-O0", compiler="mpicxx"), tmp_path / "solver")
    script = './solver && cp "$0" solver'

    trace, _ = capture(["sh", "-c", script, program("phases")], cwd=tmp_path)

    assert [re.sub("0x.*", "", name) for name in barrier_callers(trace)] == ["solver+"] * 3
