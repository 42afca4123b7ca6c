"""What an MPI call does, judged by its name."""

import re

_COLLECTIVES = (
    r"barrier|bcast|(all)?gatherv?|scatterv?|alltoall[vw]?|(all)?reduce|reduce_scatter(_block)?|(ex)?scan"
)

# These move data, so a trace that holds only their Enter and Leave lacks part of the program.
_NEEDS_RECORDS = re.compile(
    rf"mpi_(i?({_COLLECTIVES})|i?neighbor_\w+|start(all)?|i?mrecv|isendrecv\w*|comm_spawn\w*"
    r"|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap)(_c)?",
    re.IGNORECASE,
)
# These take as long as the network and their partners make them, even when they leave no record.
_BLOCKS = re.compile(
    r"mpi_(i?[bsr]?send|i?recv|sendrecv\w*|i?m?probe|wait\w*|test(all|any|some)?|request_get_status"
    r"|init(_thread)?|finalize)(_c)?",
    re.IGNORECASE,
)


def needs_records(name: str) -> bool:
    return _NEEDS_RECORDS.fullmatch(name) is not None


def activity_of(name: str, *, has_records: bool) -> str:
    """'communication' is timed by the replay; 'io' and 'compute' keep their recorded time."""
    if name.lower().startswith("mpi_file_"):
        return "io"
    if has_records or needs_records(name) or _BLOCKS.fullmatch(name):
        return "communication"
    return "compute"
