"""What an MPI call does, judged by its name."""

import re


def _calls(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"MPI_({pattern})(_c)?_?", re.IGNORECASE)


_COLLECTIVES = (
    r"barrier|bcast|(all)?gatherv?|scatterv?|alltoall[vw]?|(all)?reduce|reduce_scatter(_block)?|(ex)?scan"
)
# These always move data, so a trace that holds only their Enter and Leave lacks part of the program.
ALWAYS_COMMUNICATES = _calls(
    rf"i?({_COLLECTIVES})|i?neighbor_\w+|({_COLLECTIVES})_init|isendrecv\w*|p(send|recv)_init|comm_spawn\w*"
)
# These leave no record when their peer is MPI_PROC_NULL. If none of a family ever leaves one, it was not traced.
FAMILIES = (
    _calls(r"i?[bsr]?send|i?recv|sendrecv\w*|start(all)?"),
    _calls(r"r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap"),
    _calls(r"win_(fence|lock\w*|start|post)"),
)
# These take as long as the network and their partners make them, even when they leave no record.
_BLOCKS = _calls(
    r"i?m?probe|i?mrecv|wait\w*|test(all|any|some)?|request_get_status|parrived|buffer_detach|init(_thread)?"
    r"|finalize|win_(unlock\w*|flush\w*|complete|wait|test|sync|free|create|create_dynamic|allocate\w*)"
)
# These may wait for another process, which neither their records nor a replay can tell.
MAY_WAIT = _calls(r"comm_(accept|connect|join|disconnect)|session_\w+")


def activity_of(name: str, *, has_records: bool, waits_for_file: bool) -> str:
    """'communication' is timed by the replay; 'io' and 'compute' keep their recorded time."""
    if waits_for_file or name.lower().startswith("mpi_file_"):
        return "io"
    if has_records or any(calls.fullmatch(name) for calls in (ALWAYS_COMMUNICATES, *FAMILIES, _BLOCKS)):
        return "communication"
    return "compute"
