"""Draw the manual's figures again. Those of paper.md come from the benchmarks that it cites."""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from PIL import Image
from playwright.sync_api import sync_playwright

import compstruct as cs
from compstruct.cli import main
from compstruct.core.rules import RuleName
from compstruct.io.raster import INKS
from compstruct.runs.evolve import DEMO_STRING, STRING_PRESETS

TEXT = "the cat sat on the mat; the cat sat on the hat; a cat, a mat, a hat"
BUILT = ["house that Jack built", "malt that lay in the", "rat that ate the", "cat that killed the"]
BUILT += ["dog that worried the", "cow with the crumpled horn that tossed the"]
RHYME = "".join(f"This is the {' '.join(BUILT[n::-1])}.\n" for n in range(len(BUILT)))
LINES = [
    "house that Jack built.", "malt\nThat lay in the", "rat,\nThat ate the", "cat,\nThat killed the",
    "dog,\nThat worried the", "cow with the crumpled horn,\nThat tossed the",
    "maiden all forlorn,\nThat milked the", "man all tattered and torn,\nThat kissed the",
    "priest all shaven and shorn,\nThat married the", "cock that crowed in the morn,\nThat waked the",
    "farmer sowing his corn,\nThat kept the",
]  # fmt: skip
WHOLE_RHYME = "\n\n".join(f"This is the {' '.join(LINES[n::-1])}" for n in range(len(LINES)))
MARGIN = 0.3  # around a word, and both inside and around a phrase, in characters
RINGS = cs.CPPN(
    nodes=[
        *((key, "tanh", bias, 1) for key, bias in enumerate([-0.3, -0.5, 0.4])),
        *((key, "gauss", bias, 1) for key, bias in enumerate([0, 0, -1.3], start=3)),
    ],
    connections=[
        *[(-1, 3, 0.6), (-2, 4, 0.6), (3, 5, 1), (4, 5, 1)],
        *[(5, 0, 1.2), (3, 1, 0.6), (5, 1, 0.4), (5, 2, -1), (-2, 2, 0.3)],
    ],
)


def profile() -> Figure:
    figure = Figure(figsize=(10, 3), layout="constrained")
    axes = figure.subplot_mosaic("PL\nBL", width_ratios=[5, 2], height_ratios=[4, 1])
    cs.plot_profile(cs.profile(TEXT), TEXT, ax=axes["P"])
    cs.plot_brackets(cs.fit(TEXT), ax=axes["B"])
    cs.plot_levels(cs.significance(TEXT), ax=axes["L"])
    return figure


def tour() -> Figure:
    figure, grammar, image = Figure(figsize=(12, 9), layout="constrained"), cs.fit(RHYME), RINGS.render(64)
    axes = figure.subplot_mosaic(
        [
            ["dots", "hilbert", "rules", "rules"],
            ["brackets"] * 2 + ["windows"] * 2,
            ["cppn"] * 2 + ["profile"] * 2,
        ]
    )
    cs.plot_dots(RHYME, ax=axes["dots"])
    cs.plot_hilbert(RHYME[:256], ax=axes["hilbert"])
    cs.plot_rules(grammar, ax=axes["rules"])
    cs.plot_brackets(grammar, start=128, stop=384, ax=axes["brackets"])
    cs.plot_windows(cs.windows(RHYME, 128, step=8), ax=axes["windows"])
    cs.plot_cppn(RINGS, ax=axes["cppn"])
    cs.plot_profile(cs.profile(image), image, ax=axes["profile"])
    for name, ax in axes.items():
        ax.set_title(f"plot_{name}", loc="left", family="monospace")
    return figure


def bred() -> Figure:
    """The demo's string, with its words as coloured blocks and its phrases as boxes around them."""
    best = cs.evolve(cs.StringSearch(**DEMO_STRING), generations=STRING_PRESETS["quick"].generations).best
    grammar, figure = cs.fit(best), Figure(figsize=(10, 4.3))
    ax, top = figure.add_axes((0, 0, 1, 1), xlim=(-9, 69)), 0.0
    rules = [RuleName(rule) for rule in range(len(grammar.rules))]
    sections = {
        "Words": ([rule for rule in rules if grammar.depths[rule.index] == 0], 2),
        "Phrases": ([rule for rule in rules if grammar.depths[rule.index] > 0], 2),
        "The string": (grammar.residual, 0),
    }
    for title, (symbols, gap) in sections.items():
        ax.text(-8.3, top, title, size=11, weight="bold", va="center")
        left = 0.0
        for symbol in symbols:
            if left + _width(grammar, symbol) > 68:
                left, top = 0, top + 4.2
            _draw_symbol(ax, grammar, symbol, left, top)
            left += _width(grammar, symbol) + gap
        top += 5.6
    ax.set(ylim=(top - 3, -2.4))
    ax.set_axis_off()
    return figure


def _width(grammar: cs.Grammar, symbol: object) -> float:
    if not isinstance(symbol, RuleName):
        return 1
    inside = sum(_width(grammar, part) for part in grammar.rules[symbol.index])
    return inside + MARGIN * (4 if grammar.depths[symbol.index] else 2)


def _draw_symbol(
    ax: Axes, grammar: cs.Grammar, symbol: object, left: float, y: float, ink: str = "k"
) -> None:
    if not isinstance(symbol, RuleName):
        ax.text(
            left + 0.5, y, symbol, color=ink, size=12, family="monospace", ha="center", va="center_baseline"
        )
        return
    depth, colour = grammar.depths[symbol.index], INKS[symbol.index % len(INKS)] / 255
    half, inset = 0.95 + 0.38 * depth, MARGIN * (1 if depth else 0.4)
    size = _width(grammar, symbol) - 2 * inset, 2 * half
    paint = {"fc": 0.88 + 0.12 * colour, "ec": colour, "lw": 1.4} if depth else {"fc": colour, "lw": 0}
    ax.add_patch(FancyBboxPatch((left + inset, y - half), *size, "round,pad=0,rounding_size=0.5", **paint))
    left += MARGIN * (2 if depth else 1)
    for part in grammar.rules[symbol.index]:
        _draw_symbol(ax, grammar, part, left, y, "k" if depth else "w")
        left += _width(grammar, part)


def page(target: Path) -> None:
    """A screenshot of the report page, with a pattern picked. It needs Chromium on PATH."""
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        Path("jack.txt").write_text(WHOLE_RHYME)
        main(["measure", "jack.txt", "--report", "page.html"])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 740})
        tab.goto(Path("page.html").absolute().as_uri())
        tab.locator(".ready .patterns tbody tr").first.click()
        tab.evaluate("scrollTo(0, 0)")
        tab.screenshot(path="page.png")
        with Image.open("page.png") as shot:
            shot.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
                target, optimize=True
            )


if __name__ == "__main__":
    page(Path(__file__).absolute().with_name("page.png"))
    for draw in profile, tour, bred:
        draw().savefig(Path(__file__).with_name(f"{draw.__name__}.png"), dpi=120)
