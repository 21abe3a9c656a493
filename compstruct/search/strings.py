"""The search over strings: by copying blocks, or by the paper's genetic algorithm (§4.1)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self, cast

import numpy as np
from numpy.random import Generator

from .._util.checks import real_number, whole_number
from ._kernel import MUTATIONS, mutate_blocks
from .population import PopulationSearch, checked_shares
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
_PAPER_CROSSOVER = 0.9
PAPER_SIZES = 10_000, 5_000  # the population and the offspring
DEFAULT_SIZES = 100, 100
_DEFAULT_MUTATIONS = {"point": 2, "copy": 3, "repeat": 2, "replace": 3}


class StringSearch(PopulationSearch):
    """Evolve strings toward any reward, by copying blocks within them. `paper` gives the paper's search.

    The caller owns the loop, and larger rewards are better::

        search = StringSearch(seed=7)
        for _ in range(100):
            search.tell(objective(search.ask()))

    The strings of a batch differ from each other and from every member. The younger wins a tie, so a
    population can drift.

    Args:
        length: Symbols in each string; by default those of the starting strings, or else 128.
        symbols: Size of the alphabet, by default 8. Without `alphabet`, a string is an int64 array of
            the integers below it, and a batch has a string in each row.
        alphabet: The characters of a str, such as "ACGT": then a string is a str. Or a list of str or
            whole numbers, such as note names: then a string is a list of them. A batch is a list.
        start: Strings to begin with. Their mutants fill the rest of the starting population.
        fixed: Positions, counted from 0, that never change: ``{position: symbol}``, or just the
            positions, which then keep the symbols of `start`.
        population: Strings that survive each generation, all different; by default 100.
        offspring: New strings in each generation after the first; by default 100.
        mutations: How often each is chosen, by name: "point", "copy", "repeat" and "replace". Those left
            out are never chosen. docs/evolving.md describes them.
        crossover: A rate of the paper's search, which it selects. `paper` describes it.
        mutation: Likewise.
        seed: Seed of the search's own random generator.
    """

    kind = "strings"

    def __init__(
        self,
        *,
        length: int | None = None,
        symbols: int | None = None,
        alphabet: str | Iterable[Symbol] | None = None,
        start: Iterable[Decoded] | None = None,
        fixed: Fixed | None = None,
        population: int | None = None,
        offspring: int | None = None,
        mutations: Mapping[str, float] | None = None,
        crossover: float | None = None,
        mutation: float | None = None,
        seed: int = 0,
    ) -> None:
        self._alphabet = letters = StringAlphabet(symbols, alphabet)
        given = [] if start is None else letters.encode(start)
        if length is None:
            length = len(given[0]) if given else _PAPER_LENGTH
        length = whole_number("length", length, least=2, most=_LARGEST)
        self._template = template = Template(length, () if fixed is None else fixed, letters, given)
        is_papers = crossover is not None or mutation is not None
        if is_papers and mutations is not None:
            raise ValueError("the paper's search, with crossover and mutation, takes no mutations; drop one")
        sizes = PAPER_SIZES if is_papers else DEFAULT_SIZES
        population = _size("population", population, sizes[0])
        offspring = _size("offspring", offspring, sizes[1])
        _check_room(template.free, letters.symbols, population, offspring)

        self._younger_wins_ties = not is_papers
        breeding: dict[str, Any] = {}
        if is_papers:
            breeding["crossover"] = _probability("crossover", crossover, _PAPER_CROSSOVER)
            breeding["mutation"] = _probability("mutation", mutation, min(1, 2 / template.free))
        else:
            shares = _DEFAULT_MUTATIONS if mutations is None else mutations
            breeding["mutations"] = checked_shares(shares, MUTATIONS)

        narrowest = np.min_scalar_type(letters.symbols - 1)
        distinct = np.array(list(dict.fromkeys(map(tuple, given))), narrowest).reshape(-1, length)
        settings = {
            "length": length,
            "symbols": letters.symbols,
            "population": population,
            "offspring": offspring,
            **breeding,
            "seed": whole_number("seed", seed, least=0),
            "alphabet": letters.names,
            "start": distinct.tolist() if letters.names is None else letters.decode(distinct),
            "fixed": {position: letters.symbol(code) for position, code in sorted(template.fixed.items())},
        }
        super().__init__((length,), settings, template.strip(distinct), letters.symbols)

    @classmethod
    def paper(
        cls, *, crossover: float = _PAPER_CROSSOVER, mutation: float | None = None, **options: Any
    ) -> Self:
        """The paper's genetic algorithm, which by default has a population of 10,000 and 5,000 offspring.

        It redraws single symbols and copies no blocks, and the elder wins a tie.

        Args:
            crossover: Probability that a child comes from two-point crossover, not from one parent.
            mutation: Probability that each free symbol of a child is redrawn; None is 2 over their number.
            options: Any other arguments of the class, except `mutations`.
        """
        return cls(crossover=crossover, mutation=mutation, **options)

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
        def chosen(count: int) -> Strings:
            strings = tournament(rng, parents, count)
            if "crossover" in self._settings:
                cross(rng, strings, tournament(rng, parents, count), self._settings["crossover"])
            return strings

        return self._mutants(rng, chosen, count, parents)

    def _mutants(self, rng: Generator, draw: Callable[[int], Strings], count: int, taken: Strings) -> Strings:
        """`count` mutants of strings from `draw`, which equal neither a taken string nor each other."""
        known = set(_keys(taken))
        found: dict[bytes, None] = {}  # a set that keeps its order, whatever the hash seed

        def admit(strings: Strings) -> None:
            found.update((key, None) for key in _keys(strings) if key not in known)

        for failures in range(_BREEDING_ROUNDS):
            strings = draw(count - len(found))
            if "mutation" in self._settings:
                mutate(rng, strings, self._values, self._settings["mutation"])
            else:  # a string may have few near mutants, so later rounds go further
                strings = self._with_blocks(rng, strings, times=1 + failures // 4)
            admit(strings)
            if len(found) == count:
                break
        else:
            # Breeding is stuck. Of this many distinct strings, at least `count` are not known.
            admit(self._random(rng, len(known) + count))
        return np.frombuffer(b"".join(found), self._start.dtype).reshape(-1, self._template.free)[:count]

    def _with_blocks(self, rng: Generator, strings: Strings, times: int) -> Strings:
        """Mutants of whole strings, so that distances are true and fixed symbols can be copied."""
        whole, is_free = self._template.fill(strings).astype(np.int32), self._template.is_free.view(np.uint8)
        shares = np.array([self._settings["mutations"].get(name, 0.0) for name in MUTATIONS])
        for _ in range(times):
            mutate_blocks(whole, is_free, shares, self._values, rng.bit_generator.random_raw())
        return self._template.strip(whole.astype(strings.dtype))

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


def _size(name: str, value: int | None, default: int) -> int:
    return whole_number(name, default if value is None else value, least=1, most=_LARGEST)


def _probability(name: str, value: object, default: float) -> float:
    if not 0 <= (number := real_number(name, default if value is None else value)) <= 1:
        raise ValueError(f"{name} is a probability, so it must be from 0 to 1, not {value}")
    return number
