"""SQL from a file, from stdin, and from the prompt."""

import os
import pty
import select
import subprocess
import time
from pathlib import Path

import pytest

from support.files import REFERENCE_TRACES

SCRIPT = "-- a comment\r\nSELECT 'é' AS a,\r\n 2 AS b;\r\n"
PROMPT = "tracewind> "


@pytest.mark.parametrize(
    ("encoding", "arguments"), [("utf-8-sig", ["--file", "q.sql"]), ("utf-16", ["-"]), ("utf-8-sig", [])]
)
def test_sql_comes_from_a_file_or_from_stdin(lab, encoding, arguments):
    (lab.directory / "q.sql").write_bytes(SCRIPT.encode(encoding))
    command = lab.command("query", "--format", "csv", *arguments)
    given = b"" if "--file" in arguments else SCRIPT.encode(encoding)

    done = subprocess.run(command, cwd=lab.directory, input=given, capture_output=True, check=True)

    assert done.stdout.decode() == "a,b\né,2\n"


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--file", "q.sql"], "UTF-8"), (["FROM runs", "--file", "q.sql"], "only one")]
)
def test_a_file_that_does_not_fit_is_refused(lab, arguments, message):
    (lab.directory / "q.sql").write_bytes("SELECT 'é'".encode("latin-1"))

    assert message in lab.cli("query", *arguments, status=2).stderr


class Terminal:
    def __init__(self, lab, *arguments):
        self._fd, its_end = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", *lab.command("query", *arguments)],
            env=os.environ | {"XDG_STATE_HOME": str(lab.directory), "TERM": "dumb", "INPUTRC": os.devnull},
            **dict.fromkeys(("stdin", "stdout", "stderr"), its_end),
        )
        os.close(its_end)

    def type(self, keys, until=f"\n{PROMPT}"):
        """What appears, up to and including `until`."""
        os.write(self._fd, keys.encode())
        shown = b""
        while until.encode() not in shown:
            assert select.select([self._fd], [], [], 60)[0], shown
            shown += os.read(self._fd, 1)
        return shown.decode().replace("\r", "")

    def await_reading(self):
        """Python's readline overlooks a signal that comes between its echo of a key and its wait for the next."""
        while "State:\tS" not in Path(f"/proc/{self.process.pid}/status").read_text():
            time.sleep(0.01)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._fd)


@pytest.fixture
def open_prompt(lab):
    lab.convert(REFERENCE_TRACES / "pingpong")
    terminals = []

    def start():
        terminals.append(Terminal(lab, "--format", "csv"))
        terminals[-1].type("")
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


def test_the_prompt_outlives_mistakes_and_interrupts(open_prompt):
    prompt = open_prompt()

    prompt.type("CREATE TABLE kept AS SELECT count(*) AS n, ';\n", until="...> ")
    prompt.type("' AS text FROM messages; -- done\n")
    assert 'Did you mean "messages"' in prompt.type("FROM mesages;\n")
    assert "may only read" in prompt.type("SET threads = 1;\n")
    prompt.type("SELECT dropped\n", until="...> ")
    prompt.type("x", until="x")
    prompt.await_reading()
    assert "Interrupted" in prompt.type("\x03")
    # The note about the run appears as the query starts.
    prompt.type(
        "SELECT sum(hash(range)) FROM range(1e15::BIGINT), (SELECT 'a' run) WHERE run = 'a';\n", "no run"
    )
    assert "Interrupted" in prompt.type("\x03")
    assert "\nn\n80\n" in prompt.type("SELECT n FROM kept;\n")
    assert "a\\x1b[2J" in prompt.type("SELECT 'a' || chr(27) || '[2J' AS name;\n")
    assert "post_ns,BIGINT" in prompt.type(".describe messages\n")
    prompt.type("\x04", until="\n")
    assert prompt.process.wait(60) == 0


def test_the_prompt_completes_and_remembers(open_prompt):
    first = open_prompt()
    first.type("FROM traff\t SELECT sum(p2p_m\t)\n", until="...> ")
    assert "\n80\n" in first.type("WHERE run = 'pi\t;\n")  # it closes the quote too
    first.type(".quit\n", until="\n")
    assert first.process.wait(60) == 0

    assert "\n80\n" in open_prompt().type("\x10\x10\n")  # Ctrl-P, twice
