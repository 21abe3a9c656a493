"""The commands `decompose`, `pairwise` and `coders`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from .._util.checks import positive, whole_number
from .._util.files import check_target
from .._util.parallel import worker_count
from ..analysis.maximal_tree import Grain
from ..analysis.pairwise import pairwise
from ..bench import compare_coders
from ..bench.suites import Case
from ..coders.registry import DEFAULTS, Coders, load_coder, named_coders
from ..core.budget import BUDGET_SECONDS
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.objects import IMAGE
from ..io.options import ReadOptions
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.records import Failure, Input, Record, without_placeholders
from ..jobs.analyses import Items, counting_every_discovery, decompose, is_grid, items_of, on_one_footing
from ..report.analysis_text import (
    comparison_lines,
    decomposition_lines,
    pairwise_lines,
)
from ..report.figures.comparison import FIGURE_SUFFIXES, write_figure
from ..report.json import (
    comparison_fields,
    decomposition_fields,
    pairwise_fields,
)
from .inputs import NO_INPUT, Files, Literals, listed_files, read_inputs, read_options, read_sequences
from .options import (
    AsJson,
    Budget,
    CoderName,
    CoderNames,
    Exact,
    Intensities,
    Size,
    Workers,
    for_images,
    for_sequences,
    grouping,
    intensities_of,
    named_coder,
    sequence_coder,
    switch,
    typed_options,
    value,
)
from .output import BAD_INPUT, complain, outlasting_the_reader, say, say_json

# The options of `coders` that concern only its generated suite, and those that also concern files.
_FOR_SUITES = {"--images"}
_FOR_BOTH = {"files", "--coder", "--figure", "--json", "--seed", "--workers"}


class ItemOptions:
    """The options of `pairwise` and `curriculum`, which take all sequences or all images."""

    def __init__(
        self,
        context: typer.Context,
        coder_name: CoderName = None,
        exact: Exact = False,
        size: Size = DEFAULT_SIZE,
        intensities: Intensities = DEFAULT_INTENSITIES,
    ) -> None:
        self.named_coder = named = named_coder(coder_name)
        self._sequence_coder = for_sequences(named, exact=exact)
        self._exact = exact
        self._image_coder = for_images(named, intensities=intensities)
        named_coders = [] if named is None else [self._image_coder]
        self._quantizer = _quantizer(named_coders, typed_options(context), size, intensities)
        self._grid_coder = load_coder(DEFAULTS["grid"]) if named is None else self._image_coder

    def read(self, files: list[str] | None, literals: list[str] | None, options: ReadOptions) -> list[Input]:
        if not files and not literals:
            raise ValueError(NO_INPUT)
        return _all_read(self.together(self.read_each(listed_files(files, options), literals, options)))

    def read_each(
        self, files: list[str | Failure], literals: list[str] | None, options: ReadOptions
    ) -> list[Input | Failure]:
        return list(read_inputs(files, literals, options, self._quantizer))

    def together(self, inputs: list[Input | Failure]) -> list[Input | Failure]:
        """What `read_each` gave, in a form that one coder takes."""
        return on_one_footing(inputs, self._quantizer)

    def keep_to(self, coder: Coder[Any]) -> None:
        """Use this coder for all inputs, as if it had been named."""
        self._sequence_coder = self._image_coder = self._grid_coder = for_sequences(coder, exact=self._exact)

    def items(self, inputs: list[Input]) -> Items:
        image_coder = self._grid_coder if all(map(is_grid, inputs)) else self._image_coder
        return items_of(inputs, self._sequence_coder, image_coder)


@grouping(reading=read_options, coder=sequence_coder)
def run_decompose(
    files: Files = None,
    literals: Literals = None,
    *,
    grain: Annotated[
        str, value("N|auto", "Cut only at multiples of N; auto takes the finest that needs about 20 s.")
    ] = "auto",
    top: Annotated[int, value("N", "Joins to show.")] = 12,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coder: Coder[Any],
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Find the binary tree whose joins have the most novel structure in all.

    Under the growth coder a rule counts each time that it is discovered, here and on the balanced tree.
    """
    coder = counting_every_discovery(coder)
    wanted, budget, workers = _grain(grain), positive("budget", budget), worker_count(workers)
    top, failed, gap = whole_number("top", top, least=0), False, list[str]()
    for record in read_sequences(files, literals, reading):
        try:
            if isinstance(record, Failure):
                raise ValueError(record.reason)
            found = decompose(record, grain=wanted, coder=coder, budget=budget, workers=workers)
        except ValueError as error:
            complain(f"{record.label}: {error}")
            failed = True
            continue
        if as_json:
            say_json(decomposition_fields(found))
        else:
            say(*gap, *decomposition_lines(found, top))
            gap = [""]
    if failed:
        raise typer.Exit(BAD_INPUT)


@grouping(reading=read_options, options=ItemOptions)
def run_pairwise(
    files: Files = None,
    literals: Literals = None,
    *,
    separate: Annotated[bool, switch("--separate", "Let no rule span the two inputs of a pair.")] = False,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    options: ItemOptions,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """For every two inputs, show the structure that is new in their join, and the bits that they share."""
    records = options.read(files, literals, reading)
    items, coder = options.items(records)
    if separate and not capabilities(coder).takes_boundaries:
        raise ValueError(f"--separate needs boundaries, which {type(coder).__name__} lacks; leave it out")
    found = pairwise(items, coder=coder, separate=separate, budget=budget, workers=workers, progress=True)
    if as_json:
        say_json(*pairwise_fields(found, records, coder, separate=separate))
    else:
        say(*pairwise_lines(found, records, coder))


@grouping(reading=read_options)
def run_coders(
    context: typer.Context,
    files: Files = None,
    names: CoderNames = None,
    images: Annotated[bool, switch("--images", "Use the suite of images, not that of sequences.")] = False,
    seed: Annotated[int, value("N", "The seed of the generated objects.")] = 0,
    figure: Annotated[Path | None, value("FILE", "Draw the results: .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
    workers: Workers = None,
    *,
    reading: ReadOptions,
    size: Size = DEFAULT_SIZE,
) -> None:
    """Compare coders on your files, or on a generated suite with known answers.

    Shows which of the definition's predictions hold under each coder, its speed, its code length beside
    zlib's and lzma's, its scores, and how far the coders agree on the ranking. The suite adds false
    alarms on noise, and whether a planted scale is found.
    """
    _check_coders_usage(typed_options(context), on_files=bool(files))
    listed = listed_files(files, reading)
    if figure is not None:
        if figure.suffix.lower() not in FIGURE_SUFFIXES:
            raise ValueError(f"cannot draw to {figure}; end its name in {', '.join(FIGURE_SUFFIXES)}")
        check_target(figure, [file for file in listed if isinstance(file, str)])
    chosen = named_coders(names) if names else {}

    if files:
        quantizer = _quantizer(list(chosen.values()), typed_options(context), size, DEFAULT_INTENSITIES)
        read = list(_read_cases(listed, reading, quantizer, chosen))
        cases = [case for case in read if case is not None]
        failed = len(cases) < len(read)
    else:
        cases, failed = compare_coders.suite(images=images, seed=seed), False

    if cases:
        result = compare_coders.compare(
            chosen or compare_coders.default_coders(cases), cases, seed=seed, workers=workers, progress=True
        )
        with outlasting_the_reader(files_to_write=figure is not None):
            if as_json:
                say_json(*comparison_fields(result))
            else:
                say(*comparison_lines(result))
            if figure is not None:
                write_figure(result, figure)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _quantizer(named: list[Coder[Any]], typed: list[str], size: int, intensities: int) -> Quantizer:
    """Reads images as `measure` does, in a form that all the named coders take."""
    if not named:
        untouched = not {"--size", "--intensities"}.intersection(typed)
        return Quantizer(size=size, intensities=intensities, grids=None, pixel_art=untouched)
    whole = all(capabilities(coder).any_colours for coder in named)
    fewest = min(intensities_of(coder, intensities) for coder in named)
    return Quantizer(
        size=None if whole and "--size" not in typed else size,
        intensities=256 if whole and "--intensities" not in typed else fewest,
        grids=any(capabilities(coder).input_kind == IMAGE.name for coder in named),
    )


def _grain(text: str) -> Grain:
    if text == "auto":
        return "auto"
    if not text.isdecimal():
        raise ValueError(f"--grain takes a whole number or auto, not {text!r}")
    return whole_number("grain", int(text), least=1)


def _check_coders_usage(typed: list[str], *, on_files: bool) -> None:
    for option in typed:
        if on_files and option in _FOR_SUITES:
            raise ValueError(f"{option} concerns the generated suite; leave it out, or name no files")
        if not on_files and option not in _FOR_SUITES | _FOR_BOTH:
            raise ValueError(f"{option} concerns the reading of files; name some, or leave it out")


def _read_cases(
    files: list[str | Failure], options: ReadOptions, quantizer: Quantizer, chosen: Coders
) -> Iterator[Case | None]:
    """None stands for an input that cannot be read or measured, and has been reported."""
    for found in on_one_footing(list(read_inputs(files, None, options, quantizer)), quantizer):
        try:
            if isinstance(found, Failure):
                raise ValueError(found)
            x = without_placeholders(found) if isinstance(found, Record) else found.image.pixels
            case = compare_coders.case_of(found.label, x)
            compare_coders.check_case(case, chosen or compare_coders.default_coders([case]))
        except ValueError as error:
            complain(str(error))
            yield None
        else:
            yield case


def _all_read(inputs: Iterable[Input | Failure]) -> list[Input]:
    """The inputs of a result that depends on all of them. If any fail, report those and exit."""
    found = [
        Failure(x.label, "it is empty; leave it out") if isinstance(x, Record) and not len(x.sequence) else x
        for x in inputs
    ]
    failures = [x for x in found if isinstance(x, Failure)]
    for failure in failures:
        complain(str(failure))
    if failures:
        raise typer.Exit(BAD_INPUT)
    return [x for x in found if not isinstance(x, Failure)]
