"""Work spread over other processes and machines: Dask, or any concurrent.futures executor."""

from .connect import Executor, connected
from .pool import WORKERS_OR_EXECUTOR, Pool, Spreader

__all__ = ["WORKERS_OR_EXECUTOR", "Executor", "Pool", "Spreader", "connected"]
