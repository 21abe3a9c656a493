"""What the definition of compositional structure predicts, and whether a coder agrees."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.checks import Codes, Floats
from .._util.progress import task
from ..api import profiles
from ..api.trees import build_tree
from ..core.budget import profile_seconds
from ..core.coder import Coder
from ..core.objects import Object
from ..core.profile import Profiles
from ..core.tree import BalancedTree
from . import picture_families, sequence_families

SEQUENCES_EACH, UNCUT_EACH = 60, 20
"""How many sequences of each family a slow coder gets: on the balanced tree, and with no options."""

MOST_EACH = 300
"""How many a quick coder gets, so that it misses no bound by chance."""

PICTURES_EACH = 40
"""How many pictures of each family are measured, if the coder is quick. Each automaton gets a fifth."""

_SEQUENCE_SECONDS = 0.06  # what a sample of sequences aims at, for one family
_PICTURE_SECONDS = 60.0  # what a slow coder's sample aims at, for the families and again for the automata
_ON_THE_TREE = ("prose", "noise", "periodic", "loop", "motifs", "nested", "disjoint", "pair")
_AUTOMATA = {f"rule {rule}": rule for rule in range(256)}

_Found: TypeAlias = Mapping[str, Profiles]


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One prediction of the definition, under one coder."""

    name: str
    value: float
    """A chance, a ratio or a rank, as the name says. It is NaN where the coder gives 0 ÷ 0."""
    least: float
    most: float
    sample: int
    """The objects of each family that were measured. The bounds are meant for dozens."""
    tree: str | None = None
    """It is "balanced" if that tree was asked for, and None for the score with no options."""

    @property
    def holds(self) -> bool:
        """Whether the value lies within its bounds."""
        return self.least <= self.value <= self.most


class Claim(NamedTuple):
    """A prediction that is yet to be tested. `statistic` takes each family's profiles."""

    name: str
    statistic: Callable[[_Found], float]
    least: float = 0.0
    most: float = 1.0
    tree: str | None = None


def on_the_balanced_tree(*claims: Claim) -> tuple[Claim, ...]:
    return tuple(claim._replace(tree="balanced") for claim in claims)


def outscores(higher: str, lower: str, least: float) -> Claim:
    """The chance that an object of one family scores above one of another."""
    return Claim(
        f"{higher} outscores {lower}", lambda f: _chance_above(f[higher].score, f[lower].score), least
    )


def has_higher_root(higher: str, lower: str, least: float) -> Claim:
    """The chance that an object of one family has a costlier last join than one of another."""
    name = f"{higher} has a higher root than {lower}"
    return Claim(name, lambda f: _chance_above(f[higher].levels[:, -1], f[lower].levels[:, -1]), least)


def score_ratio(small: str, large: str, most: float, *, least: float = 0.0) -> Claim:
    """One family's mean score as a share of another's."""
    return Claim(f"score of {small} / {large}", lambda f: ratio(f[small].score, f[large].score), least, most)


def root_ratio(small: str, large: str, most: float) -> Claim:
    """One family's mean last join as a share of another's."""
    name = f"root of {small} / {large}"
    return Claim(name, lambda f: ratio(f[small].levels[:, -1], f[large].levels[:, -1]), most=most)


def wide_share(family: str, width: int, most: float) -> Claim:
    """The share of a family's levels that lies in joins of at least this width."""

    def statistic(found: _Found) -> float:
        own = found[family]
        assert own.tree is not None
        return ratio(own.levels[:, own.tree.level_widths >= width], own.levels)

    return Claim(f"share of {family} at widths from {width}", statistic, most=most)


def peak_share(family: str, least: float) -> Claim:
    """The share of a family's levels that lies in each object's highest level."""
    name = f"share of {family} at its highest level"
    return Claim(name, lambda f: ratio(f[family].levels.max(axis=1), f[family].levels), least)


def fills_every_level(family: str, least: float) -> Claim:
    """The chance that an object of the family has no empty level."""
    return Claim(f"{family} has no empty level", lambda f: float(f[family].levels.all(axis=1).mean()), least)


def finds_the_distance(least: float) -> Claim:
    """The chance that the highest level of a placed pair is the one at which its repeat belongs."""

    def statistic(found: _Found) -> float:
        own = found["placed pair"]
        assert own.tree is not None
        highest = own.tree.level_widths[own.levels.argmax(axis=1)]
        return float(np.mean(highest == np.resize(sequence_families.PAIR_WIDTHS, len(highest))))

    return Claim("a pair is found at the level of its distance", statistic, least)


def keeps_score_when_moved(least: float) -> Claim:
    """The lower of a piece's scores in two places as a share of the higher, on average."""

    def statistic(found: _Found) -> float:
        lower, higher = np.sort([found["piece"].score, found["moved piece"].score], axis=0)
        with np.errstate(invalid="ignore"):
            return float(np.mean(lower / higher))

    return Claim("score kept when a piece moves", statistic, least)


def automaton_rank(rule: int, most: float = 256) -> Claim:
    """An elementary automaton's place by mean score, from 1. A tie takes the lower place."""

    def statistic(found: _Found) -> float:
        own = found[f"rule {rule}"].score.mean()
        return float(sum(found[name].score.mean() >= own for name in _AUTOMATA))

    return Claim(f"rank of automaton {rule} in 256", statistic, most=most)


def automata_outrank(higher: Sequence[int], lower: Sequence[int]) -> Claim:
    """The chance that one of some automata has a higher mean score than one of the others."""

    def statistic(found: _Found) -> float:
        means = (np.array([found[f"rule {rule}"].score.mean() for rule in own]) for own in (higher, lower))
        return _chance_above(*means)

    return Claim(f"{', '.join(map(str, higher))} outrank {', '.join(map(str, lower))}", statistic, 1.0)


SEQUENCE_CLAIMS = on_the_balanced_tree(
    outscores("prose", "periodic", 0.95),
    outscores("prose", "loop", 0.95),
    outscores("prose", "motifs", 0.9),
    outscores("nested", "periodic", 0.95),
    outscores("nested", "motifs", 0.9),
    has_higher_root("pair", "noise", 0.99),
    score_ratio("noise", "prose", 0.02),
    root_ratio("disjoint", "prose", 0.01),
    wide_share("periodic", 256, 0.01),
    wide_share("motifs", 512, 0.02),
)
"""Of the score as the paper defines it."""

UNCUT_CLAIMS = (
    outscores("prose at 512", "loop at 512", 0.93),
    outscores("prose at 512", "numbered loop at 512", 0.9),
    outscores("prose at 512", "motifs at 512", 0.93),
    outscores("prose at 1,024", "its half twice", 0.85),
    outscores("prose at 1,024", "noise twice", 0.99),
    outscores("nested at 256", "motifs at 256", 0.9),
    outscores("prose at 4,096", "its shuffled words", 0.65),
    score_ratio("noise at 1,024", "prose at 1,024", 0.02),
    finds_the_distance(0.95),
    keeps_score_when_moved(0.98),
    score_ratio("prose at 1,024", "prose at 1,023", 1.05, least=0.95),
)
"""With no options. A coder that only fits then cuts nothing, and any other takes the balanced tree."""

PICTURE_CLAIMS = (
    *(outscores("nested", family, 0.95) for family in ("wallpaper", "sprites", "crowd")),
    has_higher_root("nested", "crowd", 0.95),
    has_higher_root("nested", "unrelated", 0.98),
    has_higher_root("nested", "unrelated nested", 0.98),
    has_higher_root("pair", "noise", 0.99),
    has_higher_root("mirror", "broken mirror", 0.99),
    has_higher_root("off-centre mirror", "blobs", 0.99),
    fills_every_level("nested", 0.95),
    *(
        score_ratio(family, "nested", 0.01)
        for family in ("noise", "specks", "flat", "gradient", "bands", "stripes", "lines", "blobs")
    ),
    score_ratio("blocks", "nested", 0.03),
    wide_share("wallpaper", 64, 0.03),
    peak_share("wallpaper", 0.8),
)

AUTOMATON_CLAIMS = (
    automaton_rank(54, 35),
    automaton_rank(110, 35),
    automata_outrank([54, 110], [0, 4, 30, 45, 90, 184]),
)
"""Automata with gliders should lead those that are ordered or chaotic."""


def prose_among(objects: Sequence[Object | None]) -> list[str]:
    """The objects that can stand for prose: texts with spaces, long enough for excerpts that differ."""
    return [x for x in objects if isinstance(x, str) and len(x) >= sequence_families.LONGEST and " " in x]


def sequence_batches(texts: Sequence[str], seed: int, count: int = SEQUENCES_EACH) -> dict[str, Codes]:
    """The families of `SEQUENCE_CLAIMS`. Without `texts`, the prose is from Python's language reference."""
    prose = _prose_codes(texts, seed)
    return {name: sequence_families.sequences(name, count, seed, prose) for name in _ON_THE_TREE}


def uncut_batches(texts: Sequence[str], seed: int, count: int = MOST_EACH) -> dict[str, Codes]:
    """The families of `UNCUT_CLAIMS`."""
    return sequence_families.uncut_families(count, seed, _prose_codes(texts, seed))


def sequence_samples(coder: Coder[Any]) -> tuple[int, int]:
    """How many of each family this coder gets in each group. It is the same on every machine."""
    seconds = profile_seconds(coder, build_tree(None, coder, (sequence_families.LENGTH,)))
    count = int(_SEQUENCE_SECONDS / seconds) if seconds * MOST_EACH > _SEQUENCE_SECONDS else MOST_EACH
    return max(count, SEQUENCES_EACH), max(count, UNCUT_EACH)


def picture_batches(count: int, seed: int) -> dict[str, Codes]:
    """Each family of pictures."""
    return {family: picture_families.pictures(family, count, seed) for family in picture_families.FAMILIES}


def automaton_batches(count: int, seed: int) -> dict[str, Codes]:
    """Each elementary automaton, in black and white with the pictures' three channels."""
    white = np.full(3, 3, np.int32)
    return {name: picture_families.automata(rule, count, seed) * white for name, rule in _AUTOMATA.items()}


def picture_samples(seconds: float) -> tuple[int, int]:
    """How many of each family and of each automaton to measure, if one picture takes this long."""
    affordable = _PICTURE_SECONDS / seconds
    count = max(1, int(min(PICTURES_EACH, affordable / len(picture_families.FAMILIES))))
    return count, int(min(count / 5, affordable / len(_AUTOMATA)))


def tested(
    claims: Sequence[Claim], batches: Mapping[str, Codes], coder: Coder[Any], workers: int | None
) -> tuple[Prediction, ...]:
    """The claims under one coder, on a batch of each family. All of them must be on the same tree."""
    [tree] = {claim.tree for claim in claims}
    found = {}
    with task(len(batches)) as advance:
        for family, batch in batches.items():
            found[family] = profiles(
                batch, coder=coder, tree=BalancedTree() if tree else None, workers=workers
            )
            advance(1)
    sample = min(map(len, batches.values()))
    return tuple(
        Prediction(name=name, value=statistic(found), least=least, most=most, sample=sample, tree=tree)
        for name, statistic, least, most, _ in claims
    )


def _prose_codes(texts: Sequence[str], seed: int) -> list[Codes]:
    texts = texts or [sequence_families.stand_in_prose(seed)]
    return [np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4") for text in texts]


def _chance_above(a: Floats, b: Floats) -> float:
    """The chance that a draw from `a` exceeds one from `b`, also known as the AUC. A tie counts half."""
    return float(np.sign(a[:, None] - b).mean() + 1) / 2


def ratio(part: Floats, whole: Floats) -> float:
    """Of their sums, and NaN for 0 ÷ 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(part.sum() / whole.sum())
