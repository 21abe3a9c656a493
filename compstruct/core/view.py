"""What a coder sees of one object: its codes and boundaries, without its placeholders."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Codes, Indices, boundary_positions
from .._util.errors import LongTokensWarning
from .coder import Coder
from .collection import Collection
from .objects import Alphabet, Object, as_object, encode, shape_of
from .placeholders import Placeholders, gap_boundaries, known_symbols, without
from .program import Program

CoderFor: TypeAlias = Callable[[tuple[int, ...], bool], Coder[Any]]
"""Gives the coder for objects of a shape, and by whether they are programs."""

_LONG_TOKEN = 16  # characters, on average; words are shorter


@dataclass(frozen=True, eq=False)
class View:
    """Everything is measured on `codes`. Only positions are taken back to the user's object."""

    x: Object
    """In the user's own symbols. A collection's items stand end to end."""
    coder: Coder[Any]
    codes: Codes
    boundaries: Indices | None = None
    positions: Indices | None = None
    """If it has placeholders, where each code stands in `x`."""
    collection: Collection | None = None

    def true_spans(self, spans: Indices) -> Indices:
        """For (start, stop) pairs in `codes`, the same in `x`."""
        past = np.arange(2)  # a stop lies just past the last symbol
        return spans if self.positions is None else self.positions[spans - past] + past

    def excerpt(self, place: tuple[slice, ...]) -> Any:
        """A piece of `x`."""
        return self.x[place].copy() if isinstance(self.x, np.ndarray) else self.x[place[0]]

    def decoded(self, body: Any) -> tuple[Hashable, ...]:
        """A rule's body in the user's symbols. Names of rules stay, and so does ~k for parameter k."""
        return tuple(self.tokens.get(symbol, symbol) for symbol in np.asarray(body, object).tolist())

    @cached_property
    def tokens(self) -> dict[int, Hashable]:
        """The user's symbol for each code."""
        codes, firsts = np.unique(self.codes, return_index=True)
        symbols = Alphabet(self.x.ravel() if isinstance(self.x, np.ndarray) else self.x)
        found = symbols.decode(firsts if self.positions is None else self.positions[firsts])
        return dict(zip(codes.tolist(), Alphabet(found).tokens(), strict=True))


def view_of(
    given: object, coder_for: CoderFor, placeholders: Placeholders = (), boundaries: ArrayLike | None = None
) -> View:
    """Check and encode one object. The view keeps a copy of an array, since the caller may change that."""
    collection = given._arranged_without(placeholders) if isinstance(given, Collection) else None
    x = as_object(given) if collection is None else collection.symbols
    x = x.copy() if isinstance(x, np.ndarray) else x
    coder = coder_for(shape := shape_of(x), isinstance(x, Program))
    if boundaries is not None:
        if len(shape) != 1 or collection is not None:
            raise ValueError("only a sequence takes boundaries; leave them out for an image or a collection")
        boundaries = boundary_positions(boundaries, shape[0])
    if collection is not None and len(collection.edges) > 2:
        boundaries = collection.edges[1:-1]
    if (known := known_symbols(x, placeholders)) is None:
        codes = encode(x, coder)
        _warn_of_a_missed_collection(x, codes)
        return View(x, coder, codes, boundaries, None, collection)

    positions = np.flatnonzero(known)
    cuts = np.searchsorted(positions, [] if boundaries is None else boundaries)
    cuts = boundary_positions(np.append(cuts, gap_boundaries(known, coder)), len(positions))
    return View(
        x, coder, encode(without(x, known), coder), cuts if cuts.size else None, positions, collection
    )


def _warn_of_a_missed_collection(x: Object, codes: Codes) -> None:
    if isinstance(x, list) and len(x) > 1 and codes[-1] == len(x) - 1:
        lengths = [len(token) if isinstance(token, str | bytes | tuple) else 0 for token in x]
        if min(lengths) and sum(lengths) >= _LONG_TOKEN * len(x):
            warnings.warn(
                f"each of these {len(x):,} strings counts as one symbol, and no two are equal, so nothing "
                "repeats; to find what they share, measure cs.Collection(strings)",
                LongTokensWarning,
                stacklevel=2,
            )
