"""A profile as a small text table, with a bar per level."""

from ..api.repeats import Spread
from ..core.profile import Profile

_BAR_CELLS = 40
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def profile_table(profile: Profile, *, spread: Spread | None = None, encoding: str) -> str:
    """The score, the root's code length and the levels, with bars in characters that `encoding` has.

    A full bar is one bit per symbol or pixel, so that tables can be compared by eye, or the largest
    level where that is more.
    """
    full = max(1.0, float(profile.levels.max()))
    blocks = _EIGHTHS.encode(encoding, errors="replace").decode(encoding) == _EIGHTHS
    tree = profile.tree
    score = _number(profile.score, spread.score if spread else None, ".4f")
    model = _number(profile.model_bits, spread.model_bits if spread else None, ",.0f")
    data = _number(profile.data_bits, spread.data_bits if spread else None, ",.0f")
    lines = [
        f"  score {score}   model {model} bits   data {data} bits",
        f"  {'width':>7}  {'joins':>6}  new bits per {'symbol' if len(tree.shape) == 1 else 'pixel'}",
    ]
    rows = zip(tree.level_widths, tree.level_joins, profile.levels, strict=True)
    for level, (width, joins, value) in enumerate(rows):
        bits = _number(value, spread.levels[level] if spread else None, ".4f")
        lines.append(f"  {width:>7,.0f}  {joins:>6,}  {bits}  {_bar(value / full, blocks=blocks)}".rstrip())
    return "\n".join(lines)


def _number(mean: float, sd: float | None, spec: str) -> str:
    return f"{mean:{spec}}" if sd is None else f"{mean:{spec}} ± {sd:{spec}}"


def _bar(share: float, *, blocks: bool) -> str:
    if not blocks:
        return "#" * round(share * _BAR_CELLS)
    whole, eighths = divmod(round(share * _BAR_CELLS * 8), 8)
    return _EIGHTHS[-1] * whole + _EIGHTHS[eighths]
