"""What the command `measure` computes, for one input or for many."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .. import api
from .._util.checks import positive, whole_number
from .._util.errors import MissingExtraError
from .._util.parallel import allowing_workers, parallel_map, weighed_chunks, worker_count
from ..analysis.robustness import Repeats, Robustness, Spread, robustness
from ..analysis.significance import LONGEST_KMER, MOST_SURROGATES, Significance, significance
from ..analysis.windows import Windows, windows
from ..api.trees import AnyTree, build_tree
from ..cluster import Pool
from ..coders.common.grammar import Grammar
from ..coders.growth import GrowthCoder
from ..coders.patch import PatchCoder
from ..coders.tiles import TileCoder
from ..core.budget import DAY_SECONDS, check_budget, profile_seconds
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..core.coder import Coder, check_kind, check_shape, params_of
from ..core.objects import IMAGE, SEQUENCE, Object, ObjectKind, as_object, kind_of
from ..core.placeholders import gap_boundaries, known_symbols
from ..core.profile import Profile
from ..core.tree import BalancedTree, Tree
from ..io.quantize import DEFAULT_INTENSITIES
from ..io.records import GRID, Failure, ImageRecord, Input, Record, Symbols, without_placeholders
from .explain import JoinSummary, PatternSummary, explain, leading_patterns

DEFAULT_PATTERNS = 10
DEFAULT_JOINS = 5
DEFAULT_RULES = 3

# Work is counted in symbols to profile.
_SMALL_WORK = 2**14  # an input with more keeps all threads busy on its own
_GROUP_WORK = 2**17  # small inputs are measured in groups of this much, so that results keep coming
_BRIEF_SECONDS = 0.5  # a chain over a small input may still need all threads, and a progress bar
_ROBUSTNESS_PROFILES = 128  # about what its coders and offsets cost, in profiles by the paper's coder


@dataclass(frozen=True)
class PatternTree:
    """A leaf starts wherever `pattern` matches a text, or at each token that it matches in full."""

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
            wanted = (
                "does" if isinstance(x, str | bytes) else "matches one whole token, without spaces around it"
            )
            raise ValueError(f"{self.pattern!r} marks no cut inside it; give a pattern that {wanted}")
        return self.arrangement.over([0, *sorted(starts), len(x)])

    def _starts(self, x: Symbols) -> list[int]:
        pattern = re.compile(self.pattern, re.MULTILINE)
        if isinstance(x, str | bytes):
            return [
                match.start() for match in pattern.finditer(x if isinstance(x, str) else x.decode("latin-1"))
            ]
        tokens = x.tolist() if isinstance(x, np.ndarray) else x
        return [i for i, token in enumerate(tokens) if pattern.fullmatch(str(token))]


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """A whole sequence or image, measured. What was not asked for is None."""

    record: Input
    profile: Profile
    """With several seeds, the mean over them."""
    settings: dict[str, Any]
    patterns: tuple[PatternSummary, ...] | None = None
    """The leading ones, of `pattern_count` in all."""
    pattern_count: int = 0
    explanation: tuple[JoinSummary, ...] | None = None
    robustness: Robustness | None = None
    significance: Significance | None = None
    grammar: Grammar | None = None
    spread: Spread | None = None
    seeds: tuple[int | None, ...] = ()
    """For an image, the seed of each repeat. It is None if the coder has no such setting."""
    intensities: int = DEFAULT_INTENSITIES
    """For an image, how many each channel was quantised to. A grid has as many as its values need."""
    has_methods: bool = False
    """Whether the coder names its methods, such as exact and fast."""

    @property
    def coder(self) -> Coder[Any]:
        return self.profile.coder

    @property
    def kind(self) -> ObjectKind:
        return kind_of(self.profile.tree.shape)

    @property
    def x(self) -> Object:
        """The object that was measured."""
        return as_object(
            self.record.sequence if isinstance(self.record, Record) else self.record.image.pixels
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """A sequence, measured in windows."""

    record: Record
    windows: Windows
    step: int
    settings: dict[str, Any]
    has_methods: bool = False
    """As in a `Measurement`."""

    @property
    def coder(self) -> Coder[Any]:
        return self.windows.coder

    @property
    def trailing(self) -> int:
        """How many symbols follow the last window that fits."""
        return (len(self.record.sequence) - self.windows.tree.shape[0]) % self.step

    @property
    def unscored(self) -> int:
        """How many windows are left out, because they hold nothing but placeholders."""
        return (len(self.record.sequence) - self.windows.tree.shape[0]) // self.step + 1 - len(self.windows)


Result: TypeAlias = Measurement | Track


@dataclass(frozen=True, kw_only=True)
class MeasureOptions:
    """What to find out about each input. These are the command's options, checked once for all inputs."""

    coder: Coder[Any] = field(default_factory=GrowthCoder)
    image_coder: Coder[Any] = field(default_factory=PatchCoder)
    grid_coder: Coder[Any] = field(default_factory=TileCoder)
    """For grids and pixel art. `image_coder` measures any other picture."""
    intensities: int = DEFAULT_INTENSITIES
    repeats: int = 1
    """How many seeds an image is measured under."""
    tree: AnyTree | PatternTree | None = None
    null: int | None = None
    """How many shuffles a sequence is compared with. They keep its counts of `kmer` symbols in a row."""
    kmer: int = 1
    seed: int = 0
    patterns: bool = False
    """Whether to list the `top` patterns, under a coder whose profile is made of them."""
    explain: bool = False
    """Whether to explain the `top` joins of a tree that cuts, with up to `rules` of each status."""
    top: int | None = None
    rules: int = DEFAULT_RULES
    grammar: bool = False
    """Whether to keep the whole sequence's grammar."""
    robustness: bool = False
    """Whether to vary the coder, the seed and the `offsets` of the cuts."""
    offsets: tuple[int, ...] | None = None
    window: int | None = None
    """The width of the windows, `step` apart, that are measured in place of the whole."""
    step: int | None = None
    budget: float | None = None
    """The most CPU seconds that one sequence may be estimated at: see `most_seconds`."""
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
        if self.budget is not None:
            positive("budget", self.budget)
        if (
            Repeats(self.image_coder, self.repeats).count > 1
            and self.explain
            and capabilities(self.image_coder).explains
        ):
            raise ValueError("--explain shows the rules under one seed; leave out --repeats")
        if self.window is not None:
            check_kind(self.coder, "sequence")
            check_shape(self.coder, (self.window,))
            if self.null is not None or self.explain or self.grammar or self.robustness:
                raise ValueError(
                    "null, explain, grammar and robustness concern a whole sequence; leave out window"
                )

    @property
    def takes_images(self) -> bool:
        return self.window is None and not self.grammar and not isinstance(self.tree, PatternTree)

    @property
    def most_seconds(self) -> float:
        """The `budget`, or else a chain's own, or else a day."""
        return self.budget or getattr(self._arrangement, "budget", DAY_SECONDS)

    @property
    def quicker(self) -> str:
        """The change of options that would save most time on a sequence."""
        own = "a larger --step" if self.window else "a smaller --null" if self.null else ""
        return " or ".join(filter(None, ["a larger --leaf" * self._is_uneven, own]))

    def repeats_for(self, record: ImageRecord) -> Repeats:
        """The image's coder, under each of its seeds."""
        is_grid = record.image.format == GRID or record.image.is_pixel_art
        return Repeats(self.grid_coder if is_grid else self.image_coder, self.repeats)

    def tree_for(self, record: Record) -> AnyTree | None:
        return self.tree.tree_over(record.sequence) if isinstance(self.tree, PatternTree) else self.tree

    def sequence_seconds(self, record: Record) -> float:
        """The same for a sequence. One profile, uncut or on a balanced tree, counts as 0."""
        if not (self._is_uneven or self.window or self.null):
            return 0.0
        length = len(record.sequence)
        width = self.window or length
        profiles = max(0, (length - width) // (self.step or width or 1) + 1) + (self.null or 0)
        try:
            return profiles * profile_seconds(
                self.coder, build_tree(self.tree_for(record), self.coder, (width,))
            )
        except ValueError:  # measuring it will say why
            return 0.0

    @property
    def _is_uneven(self) -> bool:
        return not isinstance(self._arrangement, BalancedTree | None)

    @property
    def _arrangement(self) -> AnyTree | None:
        return self.tree.arrangement if isinstance(self.tree, PatternTree) else self.tree


def fits_grammars(coder: object) -> bool:
    """Whether the coder says that its models are `Grammar`s."""
    return issubclass(capabilities(coder).model_type, Grammar)


def measure_one(record: Input | Failure, options: MeasureOptions) -> Result | Failure:
    """What cannot be measured gives a Failure, and a Failure passes through."""
    if isinstance(record, Failure):
        return record
    try:
        with allowing_workers(worker_count(options.workers)):
            return _image(record, options) if isinstance(record, ImageRecord) else _sequence(record, options)
    except (MissingExtraError, ValueError) as error:
        return Failure(record.label, str(error))


def measure_all(
    inputs: Iterable[Input | Failure], options: MeasureOptions, pool: Pool | None = None
) -> Iterator[Result | Failure]:
    """`measure_one` of each input, in order. Small inputs are measured side by side, on a thread each.

    The inputs are read here even if a `pool` measures them, so its workers need no files.
    """
    if pool is not None:
        tasks = (task for task, _ in weighed_chunks(inputs, partial(_work, options=options), _SMALL_WORK))
        for results in pool.map(partial(_side_by_side, options=replace(options, workers=1)), tasks):
            yield from results
        return
    weighed = ((record, _work(record, options)) for record in inputs)
    for group, _ in weighed_chunks(weighed, lambda pair: pair[1], _GROUP_WORK):
        yield from _side_by_side([record for record, work in group if work <= _SMALL_WORK], options)
        yield from (measure_one(record, options) for record, work in group if work > _SMALL_WORK)


def _work(record: Input | Failure, options: MeasureOptions) -> int:
    """Any input that is not small counts as a whole group, and so it is the last of its own."""
    if isinstance(record, Failure):
        return 0
    if isinstance(record, ImageRecord) or options.sequence_seconds(record) > _BRIEF_SECONDS:
        return _GROUP_WORK
    overlap = options.window // options.step if options.window and options.step else 0
    profiles = 1 + overlap + (options.null or 0) + _ROBUSTNESS_PROFILES * options.robustness
    work = len(record.sequence) * profiles
    return work if work <= _SMALL_WORK else _GROUP_WORK


def _side_by_side(group: list[Input | Failure], options: MeasureOptions) -> list[Result | Failure]:
    alone = replace(options, workers=1, progress=False)
    return parallel_map(lambda record, _: measure_one(record, alone), group, worker_count(options.workers))


def _sequence(record: Record, options: MeasureOptions) -> Result:
    x, coder = record.sequence, options.coder
    check_kind(coder, SEQUENCE.name)
    if (seconds := options.sequence_seconds(record)) > (budget := options.most_seconds):
        work = "its windows" if options.window else "its shuffles" if options.null else "its joins"
        check_budget(work, seconds, budget, f"choose {options.quicker}")
    tree = options.tree_for(record)
    call: dict[str, Any] = {
        "coder": coder,
        "tree": tree,
        "placeholders": record.placeholders,
        "workers": options.workers,
        "progress": options.progress,
    }
    objective, has_methods = api.Objective(coder=coder, tree=tree), capabilities(coder).level_methods
    if options.window is not None:
        found = windows(x, options.window, step=options.step, budget=budget, **call)
        step, settings = options.step or options.window, objective.settings(x[:1])
        return Track(record=record, windows=found, step=step, settings=settings, has_methods=has_methods)

    tested = None
    if options.null is not None:
        tested = significance(
            x, surrogates=options.null, k=options.kmer, seed=options.seed, budget=budget, **call
        )
    varied = robustness(x, offsets=options.offsets, **call) if options.robustness else None
    known = tested or varied
    profile = api.profile(x, **call) if known is None else known.profile
    has_patterns = options.patterns and capabilities(coder).only_fits
    return Measurement(
        record=record,
        profile=profile,
        settings=objective.settings(x[:1]),
        patterns=leading_patterns(profile, options.top or DEFAULT_PATTERNS) if has_patterns else None,
        pattern_count=len(profile.patterns) if has_patterns else 0,
        explanation=_explanation(profile, options),
        robustness=varied,
        significance=tested,
        grammar=_grammar(record, options) if options.grammar else None,
        has_methods=has_methods,
    )


def _grammar(record: Record, options: MeasureOptions) -> Any:
    known = known_symbols(record.sequence, record.placeholders)
    gaps = None if known is None else gap_boundaries(known, options.coder)
    return api.fit(
        without_placeholders(record), coder=options.coder, boundaries=gaps, progress=options.progress
    )


def _image(record: ImageRecord, options: MeasureOptions) -> Measurement:
    image, repeats, tree = record.image, options.repeats_for(record), options.tree
    x, coder = image.pixels, repeats.coder
    if isinstance(tree, PatternTree):
        raise ValueError("an image cannot be cut at a pattern; measure it without that option")
    if not options.takes_images:
        raise ValueError("an image has neither windows nor a grammar; measure it without those options")
    check_kind(coder, IMAGE.name)
    if image.is_pixel_art:
        try:
            check_shape(coder, x.shape)
        except ValueError as error:
            raise ValueError(f"{error}, or give --coder patch, which shrinks it") from None
    call: dict[str, Any] = {"tree": tree, "workers": options.workers}
    varied = None
    if options.robustness:
        varied = robustness(x, coder=coder, offsets=options.offsets, progress=options.progress, **call)
    if varied is None or options.repeats > 1:
        profile, spread = repeats.measure(x, **call)
    else:
        profile, spread = varied.profile, None
    intensities = 256 if image.is_pixel_art else options.intensities
    return Measurement(
        record=record,
        profile=profile,
        settings=api.Objective(coder=coder, tree=tree).settings(x),
        explanation=_explanation(profile, options),
        robustness=varied,
        spread=spread,
        seeds=tuple(params_of(own).get("seed") for own in repeats.coders),
        intensities=max(2, int(x.max()) + 1) if image.format == GRID else intensities,
    )


def _explanation(profile: Profile, options: MeasureOptions) -> tuple[JoinSummary, ...] | None:
    if not (options.explain and capabilities(profile.coder).explains and profile.tree.is_cut):
        return None
    return explain(profile, joins=options.top or DEFAULT_JOINS, rules=options.rules)
