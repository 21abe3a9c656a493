"""What the commands measure and decompose compute, for one input or for many."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .. import api
from .._util.checks import Codes, whole_number
from .._util.errors import MissingExtraError
from .._util.parallel import allowing_workers, run_chunks, worker_count
from ..analysis.maximal_tree import maximal_tree
from ..analysis.robustness import Repeats, Robustness, Spread, image_profiles, robustness
from ..analysis.significance import LONGEST_KMER, MOST_SURROGATES, Significance, significance
from ..analysis.windows import Windows, windows
from ..api.trees import AnyTree, tile
from ..cluster import Pool
from ..coders.common.grammar import Grammar
from ..coders.grammar import GrammarCoder
from ..coders.patch import PatchCoder
from ..coders.registry import estimate_of
from ..core.budget import refusal, step_seconds
from ..core.chain import ChainTree
from ..core.coder import Coder, check_kind, check_shape
from ..core.objects import SEQUENCE
from ..core.profile import Profile
from ..core.tree import BalancedTree, Tree
from ..io.records import Failure, ImageRecord, Input, Record, Symbols
from .details import JoinHighlight, highlights


@dataclass(frozen=True)
class Pieces:
    """A piece starts wherever `pattern` matches a text, or at each token that it matches in full."""

    pattern: str
    arrangement: BalancedTree | ChainTree

    def __post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{self.pattern!r} is no regular expression ({error}); correct it") from None

    def tree_over(self, x: Symbols) -> Tree:
        starts = {start for start in self._starts(x) if 0 < start < len(x)}
        if not starts:
            raise ValueError(f"{self.pattern!r} marks no cut inside it; give a pattern that does")
        return self.arrangement.over([0, *sorted(starts), len(x)])

    def _starts(self, x: Symbols) -> list[int]:
        pattern = re.compile(self.pattern, re.MULTILINE)
        if isinstance(x, str | bytes):
            return [
                match.start() for match in pattern.finditer(x if isinstance(x, str) else x.decode("latin-1"))
            ]
        tokens = x.tolist() if isinstance(x, np.ndarray) else x
        return [i for i, token in enumerate(tokens) if pattern.fullmatch(str(token))]


DEFAULT_JOINS = 5
DEFAULT_RULES = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class SequenceResult:
    record: Record
    profile: Profile
    settings: dict[str, Any]
    significance: Significance | None = None
    highlights: tuple[JoinHighlight, ...] | None = None
    grammar: Grammar | None = None
    robustness: Robustness | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class TrackResult:
    record: Record
    windows: Windows
    step: int
    settings: dict[str, Any]

    @property
    def trailing(self) -> int:
        """The symbols after the last window."""
        return len(self.record.sequence) - int(self.windows.stops[-1])


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageResult:
    record: ImageRecord
    profile: Profile
    """With several seeds, the mean over them."""
    settings: dict[str, Any]
    spread: Spread | None
    seeds: tuple[int | None, ...]
    """One for each measurement; None unless the coder is the patch coder."""
    robustness: Robustness | None = None


Result: TypeAlias = SequenceResult | TrackResult | ImageResult


@dataclass(frozen=True, kw_only=True)
class MeasureOptions:
    """What to find out about each input. `survey(input)` depends on nothing else, and changes nothing."""

    coder: Coder[Any] = field(default_factory=GrammarCoder)
    images: Repeats = field(default_factory=lambda: Repeats(PatchCoder(), 1))
    tree: AnyTree | Pieces = field(default_factory=BalancedTree)
    null: int | None = None
    """Surrogates to compare a sequence with; they keep its counts of `kmer` symbols in a row."""
    kmer: int = 1
    seed: int = 0
    explain: bool = False
    """Highlight the `top` joins, with up to `rules` of each status."""
    top: int = DEFAULT_JOINS
    rules: int = DEFAULT_RULES
    grammar: bool = False
    """Keep the whole sequence's grammar."""
    robustness: bool = False
    """Vary the coder, the seed and the `offsets` of the cuts."""
    offsets: tuple[int, ...] | None = None
    window: int | None = None
    """Measure windows of this width, `step` apart, and not the whole."""
    step: int | None = None
    workers: int | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        for name, least, most in [
            ("null", 1, MOST_SURROGATES),
            ("kmer", 1, LONGEST_KMER),
            ("seed", 0, None),
            ("top", 1, None),
            ("rules", 1, None),
            ("window", 8, None),
            ("step", 1, None),
            ("workers", 1, None),
        ]:
            if (value := getattr(self, name)) is not None:
                whole_number(name, value, least=least, most=most)
        if self.window is not None:
            check_kind(self.coder, "sequence")
            check_shape(self.coder, (self.window,))
            if self.null is not None or self.explain or self.grammar or self.robustness:
                raise ValueError(
                    "null, explain, grammar and robustness concern a whole sequence; leave out window"
                )

    @property
    def takes_images(self) -> bool:
        return self.window is None and not self.grammar and not isinstance(self.tree, Pieces)

    def image_seconds(self, record: ImageRecord) -> float:
        """Roughly what all its profiles will take."""
        pixels = record.image.pixels
        return self.images.cpu_seconds(pixels, self._arrangement) * (
            image_profiles(pixels.shape, self.offsets) if self.robustness else 1
        )

    def uneven_seconds(self, record: Record) -> float:
        """Roughly what all its profiles will take, on a tree that may cost far more than a balanced one."""
        if isinstance(self._arrangement, BalancedTree):
            return 0.0
        length = len(record.sequence)
        width = self.window or length
        profiles = max(0, (length - width) // (self.step or width or 1) + 1) + (self.null or 0)
        try:
            sizes = tile(self._tree(record), self.coder, (width,)).join_sizes
            return profiles * float(step_seconds(estimate_of(self.coder, SEQUENCE), sizes).sum())
        except ValueError:  # measuring it will say why
            return 0.0

    @property
    def budget(self) -> float:
        """For all the profiles of one input together."""
        return self._arrangement.budget if isinstance(self._arrangement, ChainTree) else math.inf

    @property
    def _arrangement(self) -> AnyTree:
        return self.tree.arrangement if isinstance(self.tree, Pieces) else self.tree

    def __call__(self, record: Input | Failure) -> Result | Failure:
        """What cannot be measured gives a Failure, and a Failure passes through."""
        if isinstance(record, Failure):
            return record
        try:
            if isinstance(record, ImageRecord):
                return self._image(record)
            check_kind(self.coder, "sequence")
            if (seconds := self.uneven_seconds(record)) > self.budget:
                remedy = "choose a larger --leaf or --step, or a smaller --null"
                raise refusal("all its chains", seconds, self.budget, remedy)
            with allowing_workers(worker_count(self.workers)):
                return self._sequence(record) if self.window is None else self._track(record, self.window)
        except (MissingExtraError, ValueError) as error:
            return Failure(record.label, str(error))

    def _sequence(self, record: Record) -> SequenceResult:
        x, tree, tested = record.sequence, self._tree(record), None
        if self.null is not None:
            tested = significance(
                x, surrogates=self.null, k=self.kmer, seed=self.seed, tree=tree, **self._common
            )
        varied = self._robustness(x, self.coder, tree)
        known = tested or varied
        profile = api.profile(x, tree=tree, **self._common) if known is None else known.profile
        return SequenceResult(
            record=record,
            profile=profile,
            settings=self._settings(record, tree),
            significance=tested,
            highlights=highlights(profile, joins=self.top, rules=self.rules) if self.explain else None,
            grammar=api.fit(x, coder=self.coder, progress=self.progress) if self.grammar else None,
            robustness=varied,
        )

    def _track(self, record: Record, width: int) -> TrackResult:
        tree = self._tree(record)
        found = windows(record.sequence, width, step=self.step, tree=tree, **self._common)
        return TrackResult(
            record=record, windows=found, step=self.step or width, settings=self._settings(record, tree)
        )

    def _image(self, record: ImageRecord) -> ImageResult:
        if isinstance(self.tree, Pieces):
            raise ValueError("an image cannot be cut at a pattern; measure it without that option")
        if not self.takes_images:
            raise ValueError("an image has neither windows nor a grammar; measure it without those options")
        check_kind(self.images.coder, "image")
        varied = self._robustness(record.image.pixels, self.images.coder, self.tree)
        if varied is None or self.images.count > 1:
            profile, spread = self.images.measure(record.image.pixels, tree=self.tree, workers=self.workers)
        else:
            profile, spread = varied.profile, None
        return ImageResult(
            record=record,
            profile=profile,
            settings=api.Objective(coder=self.images.coder, tree=self.tree).settings(record.image.pixels),
            spread=spread,
            seeds=tuple(c.seed if isinstance(c, PatchCoder) else None for c in self.images.coders),
            robustness=varied,
        )

    def _robustness(self, x: object, coder: Coder[Any], tree: AnyTree) -> Robustness | None:
        if not self.robustness:
            return None
        return robustness(
            x, coder=coder, offsets=self.offsets, tree=tree, workers=self.workers, progress=self.progress
        )

    @property
    def _common(self) -> dict[str, Any]:
        return {"coder": self.coder, "workers": self.workers, "progress": self.progress}

    def _tree(self, record: Record) -> AnyTree:
        return self.tree.tree_over(record.sequence) if isinstance(self.tree, Pieces) else self.tree

    def _settings(self, record: Record, tree: AnyTree) -> dict[str, Any]:
        return api.Objective(coder=self.coder, tree=tree).settings(record.sequence[:1])


_SMALL = 2**14  # symbols to measure; more than that keep all threads busy on their own
_BRIEF_SECONDS = 0.5  # a chain over a small input may still need all threads, and a progress bar
_ROBUSTNESS = 128  # profiles of the paper's coder that its coders and offsets are worth
_GROUP = 2**17  # symbols between results, so that these keep coming


def sweep(survey: MeasureOptions, inputs: Iterable[Input | Failure]) -> Iterator[Result | Failure]:
    """`map(survey, inputs)`, where small inputs are measured side by side, a thread each."""
    group: list[Input | Failure] = []
    total = 0
    for record in inputs:
        work = _work(survey, record)
        if work <= _SMALL:
            group.append(record)
            total += work
        if work > _SMALL or total >= _GROUP:
            yield from _side_by_side(survey, group)
            group, total = [], 0
        if work > _SMALL:
            yield survey(record)
    yield from _side_by_side(survey, group)


def sweep_on(
    pool: Pool, survey: MeasureOptions, inputs: Iterable[Input | Failure]
) -> Iterator[Result | Failure]:
    """The same results from a pool. Inputs are read here, so its workers need no files."""
    for results in pool.map(partial(_side_by_side, replace(survey, workers=1)), _tasks(survey, inputs)):
        yield from results


def _tasks(survey: MeasureOptions, inputs: Iterable[Input | Failure]) -> Iterator[list[Input | Failure]]:
    group: list[Input | Failure] = []
    total = 0
    for record in inputs:
        group.append(record)
        total += _work(survey, record)
        if total >= _SMALL:
            yield group
            group, total = [], 0
    if group:
        yield group


def _work(survey: MeasureOptions, record: Input | Failure) -> int:
    if isinstance(record, Failure):
        return 0
    if isinstance(record, ImageRecord) or survey.uneven_seconds(record) > _BRIEF_SECONDS:
        return _GROUP
    overlap = survey.window // survey.step if survey.window and survey.step else 0
    return len(record.sequence) * (1 + overlap + (survey.null or 0) + _ROBUSTNESS * survey.robustness)


def _side_by_side(survey: MeasureOptions, group: list[Input | Failure]) -> list[Result | Failure]:
    alone = replace(survey, workers=1, progress=False)
    results: dict[int, Result | Failure] = {}

    def work(i: int, cancelled: Codes) -> None:
        results[i] = alone(group[i])

    run_chunks(work, range(len(group)), worker_count(survey.workers))
    return [results[i] for i in range(len(group))]


@dataclass(frozen=True, eq=False, kw_only=True)
class Decomposition:
    record: Record
    grain: int
    profile: Profile
    """On the maximal tree."""
    balanced: Profile
    """On the balanced tree over the same leaves: one of those that the search beat."""
    coder: Coder[Any]


def decomposed(
    record: Record, *, grain: int, coder: Coder[Any], budget: float, workers: int
) -> Decomposition:
    x = record.sequence
    best = maximal_tree(x, grain=grain, coder=coder, budget=budget, workers=workers, progress=True)
    even = BalancedTree().over([*range(0, len(x), grain), len(x)])
    profile, balanced = (api.profile(x, coder=coder, tree=tree, workers=workers) for tree in (best, even))
    return Decomposition(record=record, grain=grain, profile=profile, balanced=balanced, coder=coder)
