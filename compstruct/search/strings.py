"""The genetic search over strings (§4.1)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, cast

import numpy as np
from numpy.random import Generator

from .._util.checks import real_number, whole_number
from .population import PopulationSearch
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


class StringSearch(PopulationSearch):
    """Evolve strings toward any reward. The defaults are the paper's settings.

    The caller owns the loop, and larger rewards are better::

        search = StringSearch(seed=7)
        for _ in range(100):
            search.tell(objective(search.ask()))

    The strings of a batch differ from each other and from every member. The elder wins a tie.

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

    kind = "strings"
    _younger_wins_ties = False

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
        self._alphabet = letters = StringAlphabet(symbols, alphabet)
        given = [] if start is None else letters.encode(start)
        if length is None:
            length = len(given[0]) if given else _PAPER_LENGTH
        length = whole_number("length", length, least=2, most=_LARGEST)
        self._template = template = Template(length, () if fixed is None else fixed, letters, given)
        population = whole_number("population", population, least=1, most=_LARGEST)
        offspring = whole_number("offspring", offspring, least=1, most=_LARGEST)
        _check_room(template.free, letters.symbols, population, offspring)

        narrowest = np.min_scalar_type(letters.symbols - 1)
        distinct = np.array(list(dict.fromkeys(map(tuple, given))), narrowest).reshape(-1, length)
        settings = {
            "length": length,
            "symbols": letters.symbols,
            "population": population,
            "offspring": offspring,
            "crossover": _probability("crossover", crossover),
            "mutation": _probability("mutation", min(1, 2 / template.free) if mutation is None else mutation),
            "seed": whole_number("seed", seed, least=0),
            "alphabet": letters.names,
            "start": distinct.tolist() if letters.names is None else letters.decode(distinct),
            "fixed": {position: letters.symbol(code) for position, code in sorted(template.fixed.items())},
        }
        super().__init__((length,), settings, template.strip(distinct), letters.symbols)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        fixed = {int(position): symbol for position, symbol in settings.get("fixed", {}).items()}
        return cls(**{**settings, "fixed": fixed})

    def ask_codes(self) -> Strings:
        """The batch of `ask`, with each symbol as its place in the alphabet."""
        return self._template.fill(self._pending().candidates)

    def codes_of(self, string: Decoded) -> list[int]:
        """Each symbol's place in the alphabet."""
        return self._alphabet.encode([string])[0]

    def _decode(self, candidates: Strings) -> Decoded:
        """The batch in the user's symbols. Members hold only their free positions."""
        return self._alphabet.decode(self._template.fill(candidates))

    def _founders(self, rng: Generator, count: int) -> Strings:
        if not len(self._start):
            return self._random(rng, count)

        def copies(count: int) -> Strings:
            return self._start[rng.integers(len(self._start), size=count)]

        return np.concatenate(
            [self._start, self._mutants(rng, copies, count - len(self._start), self._start)]
        )

    def _children(self, rng: Generator, parents: Strings, count: int) -> Strings:
        def crossed(count: int) -> Strings:
            strings = tournament(rng, parents, count)
            cross(rng, strings, tournament(rng, parents, count), self._settings["crossover"])
            return strings

        return self._mutants(rng, crossed, count, parents)

    def _mutants(self, rng: Generator, draw: Callable[[int], Strings], count: int, taken: Strings) -> Strings:
        """`count` mutants of strings from `draw`, which equal neither a taken string nor each other."""
        known = set(_keys(taken))
        found: dict[bytes, None] = {}  # a set that keeps its order, whatever the hash seed

        def admit(strings: Strings) -> None:
            found.update((key, None) for key in _keys(strings) if key not in known)

        for _ in range(_BREEDING_ROUNDS):
            strings = draw(count - len(found))
            mutate(rng, strings, self._values, self._settings["mutation"])
            admit(strings)
            if len(found) == count:
                break
        else:
            # Breeding is stuck. Of this many distinct strings, at least `count` are not known.
            admit(self._random(rng, len(known) + count))
        return np.frombuffer(b"".join(found), self._start.dtype).reshape(-1, self._template.free)[:count]

    def _random(self, rng: Generator, count: int) -> Strings:
        return distinct_strings(rng, count, self._template.free, self._values)


def _keys(strings: Strings) -> list[bytes]:
    """Each string's own bytes, so that keys are equal exactly when strings are."""
    return cast(list[bytes], strings.view((np.void, strings.shape[1] * strings.itemsize)).ravel().tolist())


def _check_room(free: int, symbols: int, population: int, offspring: int) -> None:
    space = symbols ** min(free, 64)  # exact wherever it could be too small
    if space < population + offspring:
        raise ValueError(
            f"only {space:,} strings with {free} free positions over {symbols} symbols exist, too few "
            f"for a population of {population:,} plus {offspring:,} offspring; "
            "lower those, or allow more positions or symbols"
        )


def _probability(name: str, value: object) -> float:
    if not 0 <= (number := real_number(name, value)) <= 1:
        raise ValueError(f"{name} is a probability, so it must be from 0 to 1, not {value}")
    return number
