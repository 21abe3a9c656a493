"""Turn what a caller gives as `executor` into a pool. Dask is optional, so it is imported only if used."""

import concurrent.futures
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from .._util.errors import require_extra
from .pool import Pool

Executor: TypeAlias = Any
"""A Dask scheduler's address, a Dask client, or a concurrent.futures.Executor."""


@contextmanager
def connected(executor: Executor | None) -> Iterator[Pool | None]:
    """The pool, or None for None. Only a connection that is opened here is closed again."""
    if executor is None:
        yield None
    elif type(executor).__module__ == "distributed.cfexecutor":  # from `client.get_executor()`
        from .dask import DaskPool

        yield DaskPool(executor._client, **executor._kwargs)
    elif isinstance(executor, concurrent.futures.Executor):
        yield Pool(executor)
    elif isinstance(executor, str):
        require_extra("cluster", "distributed")
        from .dask import DaskPool, connect

        with connect(executor) as client:
            yield DaskPool(client)
    elif "distributed" in sys.modules and isinstance(executor, sys.modules["distributed"].Client):
        from .dask import DaskPool

        yield DaskPool(executor)
    else:
        raise TypeError(
            "executor must be a Dask scheduler's address, a Dask Client or a concurrent.futures.Executor, "
            f"not {executor!r}"
        )
