"""The paper's genetic algorithm over strings of one length (§4.1)."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.checks import whole_number
from .population import Population, Strings, keys_of
from .protocol import checked_rewards
from .variation import cross, distinct_strings, mutate, tournament

# Even if half of all children were duplicates, this many rounds would leave none to replace.
_BREEDING_ROUNDS = 24
_LARGEST = 2**31 - 1


class StringSearch:
    """Evolve strings toward any reward. The defaults are the paper's settings.

    The caller owns the loop, and larger rewards are better::

        search = StringSearch(seed=7)
        for _ in range(100):
            search.tell(objective(search.ask()))

    Args:
        length: Symbols in each string.
        symbols: Size of the alphabet; strings hold the integers below it.
        population: Strings that survive each generation, all different.
        offspring: New strings in each generation after the first.
        crossover: Probability that a child comes from two-point crossover, not from one parent.
        mutation: Probability that each symbol of a child is redrawn; None is ``2 / length``.
        seed: Seed of the search's own random generator.
    """

    kind: ClassVar[str] = "strings"

    def __init__(
        self,
        *,
        length: int = 128,
        symbols: int = 8,
        population: int = 10_000,
        offspring: int = 5_000,
        crossover: float = 0.9,
        mutation: float | None = None,
        seed: int = 0,
    ) -> None:
        self._length = whole_number("length", length, least=2, most=_LARGEST)
        self._symbols = whole_number("symbols", symbols, least=2, most=_LARGEST)
        self._population = whole_number("population", population, least=1, most=_LARGEST)
        self._offspring = whole_number("offspring", offspring, least=1, most=_LARGEST)
        self._crossover = _probability("crossover", crossover)
        self._mutation = 2 / self._length if mutation is None else _probability("mutation", mutation)
        self._seed = whole_number("seed", seed, least=0)

        space = self._symbols ** min(self._length, 64)  # exact wherever it could be too small
        if space < self._population + self._offspring:
            raise ValueError(
                f"only {space:,} strings of length {length} over {symbols} symbols exist, too few for a "
                f"population of {population:,} plus {offspring:,} offspring; "
                "lower those, or raise length or symbols"
            )

        self._rng = np.random.default_rng(self._seed)
        self._generation = -1
        self._members = Population(self._random(0), np.empty(0), frozenset())
        self._asked: Strings | None = None

    def ask(self) -> NDArray[np.int64]:
        """The strings to score, one a row: first the starting population, from then on offspring.

        They differ from each other and from every member. Until `tell`, each call returns a copy of
        the same batch.
        """
        if self._asked is None:
            self._asked = self._new_offspring() if self._members else self._random(self._population)
        return self._asked.astype(np.int64)

    def tell(self, rewards: ArrayLike) -> None:
        """Take one finite reward for each string asked, and keep the best of old and new.

        Rewards that are refused change nothing, so the call can be repeated.
        """
        if self._asked is None:
            raise RuntimeError("no strings are waiting for rewards; call ask() before each tell()")
        values = checked_rewards(rewards, len(self._asked))
        self._members = self._members.survivors(self._asked, values, self._population)
        self._asked = None
        self._generation += 1

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""
        return self._generation

    @property
    def best(self) -> NDArray[np.int64]:
        """The string with the largest reward so far; the earliest, if several have it."""
        return np.array(self._ranked().strings[0], dtype=np.int64)

    @property
    def best_score(self) -> float:
        """The reward of `best`."""
        return float(self._ranked().rewards[0])

    def top(self, k: int) -> NDArray[np.int64]:
        """The `k` best strings, one a row, best first; the whole population if it is smaller."""
        return self._ranked().strings[: whole_number("k", k, least=0)].astype(np.int64)

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again."""
        return {
            "length": self._length,
            "symbols": self._symbols,
            "population": self._population,
            "offspring": self._offspring,
            "crossover": self._crossover,
            "mutation": self._mutation,
            "seed": self._seed,
        }

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        if not self._members:
            return f"<StringSearch({settings}), not started>"
        return f"<StringSearch({settings}), generation {self.generation}, best score {self.best_score:.4g}>"

    @property
    def _shape(self) -> tuple[int, ...]:
        return (self._length,)

    def _ranked(self) -> Population:
        if not self._members:
            raise RuntimeError("nothing has been scored yet; call tell() with the rewards of ask() first")
        return self._members

    def _random(self, count: int) -> Strings:
        return distinct_strings(self._rng, count, self._length, self._symbols)

    def _children(self, count: int) -> Strings:
        children = tournament(self._rng, self._members.strings, count)
        cross(self._rng, children, tournament(self._rng, self._members.strings, count), self._crossover)
        mutate(self._rng, children, self._symbols, self._mutation)
        return children

    def _new_offspring(self) -> Strings:
        """Children that equal neither a member nor each other."""
        found: dict[bytes, None] = {}  # a set that keeps its order, whatever the hash seed

        def admit(strings: Strings) -> None:
            found.update((key, None) for key in keys_of(strings) if key not in self._members.keys)

        for _ in range(_BREEDING_ROUNDS):
            admit(self._children(self._offspring - len(found)))
            if len(found) == self._offspring:
                break
        else:
            # Breeding is stuck. Of this many distinct strings, at most `population` are members.
            admit(self._random(self._population + self._offspring))
        flat = np.frombuffer(b"".join(found), dtype=self._members.strings.dtype)
        return flat.reshape(-1, self._length)[: self._offspring]


def _probability(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} is a probability, so it must be from 0 to 1, not {value}")
    return float(value)
