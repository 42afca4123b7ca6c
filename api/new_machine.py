"""Makes a platform file from a few figures."""

from pathlib import Path
from typing import Any

from ..platforms.blueprint import Blueprint
from ..store.errors import TracewindError
from .arguments import PathLike


def new_platform(
    kind: str, shape: str, *, output: PathLike | None = None, force: bool = False, **figures: Any
) -> str:
    """The checked XML, which is also written to `output` if given. `figures` are `platform new`'s options."""
    xml = Blueprint(kind=kind, shape=shape, **figures).xml()
    if output is not None:
        try:
            with Path(output).open("w" if force else "x", encoding="utf-8", errors="replace") as file:
                file.write(xml)
        except FileExistsError as error:
            raise TracewindError(
                f"{output} exists. Choose another name, or replace it with --force."
            ) from error
        except OSError as error:
            raise TracewindError(f"Cannot write {output}: {error.strerror}. Choose another path.") from error
    return xml
