"""Finds a platform: one that ships with Tracewind by its name, any other by its path."""

import os
from pathlib import Path

from ..store.errors import TracewindError, suggest
from .machine import Platform
from .reading import read_platform

_SHIPPED = Path(__file__).parent


def shipped_platforms() -> list[str]:
    return sorted(file.stem for file in _SHIPPED.glob("*.xml"))


def load_platform(name_or_path: str | os.PathLike[str]) -> Platform:
    is_shipped = name_or_path in shipped_platforms()
    path = _SHIPPED / f"{name_or_path}.xml" if is_shipped else Path(name_or_path)
    try:
        xml = path.read_bytes()
    except FileNotFoundError as error:
        raise TracewindError(
            f"There is no platform '{path}'.{suggest(str(path), shipped_platforms())} "
            f"Name one of {', '.join(shipped_platforms())}, or give the path of a SimGrid XML file."
        ) from error
    except OSError as error:
        raise TracewindError(
            f"Cannot read the platform {path}: {error.strerror}. Give the path of a SimGrid XML file."
        ) from error
    # A user's torus.xml must not pass for the shipped torus.
    name = path.name if not is_shipped and path.stem in shipped_platforms() else path.stem
    return read_platform(name, xml, str(path))
