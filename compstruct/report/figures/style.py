"""What figures share: axes, colours and labels."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...core.objects import Object, encode
from ...io.raster import INKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.colorbar import Colorbar

BLUE, ORANGE, GREY, INK = "#2f6db0", "#d9730d", "#a5abb3", "#22262c"
HEAT = "YlOrRd"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
"""The settings for drawing a user's text, which may hold $ or a backslash."""
MONOSPACE: dict[str, Any] = {"family": "monospace", "ha": "center", "va": "center", **LITERAL}
CHARACTER_WIDTH = 0.62  # of a monospace font, in units of its size

_VISIBLE = {" ": "␣", "\n": "↵", "\t": "⇥"}
_LONE_SPACE = re.compile(r"(?<=[^␣↵⇥])␣(?=[^␣↵⇥])")  # between words, a plain one is clear enough
_SAVING: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "compstruct", "pdf.fonttype": 42}


def axis_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """The given axis, or a new one. That belongs to pyplot, so `plt.show()` and notebooks display it."""
    from matplotlib.axes import Axes

    if ax is None:
        import matplotlib.pyplot as plt

        return plt.figure(figsize=(width, height), layout="constrained").add_subplot()
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib axis, not a {type(ax).__name__}")
    return ax


def expect(caller: str, value: object, *kinds: type) -> None:
    if not isinstance(value, kinds):
        wanted = " or ".join(f"a cs.{kind.__name__}" for kind in kinds)
        raise TypeError(f"{caller} takes {wanted}, not a {type(value).__name__}")


def size_in_points(ax: Axes) -> tuple[float, float]:
    """The width and height that the axis has been given."""
    box, figure = ax.get_position(original=True), ax.figure
    scale = 72 / figure.dpi
    return box.width * figure.bbox.width * scale, box.height * figure.bbox.height * scale


def symbol_colours(x: Object) -> NDArray[np.uint8]:
    """The RGB colour of each symbol, out of ten. Integers keep the colours of a run's dot plot."""
    numbers = x.astype(np.int64) if isinstance(x, np.ndarray) else encode(x)
    return INKS[numbers % len(INKS)]


def colour_bar(ax: Axes, shades: ScalarMappable, label: str, *, capped: bool = False) -> Colorbar:
    from matplotlib.transforms import ScaledTranslation, blended_transform_factory

    place: dict[str, Any] = {"ax": ax, "pad": 0.02, "aspect": 30}  # takes its room from the axis
    if ax.figure.get_constrained_layout():  # which makes room, so the bar can be as tall as the picture
        corner = ScaledTranslation(1, 0, ax.transAxes)  # type: ignore[arg-type]
        beside = blended_transform_factory(ax.figure.dpi_scale_trans + corner, ax.transAxes)  # x in inches
        place = {"cax": ax.inset_axes((0.1, 0, 0.1, 1), transform=beside)}
    bar = ax.figure.colorbar(shades, label=label, extend="max" if capped else "neither", **place)
    bar.ax.spines[:].set_visible(False)
    return bar


def heat_scale(largest: float) -> ScalarMappable:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    return ScalarMappable(Normalize(0, largest or 1), HEAT)


def label_positions(ax: Axes, *names: str) -> None:
    """Put ticks at whole numbers, written with separators, along "x", "y" or both."""
    from matplotlib.ticker import MaxNLocator

    for name in names:
        axis = getattr(ax, f"{name}axis")
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 4, 5, 10]))
        axis.set_major_formatter("{x:,.0f}")


def message_only(ax: Axes, message: str) -> Axes:
    """An axis with a message in place of a figure."""
    ax.text(0.5, 0.5, message, ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
    return ax


@contextmanager
def saving() -> Iterator[None]:
    """Text stays text in SVG and PDF, so the viewer's fonts show what Matplotlib's lack."""
    from matplotlib import rc_context

    with rc_context(_SAVING), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def printable(text: str) -> str:
    """The text, with escapes for control characters, marks of direction and bytes that did not decode."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def name_label(name: object, most: int = 36) -> str:
    """A long name loses its middle, since paths differ at their ends."""
    text, head = printable(str(name)), most // 4
    return text if len(text) <= most else f"{text[:head]}…{text[head + 1 - most :]}"


def symbol_labels(x: Object, most: int = 16) -> list[str]:
    """A short label for each symbol, with its white space made visible."""
    return [name_label(_visible(word), most) for word in symbol_words(x)]


def is_spaced(x: Object) -> bool:
    """Whether a sequence's symbols need spaces between them, so that 1 2 is not read as 12."""
    if isinstance(x, str | bytes):
        return False
    return any(
        len(word) != 1 for word in symbol_words(np.unique(x) if isinstance(x, np.ndarray) else [*{*x}])
    )


def excerpt_label(x: Object, most: int, *, spaced: bool) -> str:
    """The start of a sequence, in at most `most` characters."""
    words, gap = symbol_words(x[: most + 1]), " " * spaced
    text = printable(gap.join(map(_visible, words)))
    if not gap:
        text = _LONE_SPACE.sub(" ", text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def rounded(score: float, sd: float | None = None) -> str:
    """A score to three digits or to the unit, since objectives differ by powers of ten."""
    decimals = max(0, 2 - math.floor(math.log10(abs(score)))) if score else 0
    style = f",.{decimals}f" if decimals <= 6 and abs(score) < 1e15 else ".3g"
    return f"{score:{style}}" + ("" if sd is None else f" ± {sd:{style}}")


def symbol_words(x: Object) -> list[str]:
    if isinstance(x, bytes):
        return [chr(byte) if byte < 0x80 else f"\\x{byte:02x}" for byte in x]
    symbols: Iterable[Hashable] = x.tolist() if isinstance(x, np.ndarray) else x
    return list(map(str, symbols))


def _visible(word: str) -> str:
    return "".join(_VISIBLE.get(c, c) for c in word) or "''"
