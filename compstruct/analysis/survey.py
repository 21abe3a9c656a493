"""Measure one input that has been read. Settings, inputs and results all pickle, for other processes."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from .. import api
from ..api.measure import AnyTree
from ..api.registry import check_suits
from ..api.repeats import Repeats, Spread
from ..coders.grammar import Grammar, GrammarCoder
from ..coders.patch import PatchCoder
from ..core.chain import ChainTree
from ..core.checks import whole_number
from ..core.coder import Coder
from ..core.cost import refusal, step_seconds
from ..core.extras import MissingExtraError
from ..core.profile import Profile
from ..core.threads import allowing_workers, worker_count
from ..core.tree import BalancedTree
from ..core.walk import check_shape
from ..io.records import Failure, ImageRecord, Input, Record
from .highlights import JoinHighlight, highlights
from .nulls import LONGEST_KMER, MOST_SURROGATES, Significance, significance
from .pieces import Pieces
from .sensitivity import Robustness, image_profiles, robustness
from .tracks import Windows, windows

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
class Survey:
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
            check_suits(self.coder, image=False)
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
            return profiles * float(step_seconds(self._tree(record).tile((width,)).join_sizes).sum())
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
            check_suits(self.coder, image=False)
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
        check_suits(self.images.coder, image=True)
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
