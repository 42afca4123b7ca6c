"""How much a checkpoint saves of each rank."""

import numpy as np

from ...store.columns import NONE, to_columns
from ...store.errors import TracewindError
from ...store.run import Run
from ..applicability import Model, model_of
from ..charm.homes import first_processors
from ..scenario import Scenario


def state_by_rank(run: Run, scenario: Scenario, ranks: int) -> list[int]:
    if model_of(run) is Model.CHARM:
        state_bytes = [0] * ranks
        for rank, size in zip(
            first_processors(run, scenario).tolist(), _by_chare(run, scenario), strict=True
        ):
            state_bytes[rank] += size
    elif scenario.state_bytes is None:
        raise TracewindError(
            f"The run '{run.name}' does not tell how much a checkpoint saves. Set state_bytes to the state of "
            "one rank, like state_bytes=2GB."
        )
    else:
        state_bytes = [scenario.state_bytes] * ranks
    if sum(state_bytes) > 2**62:
        raise TracewindError("A checkpoint of more than 4 EiB cannot be counted. Lower state_bytes.")
    return state_bytes


def _by_chare(run: Run, scenario: Scenario) -> list[int]:
    """A program that has arrays keeps its data in their elements."""
    chares = to_columns(run.table("chares"))
    holds_data = chares["kind"] == "array"
    holds_data |= ~holds_data.any()
    sizes = chares["state_bytes"]
    if scenario.state_bytes is not None:
        sizes = np.where(holds_data, scenario.state_bytes, sizes)
    if (is_unknown := holds_data & (sizes == NONE)).any():
        raise TracewindError(
            f"The run '{run.name}' does not tell how much a checkpoint saves of {chares['name'][is_unknown][0]}, "
            "which neither migrated nor called AtSync. Set state_bytes to the state of one chare."
        )
    return list(sizes.clip(min=0).tolist())
