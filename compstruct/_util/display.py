"""How a result shows in a notebook."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    """A result that a notebook can draw. The package's __init__.py says how, as drawing lies far above."""

    _to_html: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return Displayed._to_html(self)
