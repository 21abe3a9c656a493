"""What the string and grid searches share: a ranked population of arrays, and the shares of mutations."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from .._util.checks import Floats, frozen, real_number, whole_number
from .base import BaseSearch, checked_rewards, spread_out

Members: TypeAlias = NDArray[np.unsignedinteger[Any]]
"""Candidates along the first axis, C-contiguous, in the narrowest type that holds their values."""


class _Batch(NamedTuple):
    candidates: Members
    random_state: Mapping[str, Any]


class _Population(NamedTuple):
    generation: int
    members: Members
    """Best first."""
    rewards: Floats
    random_state: Mapping[str, Any]


class PopulationSearch(BaseSearch[_Batch, _Population]):
    """The best of parents and offspring survive. A subclass says how they are bred and handed out.

    Args:
        start: The members to begin with, if any. Their shape and type are those of all members.
        values: Each place of a member holds one of the integers below this.
    """

    _younger_wins_ties = True

    def __init__(self, shape: tuple[int, ...], settings: dict[str, Any], start: Members, values: int) -> None:
        super().__init__(shape, settings, starting=len(start))
        self._start, self._values = start, values

    def rescore(self, objective: Callable[[Any], ArrayLike]) -> None:
        """Score the population again, under an objective that has changed, and rank it by the new rewards."""
        told = self._scored()
        rewards = checked_rewards(objective(self._decode(told.members)), len(told.members))
        order = np.argsort(-rewards, kind="stable")
        self._asked, self._told = None, told._replace(members=told.members[order], rewards=rewards[order])

    @property
    def best_score(self) -> float:
        """The reward of `best`."""
        return float(self._scored().rewards[0])

    def top(self, k: int, *, min_distance: int = 1) -> Any:
        """A batch of the `k` best members, best first; fewer, if the population has no more.

        Each differs from all better ones in the batch at `min_distance` positions or more.
        """
        members = self._scored().members
        return self._decode(members[spread_out(members.reshape(len(members), -1, 1), k, min_distance)])

    def state(self) -> dict[str, Any]:
        """The population and the random generator, as of the last `tell`."""
        told = self._scored()
        return {  # These names and layouts are part of the run folder's format.
            "generation": told.generation,
            "random_state": told.random_state,
            self.kind: told.members,
            "rewards": told.rewards,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state` of a search with the same settings."""
        members = np.asarray(state[self.kind])
        if members.shape != (self._settings["population"], *self._start.shape[1:]):
            raise ValueError(f"its population has the shape {members.shape}")
        if members.dtype.kind not in "iub" or members.min() < 0 or int(members.max()) >= self._values:
            raise ValueError(f"its population has other values than 0 to {self._values - 1}")
        told = _Population(
            generation=whole_number("generation", state["generation"], least=0),
            members=np.ascontiguousarray(members, self._start.dtype),
            rewards=checked_rewards(state["rewards"], len(members)),
            random_state=_generator_at(state["random_state"]).bit_generator.state,
        )
        self._asked, self._told = None, told

    @abstractmethod
    def _founders(self, rng: Generator, count: int) -> Members:
        """The starting population."""

    @abstractmethod
    def _children(self, rng: Generator, parents: Members, count: int) -> Members:
        """Offspring of parents that are ranked best first."""

    def _breed(self) -> _Batch:
        if self._told is None:
            rng = Generator(np.random.PCG64(self._settings["seed"]))
            members = self._founders(rng, self._settings["population"])
        else:
            rng = _generator_at(self._told.random_state)
            members = self._children(rng, self._told.members, self._settings["offspring"])
        return _Batch(frozen(members), rng.bit_generator.state)

    def _select(self, batch: _Batch, rewards: Floats) -> _Population:
        groups = [(batch.candidates, rewards)]
        if self._told is not None:  # the sort is stable, so the first group wins a tie
            groups.insert(1 if self._younger_wins_ties else 0, (self._told.members, self._told.rewards))
        members, rewards = map(np.concatenate, zip(*groups, strict=True))
        kept = np.argsort(-rewards, kind="stable")[: self._settings["population"]]
        return _Population(self.generation + 1, members[kept], rewards[kept], batch.random_state)


def checked_shares(given: object, mutations: Collection[str]) -> dict[str, float]:
    """The shares above 0, in the order of `mutations`, so that the caller's order decides nothing."""
    if not isinstance(given, Mapping):
        raise TypeError(f"mutations must be a dict such as {{'redraw': 1, 'copy': 2}}, not {given!r}")
    for name, share in given.items():
        if name not in mutations:
            raise ValueError(f"unknown mutation {name!r}; choose among {', '.join(mutations)}")
        if not 0 <= real_number(f"the share of {name}", share) <= 1e100:
            raise ValueError(f"the share of {name} must be finite and not negative, not {share}")
    shares = {name: float(given[name]) for name in mutations if given.get(name)}
    if not shares:
        raise ValueError("no mutation has a share above 0; give one or more")
    return shares


def _generator_at(state: Mapping[str, Any]) -> Generator:
    rng = Generator(np.random.PCG64(0))
    rng.bit_generator.state = state
    return rng
