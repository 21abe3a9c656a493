"""What the commands find out about an input. The modules beside this one format these values."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..analysis.robustness import Robustness, Spread
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..coders.common.grammar import Grammar
from ..core.coder import Coder
from ..core.patterns import Pattern
from ..core.profile import Join, Profile
from ..core.rules import JoinedRule
from ..io.records import Input, Record

STATUSES = ("new", "modified", "reused")
SHOWN_SYMBOLS = 200
"""How much of a rule's text is shown."""

Excerpt: TypeAlias = str | bytes | list[Any]


class ExplainedJoin(NamedTuple):
    """A join with its leading rules."""

    join: Join
    counts: dict[str, int]
    """How many rules it has of each status, those that are left out included."""
    rules: list[JoinedRule]

    @classmethod
    def of(cls, join: Join, rules: Sequence[JoinedRule], most: int) -> "ExplainedJoin":
        """Keep `most` rules of each status."""
        groups = {status: [rule for rule in rules if rule.status == status] for status in STATUSES}
        counts = {status: len(group) for status, group in groups.items()}
        return cls(join, counts, [rule for group in groups.values() for rule in costliest(group, most)])


def costliest(rules: Sequence[JoinedRule], most: int) -> list[JoinedRule]:
    """Among rules of equal cost, the most used comes first."""
    return nlargest(most, rules, key=lambda rule: (rule.bits, len(rule.positions)))


def excerpt(text: Any, most: int | None = SHOWN_SYMBOLS) -> Excerpt:
    """The start of a rule's or a pattern's text. An array becomes a list."""
    start: Excerpt = text[:most].tolist() if isinstance(text, np.ndarray) else text[:most]
    return start


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    """A whole sequence or image, measured. What was not asked for is None."""

    record: Input
    profile: Profile
    """With several seeds, the mean over them."""
    settings: dict[str, Any]
    patterns: list[Pattern] | None = None
    """The first of the profile's patterns."""
    explanation: list[ExplainedJoin] | None = None
    robustness: Robustness | None = None
    significance: Significance | None = None
    grammar: Grammar | None = None
    spread: Spread | None = None
    seeds: tuple[int | None, ...] = ()
    """For an image, the seed of each repeat. It is None if the coder has no such setting."""
    intensities: int = 0
    """For an image, how many each channel was quantised to. A grid has as many as its values need."""

    @property
    def coder(self) -> Coder[Any]:
        return self.profile.coder


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """A sequence, measured in windows."""

    record: Record
    windows: Windows
    step: int
    settings: dict[str, Any]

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


class Decomposition(NamedTuple):
    """A sequence's profile on its maximal tree, and on the balanced tree over the same leaves."""

    record: Record
    grain: int
    profile: Profile
    balanced: Profile
