"""What the measure asks of a coder (§3), and the calls that hold a coder to it."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np

from .._util.checks import Codes, Floats, Indices, whole_number
from .capabilities import capabilities
from .objects import number_symbols
from .scales import price_join


class Model(Protocol):
    """One object under a two-part code."""

    @property
    def model_bits(self) -> float:
        """The bits of the model: the object's structure."""

    @property
    def data_bits(self) -> float:
        """The bits of the object, given the model."""


M = TypeVar("M", bound=Model)
_Fitted = TypeVar("_Fitted", bound=Model, covariant=True)


@dataclass(frozen=True)
class Part(Generic[M]):
    """One part of a join: its model, and its place, such that `whole[place]` is the part."""

    model: M
    place: tuple[slice, ...]


class Coder(Protocol[_Fitted]):
    """Frozen settings and a batched `fit`. No result may depend on the rest of its batch.

    A coder of sequences whose models list their rules, as a `Grammar` does, needs nothing more. Its profile
    comes from one fit, and with `distinct = False` a rule counts each time that it is discovered. Any other
    coder needs `join(wholes, parts)`, which gives the bits of each whole's model given its `Part`s' models.
    Its profile comes from the paper's walk, which fits every node of a tree.

    Everything else is optional, and `compstruct.testing.check_coder` tests what a coder offers.

    - Check input: `input_kind` is "sequence" or "image". `check_input_shape(shape)` and
      `check_input_values(objects)`, which gets a stack of them, raise a ValueError to refuse an input.
    - Original symbols: with `original_symbols = True`, the coder gets the caller's own integers, a text's
      code points or the values of bytes. A curriculum cannot mark the ends of such a coder's items with new
      symbols, so its patterns may span two items unless its `fit` takes `boundaries`.
    - Arities: with `takes_arities = True`, the coder takes only a `Program`, in the codes
      `number << 8 | arity`. Number 0 is `seq`, 1 is `nil`, and the others count by first appearance.
    - Any colours: with `any_colours = True`, only the equality of pixels counts, so any integers will do.
    - Boundaries: the keyword `boundaries` of `fit` has an array for each sequence, of the positions that no
      pattern may span.
    - Build on parts: the keyword `parts` of `fit` has each whole's `Part`s, as `join` does. A leaf's list is
      empty, and an object that is fitted alone gets no `parts`. `maximal_tree` refuses such a coder.
    - Explain: `explain_joins(codes, tree, joins, *, boundaries)` gives a list of `PricedRule`s for each join.
      `codes` is the whole input and `joins` are places in `Profile.bits`; `tree.join_spans[j]` and
      `tree.part_spans(j)` say where each lies. If `model_type` is `Grammar`, its grammars can be drawn.
    - Keep a history: `start_history(state=None)` gives a `HistoryModel`, empty or as its `state()` was.
      `History`, `curriculum` and `next_item` then run on it.
    - Estimate cost: `estimate_seconds(sizes)` gives the CPU seconds of a fit and of a join, for an array of
      sizes in symbols or pixels.
    - Parameters: `get_params()` gives a dict, and `with_params(**changes)` a changed copy. Values that JSON
      gives back unchanged are saved and restored; a tuple or an array is not. The options `--exact`,
      `--intensities`, `--seed` and `--device` set the parameters of their names.
    - Randomness and hardware: `reseeded(n)` gives the coder under its n-th other seed, and a run records
      `hardware_name()`.
    - Profile in bulk: `profile_batch(objects, tree, *, boundaries, workers)` gives the bits of each object's
      joins, the roots' model bits, and their data bits. `level_methods(tree)` gives a name for each level,
      such as "exact" or "fast".
    - All substrings: `substring_pricer(length)` speeds up the maximal tree. It gives None, or a function of
      `(codes, cuts, workers)` whose result has `prices(width)`. For widths 1, 2, … in turn, that gives a row
      for each run of so many cells, with the bits of its join at each inner cut.
    """

    def fit(self, objects: Sequence[Codes], /) -> Sequence[_Fitted]:
        """A model for each object. Parts keep the codes that their symbols have in the root."""


class HistoryModel(Protocol):
    """A model of the sequences so far, which prices the next without fitting them again.

    Codes keep their meaning from call to call. Unless the coder has `original_symbols`, no result may depend
    on which code a symbol has.
    """

    def __len__(self) -> int:
        """Its items."""

    @property
    def size(self) -> int:
        """The symbols of all its items."""

    @property
    def max_size(self) -> int:
        """The most symbols that it can hold."""

    @property
    def alphabet(self) -> int:
        """One more than its largest code, or 0."""

    def gains(self, candidates: Sequence[Codes], /) -> Floats:
        """The bits that each would add. This changes nothing, and no result depends on its batch."""

    def copy_shares(self, candidates: Sequence[Codes], /) -> Floats:
        """The share of each that copies an item, or an earlier part of itself."""

    def add(self, item: Codes, /) -> list[tuple[int, int, float]]:
        """Take it in, or raise and change nothing. Each new rule is (start in the item, length, bits)."""

    def state(self) -> dict[str, Codes]:
        """All that it needs to go on, as flat int32 arrays. `start_history` refuses damaged ones."""


class DataclassParams:
    """The parameters capability, for a coder that is a frozen dataclass of its settings."""

    def get_params(self) -> dict[str, Any]:
        """The settings, by name."""
        return {field.name: getattr(self, field.name) for field in fields(self)}  # type: ignore[arg-type]

    def with_params(self, **changes: Any) -> Self:
        """A copy with some settings changed."""
        return replace(self, **changes)  # type: ignore[type-var]


def check_is_coder(coder: object) -> None:
    """Refuse what cannot be a coder."""
    if isinstance(coder, type):
        raise TypeError(f"coder must be an instance; write {coder.__name__}()")
    if not hasattr(coder, "fit"):
        raise TypeError(f"a coder is a name such as 'growth', or an object with a method fit; got {coder!r}")


def is_distinct(coder: object, model: object = None) -> bool:
    """Whether a rule counts once under a coder that only fits. A wrapper may leave that to its models."""
    return bool(getattr(coder, "distinct", getattr(model, "_distinct", True)))


def params_of(coder: Any) -> dict[str, Any]:
    """The coder's settings by name. It has none unless it can both give and change them."""
    return dict(coder.get_params()) if capabilities(coder).has_params else {}


def with_params(coder: Coder[M], **changes: Any) -> Coder[M]:
    """The coder with some of its `params_of` changed."""
    return coder.with_params(**changes) if changes else coder  # type: ignore[attr-defined]


def check_kind(coder: object, kind: str) -> None:
    """Refuse a coder that says it takes the other kind of object: "sequence" or "image"."""
    if (own := capabilities(coder).input_kind) not in (None, kind):
        raise ValueError(f"{type(coder).__name__} takes {own}s, not {kind}s; choose a coder of {kind}s")


def check_shape(coder: Any, shape: tuple[int, ...]) -> None:
    """Let a coder refuse a root now, and not after its tree is built and all its parts are fitted."""
    if capabilities(coder).check_input_shape:
        coder.check_input_shape(shape)
    check_kind(coder, "sequence" if len(shape) == 1 else "image")


def check_values(coder: Any, objects: Codes) -> None:
    """Let a coder refuse the values in a stack of objects."""
    if objects.size and capabilities(coder).check_input_values:
        coder.check_input_values(objects)


def check_takes_boundaries(coder: Coder[Any]) -> None:
    if not capabilities(coder).keeps_apart:
        raise _no_boundaries(coder)


def _no_boundaries(coder: Coder[Any]) -> TypeError:
    return TypeError(
        f"{type(coder).__name__}.fit takes no boundaries, so it cannot keep items apart; "
        "leave them out, or choose another coder"
    )


def _is_given(model: object) -> bool:
    """Whether `Grammar.from_rules` made it."""
    return getattr(model, "method", None) == "given"


def _fit_marked(coder: Coder[Any], objects: Sequence[Codes], boundaries: Sequence[Indices]) -> list[Any]:
    """Put a new symbol at each boundary, which no repeat can hold, and take those out of the grammars."""
    marked = [np.insert(x, at, ~np.arange(len(at))) for x, at in zip(objects, boundaries, strict=True)]
    renumbered = [number_symbols(x[None])[0] for x in marked]
    models = fit_all(coder, renumbered)
    if not all(map(_is_given, models)):
        raise _no_boundaries(coder)
    return [
        model._respelled(dict(zip(codes[x >= 0].tolist(), x[x >= 0].tolist(), strict=True)))
        for model, codes, x in zip(models, renumbered, marked, strict=True)
    ]


def fit_all(
    coder: Coder[M],
    objects: Sequence[Codes],
    boundaries: Sequence[Indices] | None = None,
    parts: Sequence[Sequence[Part[M]]] | None = None,
) -> Sequence[M]:
    """`coder.fit`, held to its contract. `parts` reach only a coder that builds on them."""
    name, keywords = type(coder).__name__, dict[str, Any]()
    if boundaries is not None:
        check_takes_boundaries(coder)
        if not capabilities(coder).takes_boundaries:
            return _fit_marked(coder, objects, boundaries)
        keywords["boundaries"] = boundaries
    if parts is not None and capabilities(coder).takes_parts:
        keywords["parts"] = parts
    models = coder.fit(objects, **keywords)
    if len(models) != len(objects):
        raise ValueError(f"{name}.fit gave {len(models)} models for {len(objects)} objects")
    for x, model in zip(objects, models, strict=True):
        if _is_given(model) and not np.array_equal(model.expand(), x):  # type: ignore[attr-defined]
            raise ValueError(f"{name}.fit gave a grammar that does not expand to its input")
        for field in ("model_bits", "data_bits"):
            try:
                valid = 0 <= (bits := getattr(model, field, None)) < math.inf  # type: ignore[operator]
            except (TypeError, ValueError):
                valid = False
            if not valid:
                raise ValueError(
                    f"{name}.fit gave a model whose {field} is {bits}; "
                    "it must be a finite number and not negative"
                )
    return models


def join_all(coder: Coder[M], wholes: Sequence[M], parts: Sequence[Sequence[Part[M]]]) -> Floats:
    """`coder.join`, held to its contract. Without one, the price follows from each whole's own rules."""
    if capabilities(coder).only_fits:
        sizes = [[part.place[0].stop - part.place[0].start for part in own] for own in parts]
        return np.array(list(map(price_join, wholes, sizes)), np.float64)
    bits = np.asarray(coder.join(wholes, parts), np.float64)  # type: ignore[attr-defined]
    name = type(coder).__name__
    if bits.shape != (len(wholes),):
        raise ValueError(f"{name}.join gave shape {bits.shape} for {len(wholes)} joins; give one price each")
    valid = np.isfinite(bits) & (bits >= 0)
    if not valid.all():
        raise ValueError(f"{name}.join gave {bits[~valid][0]} bits; a price must be finite and not negative")
    return bits


def other_seed(seed: int, n: int) -> int:
    """The n-th seed derived from `seed`: unrelated to both, and exact in any JSON reader."""
    key = f"{seed} {whole_number('n', n, least=0)}".encode()
    return int.from_bytes(hashlib.blake2b(key, digest_size=6).digest())
