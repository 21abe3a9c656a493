"""The commands `report` and `demo`."""

import inspect
import ipaddress
import random
import sys
import textwrap
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from .._util.errors import MissingExtraError, require_extra
from .._util.parallel import worker_count
from ..api import fit, profile
from ..bench.sequence_families import reference_prose
from ..coders.common.grammar import Grammar
from ..coders.patch import PatchCoder
from ..core.objects import as_object
from ..core.program import Program
from ..core.rules import RuleName
from ..io.records import Failure
from ..io.sources import expand_wildcards
from ..page.files import check_page
from ..page.runs import write_runs_page
from ..report.text import function_lines, profile_lines
from ..runs import Run
from ..runs.evolve import DEMO_GRID, DEMO_IMAGES, DEMO_STRING
from ..runs.folder import DOTPLOT, check_vacant, unused_subfolder
from ..runs.replicates import run_folders
from .evolve import grids, images, strings
from .inputs import Failures
from .options import Workers, value
from .output import encoding_of, say

_DEMO_CHARACTERS = 4096
_DEMO_LINES = 16
_DEMO_LOOP = "the name is bound in the block and "


def report(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR", help="Run folders, or folders that hold some.")
    ],
    out: Annotated[Path, value("PAGE.html", "The page to write.")] = Path("report.html"),
    workers: Workers = None,
) -> None:
    """Show runs side by side, on one page that works offline. They may still be running."""
    check_page(out)
    workers = worker_count(workers)
    named = map(Path, expand_wildcards(map(str, folders)))
    found = {path.resolve(): path for folder in named for path in run_folders(folder)}
    runs, failures = {}, Failures()
    for path in found.values():
        try:
            run = Run.load(path)
            as_object(run.best)  # a user's search may have candidates that no page can show
            runs[run] = str(path)
        except (MissingExtraError, OSError, TypeError, ValueError) as error:
            failures.report(Failure(str(path), str(error)))
    if runs:
        write_runs_page(out, runs, failures, workers)
        say(str(out))
    failures.exit_if_any()


def demo(
    out: Annotated[Path, value("DIR", "Each demo gets a new subfolder of this one.")] = Path("demo-output"),
) -> None:
    """Take a short tour: measure texts and a program, then evolve a grid, strings and images."""
    folder = unused_subfolder(out)
    check_vacant(folder)
    _demo_texts()
    _demo_program()
    _demo_grid(folder / "grid")
    _demo_strings(folder)
    _demo_images(folder / "images")
    say("", "7. These runs side by side. Open this page in a browser, and pick a pattern:")
    report([folder], out=folder / "report.html")


def _demo_texts() -> None:
    prose = reference_prose()[:_DEMO_CHARACTERS]
    texts = {
        f"The Python reference on its execution model, {len(prose):,} characters": prose,
        "The same characters, shuffled": "".join(random.Random(0).sample(prose, len(prose))),
        f"A loop of the same length: {_DEMO_LOOP!r}, over and over": (_DEMO_LOOP * len(prose))[: len(prose)],
    }
    say("1. Real text gains structure at scale after scale. A shuffle has none, and a loop next to none.")
    for title, text in texts.items():
        found = profile(text)
        say("", title, *profile_lines(found, encoding=encoding_of(sys.stdout)))
        say(*(f"  {len(own.places):3} times  {own.text[:60]!r}" for own in found.patterns[:3]))


def _demo_program() -> None:
    say("", "2. A program has functions that nobody wrote. This one saves most in Python's ipaddress.py.")
    lines = list(function_lines(profile(Program.from_python(inspect.getsource(ipaddress))).patterns[0]))
    say(*lines[:_DEMO_LINES], *["      ..."] * (len(lines) > _DEMO_LINES))


def _demo_grid(folder: Path) -> None:
    say("", "3. A grid evolved under the tile coder. Look in its picture for motifs made of motifs.", "")
    grids(folder, **DEMO_GRID)
    found = profile(Run.load(folder).best)
    say("", "Its profile", *profile_lines(found, encoding=encoding_of(sys.stdout)))


def _demo_strings(folder: Path) -> None:
    titles = {
        "compositionality": "4. A string evolved for compositionality. Look for [phrases] made of (words).",
        "structure": "5. A string evolved for structure, the control: only a large grammar.",
    }
    for objective, title in titles.items():
        say("", title, "")
        strings(folder / objective, objective=objective, **DEMO_STRING)
        say("", *_hierarchy_lines(fit(Run.load(folder / objective).best)))
    say("", "Compare the pictures. A repeat is a diagonal; pieces of a nested one recur on their own.")
    say(f"  {folder / 'compositionality' / DOTPLOT}", f"  {folder / 'structure' / DOTPLOT}")


def _hierarchy_lines(grammar: Grammar) -> Iterator[str]:
    """Each rule and then the whole string, with words in round brackets and phrases in square ones."""
    shown: list[str] = []

    def bracketed(symbol: Hashable) -> str:
        return shown[symbol.index] if isinstance(symbol, RuleName) else str(symbol)

    for rule, body in enumerate(grammar.rules):
        kind, form = ("phrase", "[{}]") if grammar.depths[rule] else ("word", "({})")
        shown.append(form.format("".join(map(bracketed, body))))
        yield f"  {kind:6}  {len(grammar.positions(rule)):2} times  {shown[rule]}"
    whole = " ".join(map(bracketed, grammar.residual))
    yield from textwrap.wrap(whole, 100, initial_indent="  the whole string  ", subsequent_indent=" " * 20)


def _demo_images(folder: Path) -> None:
    try:
        require_extra("cppn", "neat", "numba")
        PatchCoder().hardware_name()  # some processors need torch too
    except MissingExtraError as error:
        say("", f"6. The paper's images are skipped: {error}")
        return
    say("", "6. A few generations of the paper's images. For more: compstruct evolve images --out DIR", "")
    images(folder, population=DEMO_IMAGES.population, generations=DEMO_IMAGES.generations)
