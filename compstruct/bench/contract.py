"""The contract between the measure and a coder, as checks."""

import math
import reprlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Codes, Floats
from ..coders.registry import choose_coder
from ..core.capabilities import capabilities
from ..core.coder import Coder, Part, check_values, join_all
from ..core.objects import IMAGE, as_batch, as_object, encode, shape_of, tree_shape
from ..core.scales import lists_rules
from ..core.tree import BalancedTree
from .capability_checks import check_capabilities
from .program_families import program_batches
from .suites import image_suite, sequence_suite

_Places = list[tuple[slice, ...]]


class _Case(NamedTuple):
    whole: Codes
    places: _Places


def check_coder(
    coder: Coder[Any] | str,
    *,
    objects: Iterable[object] | None = None,
    overhead: float | None = None,
    rtol: float = 0.0,
) -> None:
    """Raise an AssertionError that says how the coder breaks its contract, if it does.

    - `fit`, and `join` if it has one, give one result each, in finite bits that are not negative, and change
      no input.
    - The same call gives the same bits, and so does any other batch, to within the share `rtol`.
    - A model given itself costs at most `overhead` bits. By default that is the coder's own `overhead`, or 0.
    - Without a `join`, each model lists its rules, and expands to its input.
    - Each optional capability that the coder offers agrees with its `fit` and `join`.

    The checks run on your `objects` and their halves or quadrants, or else on those generated ones that the
    coder accepts: images if its `input_kind` says so, programs if it takes arities, and otherwise sequences.
    """
    given = None if objects is None else list(map(as_object, as_batch(objects)))
    coder = choose_coder(coder, shape_of(given[0]) if given else (0,))
    overhead = getattr(coder, "overhead", 0.0) if overhead is None else overhead
    if not (overhead >= 0 and rtol >= 0):
        raise ValueError(f"overhead and rtol must be 0 or more, not {overhead} and {rtol}")
    wholes = samples(coder) if given is None else [encode(x, coder) for x in given]
    if len(wholes) < 2:
        raise ValueError("give two objects or more, so that there are batches to compare")
    cases = [_Case(whole, _halves(whole)) for whole in wholes]

    checker = _Checker(coder, rtol)
    if capabilities(coder).only_fits:
        checker.check_rules(wholes)
    checker.check_batches(cases)
    checker.check_given_itself(wholes, overhead)
    if capabilities(coder).takes_boundaries and wholes[0].ndim == 1:
        checker.check_boundaries(wholes)
    if hasattr(coder, "reseeded"):
        first, second = (_Checker(coder.reseeded(1), rtol).fit_bits(wholes) for _ in range(2))
        checker.compare(first, second, "reseeded(1).fit", "when it is made again")
    check_capabilities(coder, wholes, rtol)


class _Checker:
    def __init__(self, coder: Coder[Any], rtol: float) -> None:
        self._coder, self._rtol = coder, rtol

    def check_batches(self, cases: list[_Case]) -> None:
        def fits(some: list[_Case]) -> Floats:
            return self.fit_bits([case.whole for case in some])

        methods: dict[str, Callable[[list[_Case]], Floats]] = {"fit": fits, "join": self._join_halves}
        for method, bits in methods.items():
            together = bits(cases)
            self.compare(together, bits(cases), method, "when the call is repeated; seed any randomness")
            alone = np.concatenate([bits([case]) for case in cases])
            self.compare(together, alone, method, "on its own; no result may depend on its batch")
            self.compare(together, bits(cases[::-1])[::-1], method, "when the batch is reversed")

    def check_rules(self, wholes: list[Codes]) -> None:
        for i, (x, model) in enumerate(zip(wholes, self._fit(wholes), strict=True)):
            if not (lists_rules(model) and hasattr(model, "expand")):
                raise self._broken(
                    "fit must give grammars, as cs.Grammar.from_rules does, unless there is a join"
                )
            if not np.array_equal(found := np.asarray(list(model.expand())), x):
                raise self._broken(
                    f"fit gives a grammar that expands to {reprlib.repr(found.tolist())}, and not to its "
                    f"input {i}, {reprlib.repr(x.tolist())}"
                )

    def check_given_itself(self, wholes: list[Codes], overhead: float) -> None:
        models = self._fit(wholes)
        places = [tuple(slice(0, side) for side in tree_shape(whole.shape)) for whole in wholes]
        bits = self._join(models, [[Part(model, place)] for model, place in zip(models, places, strict=True)])
        if bits.max() > overhead + 1e-9:
            raise self._broken(
                f"join charges {bits.max():g} bits for the model of object {bits.argmax()} given itself, "
                f"above the stated overhead of {overhead:g}"
            )

    def check_boundaries(self, wholes: list[Codes]) -> None:
        none = [np.empty(0, np.int64)] * len(wholes)
        self.compare(
            self.fit_bits(wholes), self.fit_bits(wholes, boundaries=none), "fit", "given no boundary"
        )
        cuts = [np.array([len(whole) // 3]) for whole in wholes]
        alone = [self.fit_bits([whole], boundaries=[own]) for whole, own in zip(wholes, cuts, strict=True)]
        together = self.fit_bits(wholes, boundaries=cuts)
        self.compare(together, np.concatenate(alone), "fit with boundaries", "on its own")

    def fit_bits(self, objects: list[Codes], **options: Any) -> Floats:
        return np.array(
            [(model.model_bits, model.data_bits) for model in self._fit(objects, **options)], float
        )

    def compare(self, expected: Floats, found: Floats, method: str, when: str) -> None:
        for i, (a, b) in enumerate(zip(expected, found, strict=True)):
            if not np.allclose(a, b, rtol=self._rtol, atol=0):
                raise self._broken(
                    f"{method} gives {a.tolist()} bits for object {i}, but {b.tolist()} {when}"
                )

    def _fit(self, objects: list[Codes], **options: Any) -> Sequence[Any]:
        copies = [x.copy() for x in objects]
        models = self._coder.fit(copies, **options)
        if not hasattr(models, "__len__") or len(models) != len(objects):
            raise self._broken(f"fit must give a list of {len(objects)} models for {len(objects)} objects")
        if not all(map(np.array_equal, objects, copies)):
            raise self._broken("fit changes its input, which the other parts of the root share")
        for model in models:
            for name in ("model_bits", "data_bits"):
                self._check_bits(getattr(model, name, None), f"fit gives a model with {name}")
        return models

    def _join(self, wholes: Sequence[Any], parts: list[list[Part[Any]]]) -> Floats:
        if capabilities(self._coder).only_fits:
            return join_all(self._coder, wholes, parts)
        bits = np.asarray(self._coder.join(wholes, parts))  # type: ignore[attr-defined]
        if bits.shape != (len(wholes),):
            raise self._broken(f"join gives shape {bits.shape} for {len(wholes)} joins; give one price each")
        for price in bits.tolist():
            self._check_bits(price, "join gives the price")
        return bits.astype(np.float64)

    def _join_halves(self, cases: list[_Case]) -> Floats:
        cut = not capabilities(self._coder).takes_arities  # half a tree is no program
        models = iter(
            self._fit([case.whole[place if cut else ()] for case in cases for place in case.places])
        )
        parts = [[Part(next(models), place) for place in case.places] for case in cases]
        options = {"parts": parts} if capabilities(self._coder).takes_parts else {}
        wholes = self._fit([case.whole for case in cases], **options)
        bits = self._join(wholes, parts)
        self.compare(bits, self._join(wholes, parts), "join", "for the same models; seed it, and change none")
        return bits

    def _check_bits(self, value: object, what: str) -> None:
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise self._broken(f"{what} {value!r}; bits must be finite and not negative")

    def _broken(self, how: str) -> AssertionError:
        return AssertionError(f"{type(self._coder).__name__}.{how}")


def _halves(whole: Codes) -> _Places:
    shape = tree_shape(whole.shape)
    tree = BalancedTree(leaf=max(1, min(shape) // 2)).tile(shape)
    return [tuple(slice(*ends) for ends in span) for span in tree.layout.spans[:-1].tolist()]


def samples(coder: Any) -> list[Codes]:
    """The generated objects that the coder does not refuse."""
    if capabilities(coder).takes_arities:
        return [encode(own.program, coder) for [own] in program_batches(1, 0).values()]
    accepted = []
    for x in _images() if getattr(coder, "input_kind", None) == IMAGE.name else _sequences():
        with suppress(ValueError):
            if hasattr(coder, "check_input_shape"):
                coder.check_input_shape(x.shape)
            check_values(coder, x[None])
            accepted.append(x)
    if len(accepted) < 2:
        raise ValueError(f"{type(coder).__name__} refuses the generated objects; give your own as objects=")
    return accepted


def _images() -> list[Codes]:
    """One of each family."""
    return list({case.family: case.codes for case in reversed(image_suite(0))}.values())


def _sequences() -> list[Codes]:
    """One of each family, at odd lengths; then one symbol alone, no symbol twice, and the shortest whole."""
    families = {case.family: case.codes for case in reversed(sequence_suite(0))}
    cut = [encode(codes[: 256 - 31 * i]) for i, codes in enumerate(families.values())]
    return [*cut, np.zeros(40, np.int32), np.arange(300, dtype=np.int32), np.array([0, 1], np.int32)]
