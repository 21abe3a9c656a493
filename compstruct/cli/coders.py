"""Turn the arguments of ``coders`` into a comparison, and print it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from .._util.files import check_target
from ..analysis import compare_coders as comparison
from ..analysis.suites import Case
from ..io.options import ReadOptions
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.records import Failure, Record
from ..io.sources import list_files
from ..report.comparison import comparison_lines, trial_fields
from ..report.figures.comparison import FIGURE_SUFFIXES, write_figure
from .inputs import Files, read_inputs, read_options
from .measure import typed_options
from .options import AsJson, CoderNames, Size, Workers, grouping
from .output import BAD_INPUT, complain, say, say_json

_Images = Annotated[bool, typer.Option("--images", help="Use the suite of images, not that of sequences.")]
_Seed = Annotated[int, typer.Option(metavar="N", help="The seed of the suite.")]
_Figure = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the results: .png, .svg or .pdf.")]

_FOR_SUITES = {"--images", "--seed"}
_FOR_BOTH = {"files", "--coder", "--figure", "--json", "--workers"}


@grouping(reading=read_options)
def coders(
    context: typer.Context,
    files: Files = None,
    names: CoderNames = None,
    images: _Images = False,
    seed: _Seed = 0,
    figure: _Figure = None,
    as_json: AsJson = False,
    workers: Workers = None,
    *,
    reading: ReadOptions,
    size: Size = DEFAULT_SIZE,
) -> None:
    """Compare coders on your files, or on a generated suite with known answers.

    Shows each coder's speed, its code length beside zlib's and lzma's, its scores, and how far the
    coders agree on the ranking. The suite adds false alarms on noise, and whether a planted scale is found.
    """
    _check_usage(typed_options(context), on_files=bool(files))
    listed = list_files(files or ())
    if figure is not None:
        if figure.suffix.lower() not in FIGURE_SUFFIXES:
            raise ValueError(f"cannot draw to {figure}; end its name in {', '.join(FIGURE_SUFFIXES)}")
        check_target(figure, [file for file in listed if isinstance(file, str)])
    chosen = comparison.named_coders(names) if names else {}

    if files:
        intensities = [getattr(coder, "intensities", DEFAULT_INTENSITIES) for coder in chosen.values()]
        quantizer = Quantizer(size=size, intensities=min(intensities, default=DEFAULT_INTENSITIES))
        read = list(_read(listed, reading, quantizer, chosen))
        cases = [case for case in read if case is not None]
        failed = len(cases) < len(read)
    else:
        cases, failed = comparison.suite(images=images, seed=seed), False

    if cases:
        result = comparison.compare(
            chosen or comparison.default_coders(cases), cases, workers=workers, progress=True
        )
        if as_json:
            for trials in result.trials.values():
                for trial in trials:
                    say_json(trial_fields(trial))
        else:
            say(*comparison_lines(result))
        if figure is not None:
            write_figure(result, figure)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _check_usage(typed: list[str], *, on_files: bool) -> None:
    for option in typed:
        if on_files and option in _FOR_SUITES:
            raise ValueError(f"{option} concerns the generated suite; leave it out, or name no files")
        if not on_files and option not in _FOR_SUITES | _FOR_BOTH:
            raise ValueError(f"{option} concerns the reading of files; name some, or leave it out")


def _read(
    files: list[str | Failure], options: ReadOptions, quantizer: Quantizer, chosen: comparison.Coders
) -> Iterator[Case | None]:
    """None stands for an input that cannot be read or measured, and has been reported."""
    for found in read_inputs(files, None, options, quantizer):
        try:
            if isinstance(found, Failure):
                raise ValueError(found)
            x = found.sequence if isinstance(found, Record) else found.image.pixels
            case = comparison.case_of(found.label, x)
            comparison.check_case(case, chosen or comparison.default_coders([case]))
        except ValueError as error:
            complain(str(error))
            yield None
        else:
            yield case
