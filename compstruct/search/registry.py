"""The one table of built-in searches, and a search's settings as a run folder stores them.

A stored name never causes an import, so a search of the user's own must be passed again.
"""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from .base import Search, json_value
from .cppn import CPPN, as_rows
from .grids import GridSearch
from .images import ImageSearch
from .strings import StringSearch

BUILT_IN: dict[str, type[Any]] = {
    "strings": StringSearch,
    "images": ImageSearch,
    "grids": GridSearch,
}
"""By the `kind` that run.json gives. Each is made again by its `from_settings`, or else by its keywords."""

CUSTOM = "custom"


def search_to_json(search: Search) -> tuple[str, dict[str, Any]]:
    """A search's kind and settings. One of the user's own is named by its class."""
    kind = next((kind for kind, cls in BUILT_IN.items() if isinstance(search, cls)), CUSTOM)
    settings = dict(getattr(search, "settings", {}))
    if kind == CUSTOM:
        settings["class"] = f"{type(search).__module__}:{type(search).__qualname__}"
    text = json.dumps(settings, default=lambda v: as_rows(v) if isinstance(v, CPPN) else json_value(v))
    return kind, json.loads(text)


def search_from_json(kind: str, settings: Mapping[str, Any]) -> Search:
    """The search that `search_to_json` described, not yet started."""
    if kind == CUSTOM:
        return SavedSearch(settings)
    cls = BUILT_IN[kind]
    search: Search = cls.from_settings(settings) if hasattr(cls, "from_settings") else cls(**settings)
    return search


class SavedSearch:
    """Stands in for a search of the user's own in an opened run. It holds that search's state and best."""

    kind = CUSTOM

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)
        self.generation, self.best_score = -1, -float("inf")
        self.best: Any = None
        self._state: dict[str, Any] = {}

    def absence(self) -> ValueError:
        """The error for anything that needs the search itself."""
        return ValueError(
            f"this run was made by your own search {self.settings['class']!r}, which a folder does not "
            "store; pass it again from Python: cs.resume(folder, search=...)"
        )

    def ask(self) -> NoReturn:
        raise self.absence()

    def tell(self, rewards: object) -> NoReturn:
        raise self.absence()

    def state(self) -> dict[str, Any]:
        return self._state

    def restore(self, state: dict[str, Any]) -> None:
        self._state = state
