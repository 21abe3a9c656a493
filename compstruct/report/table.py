"""A profile as a small text table, with a bar per level."""

from ..core.profile import Profile

_BAR_CELLS = 40
_EIGHTHS = " ▏▎▍▌▋▊▉█"


def profile_table(profile: Profile, *, encoding: str) -> str:
    """The score, the root's code length and the levels, in characters that `encoding` has.

    A full bar is one bit per symbol, so that tables can be compared by eye, or the largest level
    where that is more.
    """
    full = max(1.0, float(profile.levels.max()))
    blocks = _EIGHTHS.encode(encoding, errors="replace").decode(encoding) == _EIGHTHS
    lines = [
        f"  score {profile.score:.4f}   "
        f"model {profile.model_bits:,.0f} bits   data {profile.data_bits:,.0f} bits",
        f"  {'width':>7}  {'joins':>6}  new bits per symbol",
    ]
    tree = profile.tree
    for width, joins, value in zip(tree.level_widths, tree.level_joins, profile.levels, strict=True):
        lines.append(
            f"  {width:>7,.0f}  {joins:>6,}  {value:.4f}  {_bar(value / full, blocks=blocks)}".rstrip()
        )
    return "\n".join(lines)


def _bar(share: float, *, blocks: bool) -> str:
    if not blocks:
        return "#" * round(share * _BAR_CELLS)
    whole, eighths = divmod(round(share * _BAR_CELLS * 8), 8)
    return _EIGHTHS[-1] * whole + _EIGHTHS[eighths]
