"""The genetic search over strings (§4.1)."""

from collections.abc import Callable, Iterable, Mapping, Set
from copy import copy
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from .._util.checks import Floats, frozen, whole_number
from .base import NOT_SCORED, checked_rewards, generator_at, spread_out
from .string_space import (
    Decoded,
    Fixed,
    StringAlphabet,
    Strings,
    Symbol,
    Template,
    cross,
    distinct_strings,
    mutate,
    tournament,
)

# Even if half of all children were duplicates, this many rounds would leave none to replace.
_BREEDING_ROUNDS = 24
_LARGEST = 2**31 - 1
_PAPER_LENGTH = 128


def keys_of(strings: Strings) -> list[bytes]:
    """Each string's own bytes, so that keys are equal exactly when strings are."""
    whole_row = np.dtype((np.void, strings.shape[1] * strings.itemsize))
    return cast(list[bytes], strings.view(whole_row).ravel().tolist())


@dataclass(frozen=True, eq=False)
class Population:
    """Members in order of reward, best first; among equals, the elder first.

    It is replaced rather than changed, so an interrupt never finds it half updated.
    """

    strings: Strings
    rewards: Floats
    keys: frozenset[bytes]

    def __len__(self) -> int:
        return len(self.strings)

    def survivors(self, newcomers: Strings, rewards: Floats, size: int) -> "Population":
        """The best `size` of the members and the newcomers, which differ from them and each other."""
        strings = np.concatenate([self.strings, newcomers])
        rewards = np.concatenate([self.rewards, rewards])
        kept, dropped = np.split(np.argsort(-rewards, kind="stable"), [size])
        entering, leaving = kept[kept >= len(self)], dropped[dropped < len(self)]
        keys = self.keys.symmetric_difference(keys_of(strings[np.concatenate([entering, leaving])]))
        return Population(strings[kept], rewards[kept], keys)


class _Asked(NamedTuple):
    strings: Strings
    random_state: Mapping[str, Any]


class _Told(NamedTuple):
    generation: int
    members: Population
    random_state: Mapping[str, Any]


class StringSearch:
    """Evolve strings toward any reward. The defaults are the paper's settings.

    The caller owns the loop, and larger rewards are better::

        search = StringSearch(seed=7)
        for _ in range(100):
            search.tell(objective(search.ask()))

    Args:
        length: Symbols in each string; by default those of the starting strings, or else 128.
        symbols: Size of the alphabet, by default 8. Without `alphabet`, a string is an int64 array of
            the integers below it, and a batch has a string in each row.
        alphabet: The characters of a str, such as "ACGT": then a string is a str. Or a list of str or
            whole numbers, such as note names: then a string is a list of them. A batch is a list.
        start: Strings to begin with. Their mutants fill the rest of the starting population.
        fixed: Positions, counted from 0, that never change: ``{position: symbol}``, or just the
            positions, which then keep the symbols of `start`.
        population: Strings that survive each generation, all different.
        offspring: New strings in each generation after the first.
        crossover: Probability that a child comes from two-point crossover, not from one parent.
        mutation: Probability that each free symbol of a child is redrawn; None is 2 over their number.
        seed: Seed of the search's own random generator.
    """

    kind: ClassVar[str] = "strings"

    def __init__(
        self,
        *,
        length: int | None = None,
        symbols: int | None = None,
        alphabet: str | Iterable[Symbol] | None = None,
        start: Iterable[Decoded] | None = None,
        fixed: Fixed | None = None,
        population: int = 10_000,
        offspring: int = 5_000,
        crossover: float = 0.9,
        mutation: float | None = None,
        seed: int = 0,
    ) -> None:
        self._alphabet = StringAlphabet(symbols, alphabet)
        given = [] if start is None else self._alphabet.encode(start)
        if length is None:
            length = len(given[0]) if given else _PAPER_LENGTH
        length = whole_number("length", length, least=2, most=_LARGEST)
        self._template = Template(length, () if fixed is None else fixed, self._alphabet, given)
        self._population = whole_number("population", population, least=1, most=_LARGEST)
        self._offspring = whole_number("offspring", offspring, least=1, most=_LARGEST)
        self._check_room()
        self._crossover = _probability("crossover", crossover)
        free = self._template.free
        self._mutation = min(1.0, 2 / free) if mutation is None else _probability("mutation", mutation)
        self._seed = whole_number("seed", seed, least=0)

        distinct = list(dict.fromkeys(map(tuple, given)))
        if len(distinct) > self._population:
            raise ValueError(
                f"{len(distinct):,} starting strings exceed the population of {population:,}; raise that"
            )
        narrowest = np.min_scalar_type(self._alphabet.symbols - 1)
        self._start = self._template.strip(np.array(distinct, narrowest).reshape(-1, length))

        # Each is replaced rather than changed, so an interrupt never finds the search half updated.
        self._asked: _Asked | None = None
        nobody = Population(self._start[:0], np.empty(0), frozenset())
        self._told = _Told(-1, nobody, np.random.PCG64(self._seed).state)

    def ask(self) -> Decoded:
        """The strings to score: first the starting population, from then on offspring.

        They differ from each other and from every member. Until `tell`, each call returns a copy of
        the same batch.
        """
        return self._alphabet.decode(self.ask_codes())

    def tell(self, rewards: ArrayLike) -> None:
        """Take one finite reward for each string asked, and keep the best of old and new.

        Rewards that are refused change nothing, so the call can be repeated.
        """
        if self._asked is None:
            raise RuntimeError("no strings are waiting for rewards; call ask() before each tell()")
        strings, random_state = self._asked
        values = checked_rewards(rewards, len(strings))
        members = self._told.members.survivors(strings, values, self._population)
        self._asked, self._told = None, _Told(self.generation + 1, members, random_state)

    def rescore(self, objective: Callable[[Decoded], ArrayLike]) -> None:
        """Score the population again, under an objective that has changed, and rank it by the new rewards."""
        members = self._ranked()
        rewards = checked_rewards(objective(self.top(len(members))), len(members))
        order = np.argsort(-rewards, kind="stable")
        members = Population(members.strings[order], rewards[order], members.keys)
        self._asked, self._told = None, self._told._replace(members=members)

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""
        return self._told.generation

    @property
    def best(self) -> Decoded:
        """The string with the largest reward so far; the earliest, if several have it."""
        return self.top(1)[0]

    @property
    def best_score(self) -> float:
        """The reward of `best`."""
        return float(self._ranked().rewards[0])

    def top(self, k: int, *, min_distance: int = 1) -> Decoded:
        """A batch of the `k` best members, best first; fewer, if the population has no more.

        Each differs from all better ones in the batch at `min_distance` positions or more.
        """
        strings = self._ranked().strings
        chosen = strings[spread_out(strings[..., None], k, min_distance)]
        return self._alphabet.decode(self._template.fill(chosen))

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again."""
        alphabet, template = self._alphabet, self._template
        start = alphabet.decode(template.fill(self._start))
        steering = {
            "alphabet": copy(alphabet.names),
            "start": start.tolist() if alphabet.names is None else start,
            "fixed": {position: alphabet.symbol(code) for position, code in sorted(template.fixed.items())},
        }
        return {
            "length": template.length,
            "symbols": alphabet.symbols,
            "population": self._population,
            "offspring": self._offspring,
            "crossover": self._crossover,
            "mutation": self._mutation,
            "seed": self._seed,
        } | {name: value for name, value in steering.items() if value}

    def __repr__(self) -> str:
        brief = {name: value for name, value in self.settings.items() if name not in ("start", "fixed")}
        settings = ", ".join(f"{name}={value!r}" for name, value in brief.items())
        if self.generation < 0:
            return f"<StringSearch({settings}), not started>"
        return f"<StringSearch({settings}), generation {self.generation}, best score {self.best_score:.4g}>"

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A new search from `settings` that have been through JSON."""
        fixed = {int(position): symbol for position, symbol in settings.get("fixed", {}).items()}
        return cls(**{**settings, "fixed": fixed})

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one string."""
        return (self._template.length,)

    def ask_codes(self) -> Strings:
        """The batch of `ask`, with each symbol as its place in the alphabet."""
        if self._asked is None:
            rng = generator_at(self._told.random_state)
            strings = self._first(rng) if self.generation < 0 else self._next(rng)
            self._asked = _Asked(frozen(strings), rng.bit_generator.state)
        return self._template.fill(self._asked.strings)

    def codes_of(self, string: Decoded) -> list[int]:
        """Each symbol's place in the alphabet."""
        return self._alphabet.encode([string])[0]

    def state(self) -> dict[str, Any]:
        """The population and the random generator, as of the last `tell`."""
        members = self._ranked()
        return {  # These names and layouts are part of the run folder's format.
            "generation": self.generation,
            "random_state": self._told.random_state,
            "strings": members.strings,
            "rewards": members.rewards,
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state` of a search with the same settings."""
        strings = np.ascontiguousarray(state["strings"], self._start.dtype)
        if strings.max(initial=0) >= self._alphabet.symbols:
            raise ValueError("its population has symbols outside the alphabet")
        if strings.shape != (self._population, self._template.free):
            raise ValueError(f"its population has the shape {strings.shape}")
        rewards = checked_rewards(state["rewards"], len(strings))
        members = Population(strings, rewards, frozenset(keys_of(strings)))
        generation = whole_number("generation", state["generation"], least=0)
        random_state = generator_at(state["random_state"]).bit_generator.state
        self._asked, self._told = None, _Told(generation, members, random_state)

    def _check_room(self) -> None:
        free, symbols = self._template.free, self._alphabet.symbols
        space = symbols ** min(free, 64)  # exact wherever it could be too small
        if space < self._population + self._offspring:
            raise ValueError(
                f"only {space:,} strings with {free} free positions over {symbols} symbols exist, too few "
                f"for a population of {self._population:,} plus {self._offspring:,} offspring; "
                "lower those, or allow more positions or symbols"
            )

    def _ranked(self) -> Population:
        if self.generation < 0:
            raise RuntimeError(NOT_SCORED)
        return self._told.members

    def _first(self, rng: Generator) -> Strings:
        if not len(self._start):
            return self._random(rng, self._population)

        def mutants(count: int) -> Strings:
            strings = self._start[rng.integers(len(self._start), size=count)]
            mutate(rng, strings, self._alphabet.symbols, self._mutation)
            return strings

        others = self._novel(rng, mutants, self._population - len(self._start), set(keys_of(self._start)))
        return np.concatenate([self._start, others])

    def _next(self, rng: Generator) -> Strings:
        members = self._told.members

        def children(count: int) -> Strings:
            strings = tournament(rng, members.strings, count)
            cross(rng, strings, tournament(rng, members.strings, count), self._crossover)
            mutate(rng, strings, self._alphabet.symbols, self._mutation)
            return strings

        return self._novel(rng, children, self._offspring, members.keys)

    def _novel(
        self, rng: Generator, breed: Callable[[int], Strings], count: int, known: Set[bytes]
    ) -> Strings:
        """`count` strings from `breed` that equal neither a known one nor each other."""
        found: dict[bytes, None] = {}  # a set that keeps its order, whatever the hash seed

        def admit(strings: Strings) -> None:
            found.update((key, None) for key in keys_of(strings) if key not in known)

        for _ in range(_BREEDING_ROUNDS):
            admit(breed(count - len(found)))
            if len(found) == count:
                break
        else:
            # Breeding is stuck. Of this many distinct strings, at least `count` are not known.
            admit(self._random(rng, len(known) + count))
        return np.frombuffer(b"".join(found), self._start.dtype).reshape(-1, self._template.free)[:count]

    def _random(self, rng: Generator, count: int) -> Strings:
        return distinct_strings(rng, count, self._template.free, self._alphabet.symbols)


def _probability(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number from 0 to 1, not {value!r}")
    if not 0 <= float(value) <= 1:
        raise ValueError(f"{name} is a probability, so it must be from 0 to 1, not {value}")
    return float(value)
