"""Work spread over other processes and machines: Dask, or any concurrent.futures executor."""

from .pool import WORKERS_OR_EXECUTOR, Executor, Pool, Spreader, connected

__all__ = ["WORKERS_OR_EXECUTOR", "Executor", "Pool", "Spreader", "connected"]
