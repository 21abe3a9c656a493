"""A result in a sentence or two: at which scales structure appears, and whether it beats chance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.units import plural
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..core.capabilities import capabilities
from ..core.objects import SEQUENCE, kind_of
from ..core.profile import Profile
from ..io.places import places_of

_LEVEL = 0.05  # of the test against shuffles
_CLEAR = 2  # times the best shuffle, which is convincing however few there are
_DEVIATIONS = 3  # of the shuffles, by which a level must exceed their mean
_LEVEL_BITS = {True: 16, False: 64}  # that a level must have above them, by whether the score beats chance
_NOTABLE = 0.1  # of the highest level
_RIVAL = 0.4  # of the highest level: a figure shows such a one clearly, even if chance explains it


class Verdict(NamedTuple):
    """A score against those of its shuffles."""

    words: str
    beats: bool
    reached: int
    """How many shuffles did as well."""
    best: float
    p: float


def verdict(tested: Significance) -> Verdict:
    best, p = float(tested.null_scores.max()), tested.score_p_value
    reached, is_clear = round(p * (len(tested.null_scores) + 1)) - 1, tested.profile.score > _CLEAR * best
    if is_clear or p <= _LEVEL:
        return Verdict("is far beyond chance" if is_clear else "beats chance", True, reached, best, p)
    return Verdict("is within chance" if reached else "needs more shuffles", False, reached, best, p)


def apart(first: float, second: float) -> tuple[str, str]:
    """Two scores to four decimals, or to as many more as it takes to tell them apart and give two digits."""
    for decimals in range(4, 10):
        shown = f"{first:.{decimals}f}", f"{second:.{decimals}f}"
        has_digits = not 0 < max(first, second) < 10.0 ** (1 - decimals)
        if has_digits and (shown[0] != shown[1] or round(first, 9) == round(second, 9)):
            break
    return shown


def profile_summary(profile: Profile, tested: Significance | None, *, unit: str, coder: str) -> str:
    """`unit` is what one symbol or pixel is called, and `coder` is the one that both results are under."""
    if not profile.bits.any():
        why = ": no join adds anything to its parts" * profile.tree.is_cut
        return f"The {coder} finds no structure at any scale{why}."
    if tested is None:
        can_shuffle = (
            kind_of(profile.tree.shape) is SEQUENCE and not capabilities(profile.coder).takes_arities
        )
        advice = "; for that, add --null 99" * can_shuffle
        found = _scales(profile, profile.levels, profile.levels > 0, unit)
        return f"The {coder} finds structure {found}. It was not tested against chance{advice}."
    return _against_chance(tested, unit, coder)


def _against_chance(tested: Significance, unit: str, coder: str) -> str:
    """The sentence gives no p-value, since the least possible one reads as borderline."""
    profile, null = tested.profile, tested.null_levels
    words, beats, reached, best, _ = verdict(tested)
    shuffles = plural(len(null), "shuffle") + (f" of its {tested.k}-mers" if tested.k > 1 else "")
    score, chance = apart(profile.score, best)
    rivals = f"{reached:,} of {shuffles} did as well" if reached else f"the best of {shuffles} {chance}"
    scores = f"it scores {score}, and {'only ' * bool(beats and reached)}{rivals}"

    # Some level of many will beat its shuffles by luck, so one must do more than that to be named.
    counted = (profile.levels > null.max(axis=0)) & (tested.excess > _DEVIATIONS * null.std(axis=0))
    if not beats:
        counted &= profile.levels > _CLEAR * null.max(axis=0)
    counted &= tested.excess * profile.size >= _LEVEL_BITS[beats]
    if counted.any():
        found = f"The {coder} finds structure {_scales(profile, tested.excess, counted, unit)}."
        if beats:
            return f"{found} That {words}: {scores}."
        return f"{found} No shuffle comes near there, though its score is no proof: {scores}."
    if beats:
        return f"The {coder} finds a little more structure than chance gives, too little to place: {scores}."
    if reached:
        return f"The {coder} finds no more structure than chance gives: {scores}."
    return f"The {coder} cannot tell it from chance: {scores}. For more shuffles, add --null 99."


def track_summary(windows: Windows, record: object = None, *, unit: str, coder: str) -> str:
    scores, width = windows.score, plural(windows.tree.shape[0], unit)
    if not scores.any():
        return f"The {coder} finds no structure in any window of {width}."
    best, places = int(scores.argmax()), places_of(record)
    start, stop = windows.starts[best], windows.stops[best]
    place = places.span(start, stop) if places else f"{start:,} to {stop - 1:,}"
    return (
        f"Among windows of {width}, the {coder} finds most structure from {place}, which scores "
        f"{scores[best]:.4f} against a median of {np.median(scores):.4f}. "
        "Windows are not tested against chance."
    )


def _scales(profile: Profile, values: NDArray[np.float64], counted: NDArray[np.bool_], unit: str) -> str:
    """Where the `counted` levels lie, and which of them has the highest value."""
    has_others = (profile.levels[~counted] >= _RIVAL * profile.levels.max()).any()
    values = np.where(counted, values, 0)
    levels, widths = np.flatnonzero(values >= _NOTABLE * values.max()), profile.tree.level_widths
    first, last, peak = (_about(widths[level]) for level in (levels[0], levels[-1], values.argmax()))
    units = f"{unit}s" if kind_of(profile.tree.shape) is SEQUENCE else f"{unit}s across"
    if first == last:
        return f"{'most clearly' if has_others else 'at one scale only,'} in pieces of about {first} {units}"
    scales = "every scale" if 2 < len(levels) == levels[-1] - levels[0] + 1 else f"{len(levels):,} scales"
    return f"at {scales} from about {first} to {last} {units}, and most at the scale of about {peak} {units}"


def _about(width: float) -> str:
    return f"{width if width < 1000 else float(f'{width:.2g}'):,.0f}"
