"""The search over grids of a few colours, which mutates their pixels directly."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from .._util.checks import whole_number
from .grid_mutations import MUTATIONS
from .population import Members, PopulationSearch, checked_shares

_DEFAULT_SIZE = 64
_DEFAULT_MUTATIONS = {"redraw": 3, "erase": 3, "copy": 3, "fold": 4, "rosette": 2, "reflect": 1, "revise": 4}
_LONGEST_SIDE = 4096
_MOST_PIXELS = 2**28  # in a population and its offspring together
_SECOND_MUTATION = 0.3  # the chance of one
_TRIES = 20  # for a child that is new; the chosen mutations may be unable to make one


class GridSearch(PopulationSearch):
    """Evolve square grids of a few colours toward any reward, by drawing, copying and folding blocks.

    The caller owns the loop, and larger rewards are better::

        search = GridSearch(seed=7)
        objective = Objective(p=0.25, per_bit=0.75)
        for _ in range(300):
            search.tell(objective(search.ask()))

    A batch is an int64 array of shape (B, H, W, 1). The younger wins a tie, so a population can drift.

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

    kind = "grids"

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
        colours = whole_number("colours", colours, least=2, most=256)
        given = [] if start is None else _checked_start(start, colours)
        if size is None:
            size = len(given[0]) if given else _DEFAULT_SIZE
        size = whole_number("size", size, least=4, most=_LONGEST_SIDE)
        population = whole_number("population", population, least=1)
        offspring = whole_number("offspring", offspring, least=1)
        if (count := population + offspring) * size**2 > _MOST_PIXELS:
            raise ValueError(
                f"{count:,} grids of {size:,}×{size:,} exceed {_MOST_PIXELS:,} pixels; "
                "lower the size, the population or the offspring"
            )
        for rows, columns in (grid.shape for grid in given):
            if (rows, columns) != (size, size):
                raise ValueError(f"a starting grid is {columns}×{rows}; give grids of {size}×{size}")

        distinct = np.array(list({grid.tobytes(): grid for grid in given}.values()), np.uint8)
        settings = {
            "size": size,
            "colours": colours,
            "population": population,
            "offspring": offspring,
            "mutations": checked_shares(_DEFAULT_MUTATIONS if mutations is None else mutations, MUTATIONS),
            "seed": whole_number("seed", seed, least=0),
            "start": distinct.tolist(),
        }
        super().__init__((size, size, 1), settings, distinct.reshape(-1, size, size), colours)

    def _decode(self, candidates: Members) -> NDArray[np.int64]:
        return candidates[..., None].astype(np.int64)

    def _founders(self, rng: Generator, count: int) -> Members:
        given = self._start if len(self._start) else np.zeros((1, *self.shape[:2]), np.uint8)
        return np.concatenate([given, self._children(rng, given, count - len(given))])

    def _children(self, rng: Generator, parents: Members, count: int) -> Members:
        """Mutants of random parents. One that equals a parent or a sibling is mutated further."""
        shares = self._settings["mutations"]
        mutations, bounds = [MUTATIONS[name] for name in shares], np.cumsum(list(shares.values()))
        known = {grid.tobytes() for grid in parents}
        children = parents[rng.integers(len(parents), size=count)]
        for child in children:
            for _ in range(_TRIES):
                for draw in rng.random(1 + (rng.random() < _SECOND_MUTATION)):
                    mutations[bounds.searchsorted(draw * bounds[-1])](rng, child, self._values)
                if child.tobytes() not in known:
                    break
            known.add(child.tobytes())
        return children


def _checked_start(start: object, colours: int) -> list[Members]:
    wanted = "start must be a list of integer grids, each of shape (H, W) or (H, W, 1)"
    if not isinstance(start, Iterable):
        raise TypeError(f"{wanted}, not {start!r}")
    grids = []
    for grid in map(np.asarray, start):
        if grid.dtype.kind not in "iub":
            raise TypeError(f"{wanted}, but one holds {grid.dtype}")
        if grid.ndim < 2 or grid.shape[2:] not in ((), (1,)) or grid.shape[1] == 1:
            raise ValueError(f"{wanted}, but one has the shape {grid.shape}")
        if grid.min(initial=0) < 0 or int(grid.max(initial=0)) >= colours:
            raise ValueError(
                f"a starting grid holds {grid.min()} to {grid.max()}, but the colours are 0 to "
                f"{colours - 1}; renumber it, or allow more colours"
            )
        grids.append(grid.reshape(grid.shape[:2]).astype(np.uint8))
    return grids
