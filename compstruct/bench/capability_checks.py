"""Checks of a coder's optional capabilities, each against its own `fit` and `join`."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._util.checks import Codes, Indices
from ..core.capabilities import capabilities
from ..core.coder import Coder, Part, fit_all, join_all, params_of, with_params
from ..core.objects import kind_of, tree_shape
from ..core.rules import PricedRule, Status
from ..core.tree import BalancedTree, Tree
from ..core.walk import Walk, plain_walk, walk

_ROUNDING = 1e-9  # a shortcut may sum the same bits in another order


def check_capabilities(coder: Coder[Any], objects: list[Codes], rtol: float) -> None:
    """Raise an AssertionError for the first capability that breaks its contract on these objects."""
    checker = _Checker(coder, objects, max(rtol, _ROUNDING))
    can = capabilities(coder)
    checks: dict[str, tuple[object, Callable[[], None]]] = {
        "fit": (not can.profile_batch, checker.walks),
        "profile_batch": (can.profile_batch, checker.profile_batch),
        "input_kind": (can.input_kind, checker.kind),
        "original_symbols": (hasattr(coder, "original_symbols"), checker.original_symbols),
        "any_colours": (hasattr(coder, "any_colours"), checker.any_colours),
        "check_input_shape": (can.check_input_shape, checker.shapes),
        "check_input_values": (can.check_input_values, checker.values),
        "model_type": (can.model_type is not object, checker.model_type),
        "estimate_seconds": (can.estimate_seconds, checker.estimate),
        "with_params": (hasattr(coder, "with_params"), checker.params),
        "hardware_name": (can.hardware_name, checker.hardware),
        "level_methods": (can.level_methods, checker.level_methods),
        "substring_pricer": (can.substring_pricer, checker.substrings),
        "explain_joins": (can.explain_joins, checker.explanations),
        "start_history": (can.start_history, checker.history),
    }
    for name, (offered, check) in checks.items():
        try:
            if offered:
                check()
        except (_BrokenError, TypeError, ValueError) as error:
            verb = "" if isinstance(error, _BrokenError) else "fails on valid input: "
            raise AssertionError(f"{type(coder).__name__}.{name} {verb}{error}") from error


class _BrokenError(Exception):
    """How a capability breaks its contract, as a sentence without its subject."""


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _BrokenError(otherwise)


class _Checker:
    def __init__(self, coder: Any, objects: list[Codes], rtol: float) -> None:
        self._coder, self._objects, self._rtol = coder, objects, rtol

    def kind(self) -> None:
        kind = kind_of(self._objects[0].shape).name
        _require(self._coder.input_kind == kind, f"is {self._coder.input_kind!r}, but it fits each {kind}")

    def original_symbols(self) -> None:
        _require(isinstance(self._coder.original_symbols, bool), "must be True or False")

    def any_colours(self) -> None:
        _require(isinstance(self._coder.any_colours, bool), "must be True or False")
        for x in self._objects[:2] if self._coder.any_colours else []:
            renamed = (x.astype(np.int64) * 40_503 + 7) % 2**31  # one to one, and out of order
            found, expected = (self._walk(walk, self._coder, y) for y in (renamed.astype(np.int32), x))
            self._compare_walks(found, expected, "is set, but other names for the colours give other bits")

    def shapes(self) -> None:
        for x in self._objects:
            self._coder.check_input_shape(x.shape)

    def values(self) -> None:
        for x in self._objects:
            self._coder.check_input_values(x[None])

    def walks(self) -> None:
        self._walk(walk, self._coder, self._objects[0])

    def model_type(self) -> None:
        [model] = self._coder.fit(self._objects[:1])
        _require(isinstance(model, self._coder.model_type), f"is not the class of a model, {type(model)}")

    def estimate(self) -> None:
        sizes = 2.0 ** np.arange(5, 21)
        for seconds in np.broadcast_arrays(*self._coder.estimate_seconds(sizes), sizes)[:2]:
            _require(np.isfinite(seconds).all() and seconds[0] >= 0, "must give finite seconds, not negative")
            _require((np.diff(seconds) >= 0).all(), "must not give a larger size fewer seconds")

    def params(self) -> None:
        _require(hasattr(self._coder, "get_params"), "needs get_params beside it")
        params = params_of(self._coder)
        again = self._coder.with_params(**params)
        _require(type(again) is type(self._coder), "must give a coder of the same class")
        _require(again is not self._coder or not params, "must give a copy, and leave the coder as it is")
        _require(_shown(params_of(again)) == _shown(params), "changes the parameters that get_params gave")
        shown, changed = _shown(params), list(_changed(self._coder))
        _require(_shown(params_of(self._coder)) == shown, "must give a copy, and leave the coder as it is")
        _require(not changed or any(_shown(params_of(c)) != shown for c in changed), "ignores its changes")
        for x in self._objects[:2]:
            found, expected = (self._walk(walk, coder, x) for coder in (again, self._coder))
            self._compare_walks(found, expected, "gives a coder with other bits, for the same parameters")

    def hardware(self) -> None:
        _require(isinstance(self._coder.hardware_name(), str), "must give a str")

    def profile_batch(self) -> None:
        """A coder with `distinct` set counts a discovery once per level, so its later joins may cost less."""
        distinct = params_of(self._coder).get("distinct") is True and not capabilities(self._coder).only_fits
        own = with_params(self._coder, distinct=False) if distinct else self._coder
        for x in self._objects:
            for boundaries in self._boundaries(x):
                expected = self._walk(plain_walk, own, x, boundaries)
                found = self._walk(walk, own, x, boundaries)
                self._compare_walks(found, expected, "gives other bits than fit and join")
                if distinct:
                    bits = self._walk(walk, self._coder, x, boundaries).bits
                    _require((bits <= expected.bits * (1 + self._rtol)).all(), "charges more if distinct")
            stack = np.stack([x & ~0xFF if capabilities(own).takes_arities else np.flip(x, 0), x])
            together = walk(self._coder, stack, _tree(x), None, 2)
            alone = self._walk(walk, self._coder, x)
            self._compare_walks(Walk(*(rows[1:] for rows in together)), alone, "depends on its batch")

    def level_methods(self) -> None:
        tree = _tree(self._objects[0])
        methods = list(self._coder.level_methods(tree))
        _require(list(map(type, methods)) == [str] * len(tree.level_joins), "must give one str per level")

    def substrings(self) -> None:
        for x in self._objects:
            if len(x) < 3 or (pricer := self._coder.substring_pricer(len(x))) is None:
                continue
            cuts = np.arange(4) * len(x) // 3
            joins = pricer(x, cuts, 1)
            found = [joins.prices(width) for width in (1, 2, 3)][-1]
            expected = []
            for cut in cuts[1:3]:
                whole, left, right = fit_all(self._coder, [x, x[:cut], x[cut:]])
                parts = [Part(left, (slice(0, cut),)), Part(right, (slice(cut, len(x)),))]
                expected.append(join_all(self._coder, [whole], [parts])[0])
            self._compare(found, [expected], "gives other bits than fit and join")

    def explanations(self) -> None:
        for x in self._objects:
            for boundaries in self._boundaries(x):
                tree, bits = _tree(x), self._walk(walk, self._coder, x, boundaries).bits[0]
                joins = list(reversed(range(len(bits))))
                explained = self._coder.explain_joins(x, tree, joins, boundaries=boundaries)
                _require(len(explained) == len(joins), "must give one list of rules per join")
                for join, rules in zip(joins, explained, strict=True):
                    _require(all(isinstance(rule, PricedRule) for rule in rules), "must give cs.PricedRule")
                    total = sum(rule.bits for rule in rules)
                    _require(
                        total <= bits[join] * (1 + self._rtol) + _ROUNDING,
                        f"gives rules of {total:g} bits for a join of {bits[join]:g}",
                    )
                    for rule in rules:
                        _check_rule(rule, x, tree.join_spans[join])

    def history(self) -> None:
        model, size, alphabet = self._coder.start_history(), 0, 0
        items = [x[start:] for x in self._objects for start in (0, len(x) // 2)]
        renamed = self._coder.start_history()
        top = max(int(x.max()) for x in items)
        for turn, x in enumerate(items):
            _require(
                (len(model), model.size, model.alphabet) == (turn, size, alphabet) and size <= model.max_size,
                "gives a model that miscounts its items, symbols or codes",
            )
            again, offered = self._coder.start_history(model.state()), [items[0], x, items[-1]]
            for name, most in ("gains", np.inf), ("copy_shares", 1):
                found = np.asarray(getattr(model, name)(offered))
                valid = found.shape == (3,) and (np.isfinite(found) & (found >= 0) & (found <= most)).all()
                _require(valid, f"gives a model whose {name} are not one number in range for each candidate")
                alone = [getattr(model, name)([y])[0] for y in offered]
                self._compare(found, alone, f"gives {name} that depend on their batch, or change the model")
                self._compare(getattr(again, name)(offered), found, f"gives other {name} from a state")
                if not capabilities(self._coder).original_symbols:
                    other = getattr(renamed, name)([top - y for y in offered])
                    self._compare(other, found, f"gives {name} that depend on the symbols' codes")
            [gain], rules = model.gains([x]), model.add(x)
            self._compare(sum(bits for *_, bits in rules), gain, "adds other bits than its gains foretold")
            _require(all(0 <= at < at + n <= len(x) for at, n, _ in rules), "places a rule outside its item")
            renamed.add(top - x)
            size, alphabet = size + len(x), max(alphabet, int(x.max()) + 1)

    def _boundaries(self, x: Codes) -> list[Indices | None]:
        takes = x.ndim == 1 and len(x) > 2 and capabilities(self._coder).takes_boundaries
        return [None, np.array([len(x) // 3])] if takes else [None]

    def _walk(
        self, how: Callable[..., Walk], coder: Any, x: Codes, boundaries: Indices | None = None
    ) -> Walk:
        return how(coder, x[None], _tree(x), boundaries, 1)

    def _compare_walks(self, found: Walk, expected: Walk, otherwise: str) -> None:
        for own, other in zip(found, expected, strict=True):
            self._compare(own, other, otherwise)

    def _compare(self, found: ArrayLike, expected: ArrayLike, otherwise: str) -> None:
        same = np.shape(found) == np.shape(expected) and np.allclose(found, expected, self._rtol, _ROUNDING)
        _require(same, f"{otherwise}: {np.ravel(found).tolist()}, not {np.ravel(expected).tolist()}")


def _changed(coder: Any) -> Iterator[Any]:
    """The coder with one flag or number changed at a time, where it accepts the new value."""
    for name, value in params_of(coder).items():
        if isinstance(value, int | float):
            with suppress(Exception):  # it may refuse a value in any way
                yield coder.with_params(**{name: not value if isinstance(value, bool) else value + 1})


def _check_rule(rule: PricedRule, x: Codes, span: Indices) -> None:
    """A rule has a known status. Its uses lie within its join's whole, and differ only as it states."""
    _require(
        rule.status in get_args(Status), f"gives the status {rule.status!r}, not one of {get_args(Status)}"
    )
    starts, stops = rule.spans[..., 0], rule.spans[..., 1]
    _require(len(starts) and (starts < stops).all() and rule.bits >= 0, "gives a rule no use, size or price")
    _require((span[:, 0] <= starts).all() and (stops <= span[:, 1]).all(), "places a rule outside its join")
    uses = [x[tuple(map(slice, start, stop))] for start, stop in zip(starts, stops, strict=True)]
    if rule.orientations is not None:
        uses = [_turned_back(use, int(o)) for use, o in zip(uses, np.ravel(rule.orientations), strict=True)]
    wrong = [np.any(use != uses[0], axis=tuple(range(len(span), x.ndim))).sum() for use in uses]
    stated = 0 if rule.mismatches is None else rule.mismatches
    _require(np.equal(wrong, stated).all(), "gives one rule places that hold different things")


def _turned_back(use: Codes, orientation: int) -> Codes:
    use = use.swapaxes(0, 1) if orientation & 4 else use
    return use[:: -1 if orientation & 2 else 1, :: -1 if orientation & 1 else 1]


def _tree(x: Codes) -> Tree:
    """A tree of two levels where the object has room for them, and of one otherwise."""
    shape = tree_shape(x.shape)
    least = kind_of(shape).balanced_leaf
    return BalancedTree(leaf=max(1, min(shape) // (4 if min(shape) >= 4 * least else 2))).tile(shape)


def _shown(params: dict[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, default=lambda value: type(value).__name__)
