"""The `tracewind` command. Only here do errors become messages and exit statuses."""

import os
import sys

import click

from ..store.errors import TracewindError
from . import (
    analyze,
    capture,
    check,
    compare,
    convert,
    demo,
    doctor,
    export,
    platform,
    query,
    regress,
    replay,
    report,
    runs,
    sweep,
    workload,
)
from .output.terminal import say


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--store", metavar="DIR", help="The folder of runs.  [default: $TRACEWIND_STORE, or ./tracewind-runs]"
)
@click.version_option(package_name="tracewind")
@click.pass_context
def tracewind(context: click.Context, store: str | None) -> None:
    """Record an MPI program once, and replay it on the networks that you do not have.

    \b
      tracewind capture --name melt -n 8 -- lmp -in in.melt
      tracewind compare melt --platform torus --platform fattree --platform dragonfly
    """
    context.obj = store


for module in (
    analyze,
    capture,
    check,
    compare,
    convert,
    demo,
    doctor,
    export,
    platform,
    query,
    regress,
    replay,
    report,
    runs,
    sweep,
    workload,
):
    tracewind.add_command(module.command)


def run_command() -> int:
    try:
        status = tracewind.main(standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except TracewindError as error:
        say(str(error), "Error", "red")
        return error.exit_status
    except click.Abort:
        raise KeyboardInterrupt from None
    except BrokenPipeError:
        # Or Python complains when it flushes stdout on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        say(f"{error}. Check that the folder can be written to, and has free space.", "Error", "red")
        return TracewindError.exit_status
    return status or 0
