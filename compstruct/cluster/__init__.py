"""Work spread over other processes and machines: Dask, or any concurrent.futures executor."""

from .pool import Executor, Pool, connected
from .spread import Spreader

__all__ = ["Executor", "Pool", "Spreader", "connected"]
