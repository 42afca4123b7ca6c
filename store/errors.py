"""The errors that users see. Each message names the cause, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class TracewindError(Exception):
    """Bad usage or input. The command line prints the message and exits with `exit_status`."""

    exit_status = 2


class ProgramFailedError(TracewindError):
    """The captured program ended in failure. `status` is its own exit status, where that is known."""

    exit_status = 1

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class DeadlockError(TracewindError):
    """A replay's ranks wait for one another for ever, so it has no time."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, which a batch system sends at a job's time limit. Unlike Ctrl-C, it does not discard a capture."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the choice nearest to `word`; empty if none is near."""
    nearest = get_close_matches(word, list(choices), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""
