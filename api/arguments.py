"""The loose types that the API takes."""

import os
from collections.abc import Mapping

from ..store.catalog import Store

PathLike = str | os.PathLike[str]
StoreLike = Store | PathLike | None
Settings = Mapping[str, object] | None


def store_at(store: StoreLike) -> Store:
    return store if isinstance(store, Store) else Store(store)
