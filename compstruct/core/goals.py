"""What a search may be asked to maximise: the profile shapes of §3.2, or level values of the user's own."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from .._util.checks import Codes, Floats, Indices, is_listing, positive, real_number, whole_number
from .._util.units import plural
from . import _kernel
from .capabilities import capabilities
from .coder import Coder
from .objects import describe_shape
from .profile import DEFAULT_POWER, level_values, unrounded
from .tree import Tree, root_alone
from .walk import walk

NAMES = ("compositionality", "structure", "scale", "accumulation", "target")

_ACCUMULATION_POWER = 0.25  # at the paper's power, a search gives up the first join for the later ones
_LEAD = 2.0  # the factor by which a characteristic scale is to exceed the other levels
_WIDTH_TOLERANCE = 1.1  # a level's mean width is rarely a round number
_OWN_OPTIONS = {"width": ("scale", "32"), "levels": ("target", "[0, 0.5, 0.5]")}


@dataclass(frozen=True)
class Goal:
    """An objective without its coder and tree. `Objective` documents the fields."""

    name: str = "compositionality"
    p: float = DEFAULT_POWER
    width: int | None = None
    levels: tuple[float, ...] | None = None
    weights: tuple[float, ...] | None = None
    per_bit: float | None = None

    @classmethod
    def of(cls, name: Any, p: Any, width: Any, levels: Any, weights: Any, per_bit: Any = None) -> Goal:
        """The goal of a user's arguments, after checking them."""
        if not isinstance(name, str) or name not in NAMES:
            raise ValueError(f"unknown objective {name!r}; choose among {', '.join(NAMES)}")
        for option, value in ("width", width), ("levels", levels):
            owner, example = _OWN_OPTIONS[option]
            if value is None and name == owner:
                raise ValueError(f"the objective {name!r} needs its {option}, such as {option}={example}")
            if value is not None and name != owner:
                raise ValueError(f"{option} belongs to the objective {owner!r}, not {name!r}; leave it out")
        if weights is not None:
            if name == "structure":
                raise ValueError("the objective 'structure' has no levels to weigh; leave out weights")
            if not any(weights := _per_level("weights", weights)):
                raise ValueError("weights are all 0; give one level or more a weight above 0")
        per_bit = None if per_bit is None else _checked_per_bit(per_bit, name)
        width = None if width is None else whole_number("width", width, least=2)
        levels = None if levels is None else _per_level("levels", levels)
        if p is None:
            p = _ACCUMULATION_POWER if name == "accumulation" else DEFAULT_POWER
        return cls(name, positive("p", p), width, levels, weights, per_bit)

    def check(self, tree: Tree) -> None:
        """Refuse a tree whose levels are not those that this goal speaks of."""
        for option, values in ("target levels", self.levels), ("weights", self.weights):
            if values is not None and len(values) != len(tree.level_joins):
                raise ValueError(f"got {len(values)} {option}, but {_levels_of(tree)}; give one for each")
        if self.name == "scale" and not tree.join_count:  # 0 would rank it above most others
            raise ValueError(f"too short to have a level: got {describe_shape(tree.shape)}; leave it out")
        if self.name == "scale":
            self._chosen_level(tree)
        elif self.name == "accumulation" and not tree.layout.is_chain:
            raise ValueError("accumulation is measured on a chain; leave out the tree, or give a chain")

    def scores(
        self, coder: Coder[Any], objects: Codes, tree: Tree, boundaries: Indices | None, workers: int
    ) -> Floats:
        """One for each object of a stack, on a tree that has passed `check`."""
        if not tree.join_count and self.name != "structure":  # too short to hold a pattern
            return np.zeros(len(objects))
        if self.name == "structure":
            # The root's model is all that counts, and only one that is built from its parts' needs them.
            tree = tree if capabilities(coder).takes_parts else root_alone(tree.shape)
            return walk(coder, objects, tree, boundaries, workers).model_bits
        bits, model_bits, data_bits = walk(coder, objects, tree, boundaries, workers)
        rewards = self._rewards(bits, tree)
        return (
            rewards if self.per_bit is None else _per_bit(rewards, model_bits + data_bits, tree, self.per_bit)
        )

    def _rewards(self, bits: Floats, tree: Tree) -> Floats:
        if self.name == "accumulation":
            pieces = tree.layout.spans[1::2]  # a chain's odd nodes
            added = np.diff(pieces)[..., 0].prod(axis=1)
            return _power_means(bits / added, self.weights, self.p)
        values, scores = level_values(bits, tree, self.p)
        if self.name == "compositionality":
            if self.weights is None:
                return scores
            return unrounded(_power_means(values, self.weights, self.p), tree, self.p)
        # What is unwanted takes the power 1/p, so that a lower p presses on the worst level here too.
        if self.levels is not None:
            return 0.0 - _power_means(np.abs(values - self.levels), self.weights, 1 / self.p)
        chosen = self._chosen_level(tree)
        weights = np.array(self.weights or np.ones(values.shape[1]))
        weights[chosen] = 0
        # A norm, not a mean: it is never below the largest rival, so a positive reward proves the lead.
        rivals = np.ascontiguousarray((values * weights)[:, weights > 0])
        lead: Floats = values[:, chosen] - _LEAD * _norms(rivals, 1 / self.p)
        return lead

    def _chosen_level(self, tree: Tree) -> int:
        assert self.width is not None
        misses = np.abs(np.log(tree.level_widths) - math.log(self.width))
        if misses.min() > math.log(_WIDTH_TOLERANCE):
            raise ValueError(f"no level is {self.width:,} wide: {_levels_of(tree)}; choose one of those")
        if np.count_nonzero(misses == misses.min()) > 1:
            raise ValueError(f"several levels are {self.width:,} wide; choose a balanced tree")
        return int(misses.argmin())


def _per_bit(rewards: Floats, total_bits: Floats, tree: Tree, power: float) -> Floats:
    """An object that takes no bits gets 0."""
    # math.pow, since the last bit of NumPy's depends on the processor's vector instructions.
    size = math.prod(tree.shape)
    costs = np.array([math.pow(max(bits, 0) / size, power) for bits in total_bits.tolist()])
    shares: Floats = np.divide(rewards, costs, out=np.zeros_like(rewards), where=costs > 0)
    return shares


def _power_means(values: Floats, weights: tuple[float, ...] | None, p: float) -> Floats:
    shares = np.ones(values.shape[1]) if weights is None else np.array(weights) / max(weights)
    means = np.empty(len(values))
    _kernel.power_means(values, shares, min(p, 1e300), means)
    return means


def _norms(values: Floats, power: float) -> Floats:
    if not values.shape[1]:
        return np.zeros(len(values))
    # Beyond e^200 the factor ranks candidates no differently, and would soon overflow.
    return _power_means(values, None, power) * math.exp(min(math.log(values.shape[1]) / power, 200))


def _checked_per_bit(power: Any, name: str) -> float | None:
    if not 0 <= real_number("per_bit", power) <= 1:
        raise ValueError(f"per_bit must be from 0 to 1, not {power}")
    if power and name != "compositionality":
        raise ValueError(f"per_bit belongs to the objective 'compositionality', not {name!r}; leave it out")
    return float(power) or None


def _per_level(option: str, values: object) -> tuple[float, ...]:
    wanted = f"{option} must be a list of numbers, one for each level from the finest"
    if not is_listing(values):
        raise TypeError(f"{wanted}, not {values!r}")
    # As Python's own numbers: a float32 would overflow in the comparison below.
    numbers: list[Any] = [number.tolist() if hasattr(number, "tolist") else number for number in values]
    for number in numbers:
        if isinstance(number, bool) or not isinstance(number, Real):
            raise TypeError(f"{wanted}, but one is {number!r}")
    if not numbers or not all(0 <= number <= 1e100 for number in numbers):
        raise ValueError(f"{wanted}, each finite and not negative")
    return tuple(map(float, numbers))


def _levels_of(tree: Tree) -> str:
    widths = [f"{width:.0f}" for width in tree.level_widths]
    shown = ", ".join(widths if len(widths) <= 12 else [*widths[:6], "...", *widths[-2:]])
    count = plural(len(widths), "level")
    return f"the tree over {describe_shape(tree.shape)} has {count} (widths {shown})"
