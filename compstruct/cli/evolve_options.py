"""Objectives, alphabets and fixed positions as they are typed."""

from collections.abc import Iterable
from string import ascii_letters, digits
from typing import Annotated, Any

from ..api import Objective
from ..core.coder import Coder
from ..runs.evolve import GRID_OBJECTIVE
from ..search.string_space import Decoded, Symbol
from .options import TreeOptions, numbers_in, offsets_in, value

GLYPHS = digits + ascii_letters
"""A character for each of the first integer symbols."""

Name = Annotated[
    str,
    value(
        "NAME",
        "compositionality (or nested): new structure at every scale. scale:32: at that width alone. "
        "accumulation: in every piece of a chain. target:0,0.5,...: these levels, finest first. "
        "structure: just the size of the whole's model.",
    ),
]
Power = Annotated[
    float | None,
    value("P", "The lower, the more the worst level counts.  [default: 0.75; 0.25 for accumulation]", "--p"),
]
GridPower = Annotated[
    float | None,
    value("P", f"The lower, the more the worst level counts.  [default: {GRID_OBJECTIVE['p']}]", "--p"),
]
PerBit = Annotated[
    float | None,
    value(
        "POWER",
        "Divide compositionality by the grid's total bits to this power, from 0 to 1, so that only what is "
        f"reused stays.  [default: {GRID_OBJECTIVE['per_bit']}]",
    ),
]
Weights = Annotated[str | None, value("LIST", "How much each level counts, finest first: 0,1,1,2,2.")]
Offsets = Annotated[
    str | None, value("LIST", "Take the mean over these rotations, which shift the cuts: 0,13,26,39.")
]

_PLAIN = ("compositionality", "structure", "accumulation")


class Notation:
    """How one search's strings are typed and printed.

    An alphabet with commas or spaces is a list of names; any other is one of characters. Without one,
    symbols are `GLYPHS`, or numbers where those run out.
    """

    def __init__(self, alphabet: str | None, symbols: int | None) -> None:
        self.alphabet = _words(alphabet) if alphabet and len(_words(alphabet)) > 1 else alphabet
        self._glyphs = (symbols or 0) <= len(GLYPHS)

    def string(self, text: str) -> list[Symbol]:
        """An unknown symbol stays as it was typed, so that the search's error can name it."""
        words = _words(text)
        if self.alphabet is not None:
            return list("".join(words) if isinstance(self.alphabet, str) else words)
        if self._glyphs and len(words) == 1:
            return [GLYPHS.index(c) if c in GLYPHS else c for c in words[0]]
        return [int(word) if word.isdecimal() else word for word in words]

    def fixed(self, items: Iterable[str], start: list[list[Symbol]]) -> dict[int, Symbol]:
        """Each item is POSITION=SYMBOLS, or positions that keep the symbols of `start`."""
        fixed: dict[int, Symbol] = {}
        for item in items:
            where, equals, text = item.partition("=")
            positions = numbers_in("--fixed", where)
            if equals:
                symbols = self.string(text)
                if not symbols or len(positions) not in (1, len(symbols)):
                    raise ValueError(
                        f"--fixed {item} needs a symbol for each position, as in 0=ATG or 0,5=AT"
                    )
                if len(positions) == 1:
                    positions = list(range(positions[0], positions[0] + len(symbols)))
            elif start and max(positions) < len(start[0]):
                symbols = [start[0][position] for position in positions]
            else:
                raise ValueError(
                    f"--fixed {item} needs symbols; write POSITION=SYMBOLS, or a --start with them"
                )
            for position, symbol in zip(positions, symbols, strict=True):
                if fixed.setdefault(position, symbol) != symbol:
                    raise ValueError(f"--fixed gives position {position} two symbols; drop one")
        return fixed


def written(string: Decoded, settings: dict[str, Any]) -> str:
    """A string of a search with these settings, as --start takes it."""
    if isinstance(string, str):
        return string
    if "alphabet" not in settings and settings["symbols"] <= len(GLYPHS):
        return "".join(GLYPHS[symbol] for symbol in string)
    return " ".join(map(str, string))


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


class ObjectiveOptions:
    """An objective that still lacks its coder and tree."""

    def __init__(
        self,
        objective: Name = "compositionality",
        p: Power = None,
        weights: Weights = None,
        offsets: Offsets = None,
    ) -> None:
        self._options: dict[str, Any] = _parsed(objective) | {"p": p, "offsets": offsets_in(offsets)}
        if weights is not None:
            self._options["weights"] = _numbers("--weights", weights)

    def chosen(self, coder: Coder[Any], trees: TreeOptions, workers: int | None) -> Objective:
        tree = trees.chosen("chain" if self._options["name"] == "accumulation" else None)
        return Objective(coder=coder, tree=tree, workers=workers, **self._options)


class GridObjectiveOptions(ObjectiveOptions):
    """The objective of grids, whose compositionality has other defaults and is counted per bit."""

    def __init__(
        self,
        objective: Name = "compositionality",
        p: GridPower = None,
        per_bit: PerBit = None,
        weights: Weights = None,
        offsets: Offsets = None,
    ) -> None:
        super().__init__(objective, p, weights, offsets)
        self._options["per_bit"] = per_bit
        if self._options["name"] == "compositionality":
            self._options |= {
                name: own for name, own in GRID_OBJECTIVE.items() if self._options[name] is None
            }


def _parsed(text: str) -> dict[str, Any]:
    name, _, rest = text.partition(":")
    if text in (*_PLAIN, "nested"):
        return {"name": "compositionality" if text == "nested" else text}
    if name == "scale" and rest.isdecimal():
        return {"name": name, "width": int(rest)}
    if name == "target":
        return {"name": name, "levels": _numbers("--objective target:", rest)}
    raise ValueError(f"--objective takes {', '.join(_PLAIN)}, scale:WIDTH or target:LEVELS, not {text!r}")


def _numbers(option: str, text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise ValueError(f"{option} takes a number for each level, such as 0,0.5,1, not {text!r}") from None
