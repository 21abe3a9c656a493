"""A search's state, in the terms that a checkpoint stores."""

from typing import Any, NamedTuple

from numpy.typing import NDArray


class State(NamedTuple):
    """All that a search's future depends on, besides its settings, as of its last `tell`.

    These names and layouts are part of the run folder's format: later releases must go on reading them.
    """

    values: dict[str, Any]
    """JSON values."""
    arrays: dict[str, NDArray[Any]]
