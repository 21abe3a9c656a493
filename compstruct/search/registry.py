"""The one table of built-in searches, and a search's settings as a run folder stores them.

A stored name never causes an import, so a search of the user's own must be passed again.
"""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from .base import Search, search_capabilities
from .cppn import CPPN, as_rows
from .grids import GridSearch
from .images import ImageSearch
from .strings import StringSearch

BUILT_IN: dict[str, Any] = {cls.kind: cls for cls in (StringSearch, ImageSearch, GridSearch)}
CUSTOM = "custom"


def search_to_json(search: Search) -> tuple[str, dict[str, Any]]:
    """A search's kind and settings. One of the user's own is named by its class."""
    kind = next((kind for kind, cls in BUILT_IN.items() if isinstance(search, cls)), CUSTOM)
    settings = dict(search_capabilities(search).settings)
    if kind == CUSTOM:
        settings["class"] = f"{type(search).__module__}:{type(search).__qualname__}"
    return kind, json.loads(json.dumps(settings, default=json_value))


def search_from_json(kind: str, settings: Mapping[str, Any]) -> Search:
    """The search that `search_to_json` described, not yet started."""
    return SavedSearch(settings) if kind == CUSTOM else BUILT_IN[kind].from_settings(settings)


def json_value(value: object) -> Any:
    """For the `default` of `json.dumps`: NumPy's values, bytes and CPPNs, as JSON can hold them."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, bytes):
        return list(value)
    if isinstance(value, CPPN):
        return as_rows(value)
    raise TypeError(
        f"a run folder cannot hold a {type(value).__name__}; "
        "make the search's settings, state and best of NumPy arrays and JSON values"
    )


class SavedSearch:
    """Stands in for a search of the user's own in an opened run. It holds that search's state and best."""

    kind = CUSTOM

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)
        self.generation, self.best_score = -1, -float("inf")
        self.best: Any = None
        self._state: dict[str, Any] = {}

    def missing_error(self) -> ValueError:
        """The error for anything that needs the search itself."""
        return ValueError(
            f"this run was made by your own search {self.settings['class']!r}, which a folder does not "
            "store; pass it again from Python: cs.resume(folder, search=...)"
        )

    def ask(self) -> NoReturn:
        raise self.missing_error()

    def tell(self, rewards: object) -> NoReturn:
        raise self.missing_error()

    def state(self) -> dict[str, Any]:
        return self._state

    def restore(self, state: dict[str, Any]) -> None:
        self._state = state
