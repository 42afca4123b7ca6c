"""Reads what engine/smpi/deputies.cpp and SMPI's algorithms write to stderr."""

import re
import signal

from ...store.errors import TracewindError
from ...store.problems import Problem

_CALL = "CALL "
_NOTICE = "INFO "
_REHEARSED = "REHEARSED"
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE)


def blame(status: int, log: list[str], choices: list[str]) -> None:
    """Raises if one of SMPI's algorithms is why the engine stopped."""
    marks = [number for number, line in enumerate(log) if line.startswith((_CALL, _REHEARSED))]
    if not marks or status == -signal.SIGKILL:
        return
    mark, *rest = (line for line in log[marks[-1] :] if line and not line.startswith(_NOTICE))
    if mark == _REHEARSED and -status not in (*_CRASHES, signal.SIGABRT):
        return
    if -status in _CRASHES or not rest:
        cause = "it crashes"
    else:
        cause = re.sub(r"^(CRITICAL |ERROR |(\[[^]]*\] )+(\S+:\d+: \[[^]]*\] )?)", "", rest[0]).strip(" .!")
    culprit = " or ".join(choices) if mark == _REHEARSED else mark.removeprefix(_CALL)
    raise TracewindError(f"SMPI cannot run {culprit}: {cause}. Choose another algorithm.")


def fallbacks(log: list[str]) -> list[Problem]:
    """Where an algorithm has left all or part of its work to another, as it does in stock SMPI."""
    notices = []
    call = ""
    for line in log:
        if line.startswith(_CALL):
            call = line.removeprefix(_CALL)
        elif line.startswith(_NOTICE):
            notices.append(f"For {call}, SMPI says: {line.removeprefix(_NOTICE).strip(' .')}.")
    return [Problem("smpi_fallback", "warning", 1, message) for message in dict.fromkeys(notices)]
