"""The search over grids of a few colours, which mutates their pixels directly."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from .._util.checks import Floats, whole_number
from .base import NOT_SCORED, checked_rewards, generator_at, spread_out
from .grid_mutations import MUTATIONS, Grid

_DEFAULT_SIZE = 64
_DEFAULT_MUTATIONS = {"redraw": 3, "erase": 3, "copy": 3, "fold": 4, "rosette": 2, "reflect": 1, "revise": 4}
_LONGEST_SIDE = 4096
_MOST_PIXELS = 2**28  # in a population and its offspring together
_SECOND_MUTATION = 0.3  # the chance of one
_TRIES = 20  # for a child that is new; the chosen mutations may be unable to make one


class _Asked(NamedTuple):
    grids: Grid
    random_state: Mapping[str, Any]


class _Told(NamedTuple):
    generation: int
    grids: Grid
    """(member, H, W), best first. Among equals the younger come first, so the search drifts on a plateau."""
    rewards: Floats
    random_state: Mapping[str, Any]


class GridSearch:
    """Evolve square grids of a few colours toward any reward, by drawing, copying and folding blocks.

    The caller owns the loop, and larger rewards are better::

        search = GridSearch(seed=7)
        objective = Objective(p=0.25, per_bit=0.75)
        for _ in range(300):
            search.tell(objective(search.ask()))

    Args:
        size: Pixels along each side; by default those of the starting grids, or else 64.
        colours: A pixel holds one of the integers below this, and 0 is the ground.
        start: (H, W) or (H, W, 1) grids to begin with, in place of a blank one. Their mutants fill the rest
            of the starting population.
        population: Grids that survive each generation.
        offspring: New grids in each generation after the first.
        mutations: How often each is chosen, by name: "redraw", "paint", "erase", "copy", "fold", "rosette",
            "reflect" and "revise". Those left out are never chosen. docs/grids.md describes them.
        seed: Seed of the search's own random generator.
    """

    kind: ClassVar[str] = "grids"

    def __init__(
        self,
        *,
        size: int | None = None,
        colours: int = 4,
        start: Iterable[ArrayLike] | None = None,
        population: int = 4,
        offspring: int = 8,
        mutations: Mapping[str, float] | None = None,
        seed: int = 0,
    ) -> None:
        self._colours = whole_number("colours", colours, least=2, most=256)
        given = [] if start is None else _checked_start(start, self._colours)
        if size is None:
            size = len(given[0]) if given else _DEFAULT_SIZE
        self._size = size = whole_number("size", size, least=4, most=_LONGEST_SIDE)
        self._population = whole_number("population", population, least=1)
        self._offspring = whole_number("offspring", offspring, least=1)
        if (count := self._population + self._offspring) * size**2 > _MOST_PIXELS:
            raise ValueError(
                f"{count:,} grids of {size:,}×{size:,} exceed {_MOST_PIXELS:,} pixels; "
                "lower the size, the population or the offspring"
            )
        self._mutations = _checked_mutations(_DEFAULT_MUTATIONS if mutations is None else mutations)
        self._seed = whole_number("seed", seed, least=0)

        for grid in given:
            if grid.shape != (size, size):
                rows, columns = grid.shape
                raise ValueError(f"a starting grid is {rows}×{columns}; give grids of {size}×{size}")
        self._start = list({grid.tobytes(): grid for grid in given}.values())
        if len(self._start) > self._population:
            raise ValueError(
                f"{len(self._start):,} starting grids exceed the population of {population:,}; raise that"
            )

        # Each is replaced rather than changed, so an interrupt never finds the search half updated.
        self._asked: _Asked | None = None
        nobody = np.empty((0, size, size), np.uint8)
        self._told = _Told(-1, nobody, np.empty(0), np.random.PCG64(self._seed).state)

    def ask(self) -> NDArray[np.int64]:
        """The (B, H, W, 1) grids to score: first the starting population, from then on offspring.

        Until `tell`, each call returns a copy of the same batch.
        """
        if self._asked is None:
            rng = generator_at(self._told.random_state)
            if self.generation < 0:
                founders = self._start or [np.zeros((self._size, self._size), np.uint8)]
                grids = founders + self._children(rng, founders, self._population - len(founders))
            else:
                grids = self._children(rng, list(self._told.grids), self._offspring)
            self._asked = _Asked(np.stack(grids), rng.bit_generator.state)
        return _as_images(self._asked.grids)

    def tell(self, rewards: ArrayLike) -> None:
        """Take one finite reward for each grid asked, and keep the best of old and new.

        Rewards that are refused change nothing, so the call can be repeated.
        """
        if self._asked is None:
            raise RuntimeError("no grids are waiting for rewards; call ask() before each tell()")
        newcomers, random_state = self._asked
        values = np.concatenate([checked_rewards(rewards, len(newcomers)), self._told.rewards])
        kept = np.argsort(-values, kind="stable")[: self._population]
        grids = np.concatenate([newcomers, self._told.grids])[kept]
        self._asked, self._told = None, _Told(self.generation + 1, grids, values[kept], random_state)

    def rescore(self, objective: Callable[[NDArray[np.int64]], ArrayLike]) -> None:
        """Score the population again, under an objective that has changed, and rank it by the new rewards."""
        told = self._scored()
        rewards = checked_rewards(objective(_as_images(told.grids)), len(told.grids))
        order = np.argsort(-rewards, kind="stable")
        self._asked, self._told = None, told._replace(grids=told.grids[order], rewards=rewards[order])

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""
        return self._told.generation

    @property
    def best(self) -> NDArray[np.int64]:
        """The grid with the largest reward so far; one of the latest, if several have it."""
        return _as_images(self._scored().grids[0])

    @property
    def best_score(self) -> float:
        """The reward of `best`."""
        return float(self._scored().rewards[0])

    def top(self, k: int, *, min_distance: int = 1) -> NDArray[np.int64]:
        """A batch of the `k` best members, best first; fewer, if the population has no more.

        Each differs from all better ones in the batch at `min_distance` pixels or more.
        """
        grids = self._scored().grids
        return _as_images(grids[spread_out(grids.reshape(len(grids), -1, 1), k, min_distance)])

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again."""
        return {
            "size": self._size,
            "colours": self._colours,
            "population": self._population,
            "offspring": self._offspring,
            "mutations": dict(self._mutations),
            "seed": self._seed,
        } | ({"start": [grid.tolist() for grid in self._start]} if self._start else {})

    def __repr__(self) -> str:
        brief = {name: value for name, value in self.settings.items() if name not in ("start", "mutations")}
        settings = ", ".join(f"{name}={value}" for name, value in brief.items())
        if self.generation < 0:
            return f"<GridSearch({settings}), not started>"
        return f"<GridSearch({settings}), generation {self.generation}, best score {self.best_score:.4g}>"

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one grid."""
        return self._size, self._size, 1

    def state(self) -> dict[str, Any]:
        """The population and the random generator, as of the last `tell`."""
        return self._scored()._asdict()  # these names and layouts are part of the run folder's format

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state` of a search with the same settings."""
        grids = np.asarray(state["grids"])
        if grids.shape != (self._population, self._size, self._size):
            raise ValueError(f"its population has the shape {grids.shape}")
        if not _has_only(grids, self._colours):
            raise ValueError(f"its population has other colours than 0 to {self._colours - 1}")
        rewards = checked_rewards(state["rewards"], len(grids))
        generation = whole_number("generation", state["generation"], least=0)
        random_state = generator_at(state["random_state"]).bit_generator.state
        self._asked, self._told = None, _Told(generation, grids.astype(np.uint8), rewards, random_state)

    def _scored(self) -> _Told:
        if self.generation < 0:
            raise RuntimeError(NOT_SCORED)
        return self._told

    def _children(self, rng: Generator, parents: list[Grid], count: int) -> list[Grid]:
        """Mutants of random parents. One that equals a parent or a sibling is mutated further."""
        mutations = [MUTATIONS[name] for name in self._mutations]
        bounds = np.cumsum(list(self._mutations.values()))
        known, children = {grid.tobytes() for grid in parents}, []
        for parent in rng.integers(len(parents), size=count).tolist():
            child = parents[parent].copy()
            for _ in range(_TRIES):
                for draw in rng.random(1 + (rng.random() < _SECOND_MUTATION)):
                    mutations[bounds.searchsorted(draw * bounds[-1])](rng, child, self._colours)
                if child.tobytes() not in known:
                    break
            known.add(child.tobytes())
            children.append(child)
        return children


def _as_images(grids: Grid) -> NDArray[np.int64]:
    return grids[..., None].astype(np.int64)


def _has_only(grids: NDArray[Any], colours: int) -> bool:
    return grids.dtype.kind in "iub" and grids.min(initial=0) >= 0 and int(grids.max(initial=0)) < colours


def _checked_start(start: object, colours: int) -> list[Grid]:
    wanted = "start must be a list of integer grids, each of shape (H, W) or (H, W, 1)"
    if not isinstance(start, Iterable):
        raise TypeError(f"{wanted}, not {start!r}")
    grids = []
    for grid in map(np.asarray, start):
        if grid.dtype.kind not in "iub":
            raise TypeError(f"{wanted}, but one holds {grid.dtype}")
        if grid.ndim < 2 or grid.shape[2:] not in ((), (1,)) or grid.shape[1] == 1:
            raise ValueError(f"{wanted}, but one has the shape {grid.shape}")
        if not _has_only(grid, colours):
            raise ValueError(
                f"a starting grid holds {grid.min()} to {grid.max()}, but the colours are 0 to "
                f"{colours - 1}; renumber it, or allow more colours"
            )
        grids.append(grid.reshape(grid.shape[:2]).astype(np.uint8))
    return grids


def _checked_mutations(given: object) -> dict[str, float]:
    """The shares above 0, in the table's order, so that the caller's order decides nothing."""
    if not isinstance(given, Mapping):
        raise TypeError(f"mutations must be a dict such as {{'redraw': 1, 'copy': 2}}, not {given!r}")
    for name, share in given.items():
        if name not in MUTATIONS:
            raise ValueError(f"unknown mutation {name!r}; choose among {', '.join(MUTATIONS)}")
        if isinstance(share, bool) or not isinstance(share, Real):
            raise TypeError(f"the share of {name} must be a number, not {share!r}")
        if not 0 <= float(share) <= 1e100:
            raise ValueError(f"the share of {name} must be finite and not negative, not {share}")
    shares = {name: float(given[name]) for name in MUTATIONS if given.get(name)}
    if not shares:
        raise ValueError("no mutation has a share above 0; give one or more")
    return shares
