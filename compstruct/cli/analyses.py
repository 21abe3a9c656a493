"""The commands `decompose`, `pairwise` and `coders`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from .._util.checks import positive, whole_number
from .._util.files import check_target
from .._util.parallel import worker_count
from ..analysis.maximal_tree import Grain, maximal_tree
from ..analysis.pairwise import pairwise
from ..api import profile
from ..bench import compare_coders
from ..coders.registry import PAPER, named_coders, paper_coder
from ..core.budget import BUDGET_SECONDS
from ..core.capabilities import capabilities
from ..core.coder import Coder, is_distinct, params_of, with_params
from ..core.objects import SEQUENCE
from ..core.placeholders import known_symbols
from ..core.tree import BalancedTree, Tree
from ..io.options import ReadOptions
from ..io.records import Failure, ImageRecord, Input, Record
from ..report.analysis_text import decomposition_lines, pairwise_lines
from ..report.comparison import comparison_lines, summary_table
from ..report.figures.comparison import FIGURE_SUFFIXES, write_figure
from ..report.json import comparison_fields, decomposition_fields, pairwise_fields
from ..report.results import Decomposition
from . import inputs
from .inputs import Coders, Failures, Files, Literals, Size, Sources, content, quantizer_for, read_options
from .options import AsJson, Budget, CoderNames, Workers, grouping, sequence_coder, switch, value
from .output import BAD_INPUT, complain, say, say_json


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
    coder = _counting_every_discovery(coder)
    wanted, budget, workers = _grain(grain), positive("budget", budget), worker_count(workers)
    top, failures = whole_number("top", top, least=0), Failures()
    read = failures.left_out(Sources(files, literals, reading).read(quantizer_for([])))
    for n, found in enumerate(
        failures.left_out(_decomposed(x, wanted, coder, budget, workers) for x in read)
    ):
        if as_json:
            say_json(decomposition_fields(found))
        else:
            say(*[""] * bool(n), *decomposition_lines(found, top))
    failures.exit_if_any()


@grouping(reading=read_options, coders=inputs.coder_options)
def run_pairwise(
    files: Files = None,
    literals: Literals = None,
    *,
    separate: Annotated[bool, switch("--separate", "Let no rule span the two inputs of a pair.")] = False,
    budget: Budget = BUDGET_SECONDS,
    reading: ReadOptions,
    coders: Coders,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """For every two inputs, show the structure that is new in their join, and the bits that they share."""
    read, failures = list(Sources(files, literals, reading).read(coders.quantizer)), Failures()
    records = list(failures.left_out(inputs.joinable(read, coders.quantizer)))
    failures.exit_if_any()
    coder = coders.of(records[0])
    items = inputs.items_of(records, coder)
    if separate and not capabilities(coder).keeps_apart:
        raise ValueError(f"--separate needs boundaries, which {type(coder).__name__} lacks; leave it out")
    found = pairwise(items, coder=coder, separate=separate, budget=budget, workers=workers, progress=True)
    if as_json:
        say_json(*pairwise_fields(found, records, coder, separate=separate))
    else:
        say(*pairwise_lines(found, records, coder))


@grouping(reading=read_options)
def run_coders(
    files: Files = None,
    names: CoderNames = None,
    images: Annotated[bool, switch("--images", "Use the suite of images, not that of sequences.")] = False,
    programs: Annotated[bool, switch("--programs", "Use the suite of programs.")] = False,
    seed: Annotated[int, value("N", "The seed of the generated objects.")] = 0,
    seeds: Annotated[int, value("N", "Repeat under this many seeds, and give 95% intervals.")] = 1,
    predictions: Annotated[
        bool, switch("--predictions/--no-predictions", "Test the definition's predictions.")
    ] = True,
    as_csv: Annotated[bool, switch("--csv", "Print the summary alone, as CSV.")] = False,
    as_markdown: Annotated[bool, switch("--markdown", "Print the summary alone, as Markdown.")] = False,
    figure: Annotated[Path | None, value("FILE", "Draw the results: .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
    workers: Workers = None,
    *,
    reading: ReadOptions,
    size: Size = None,
) -> None:
    """Compare coders on your files, or on a generated suite with known answers.

    Each coder gets a row: whether it passes check_coder, the predictions of the definition that it meets, its
    code length beside zlib's and lzma's, and its speed. The suite adds false alarms on noise, and whether a
    planted scale is found. The tables below show each prediction, the scores, and how far the coders agree.
    """
    if as_json + as_csv + as_markdown > 1:
        raise ValueError("--json, --csv and --markdown do not go together; give one")
    if images + programs + bool(files) > 1:
        raise ValueError("--images and --programs each choose a generated suite; give one, or name files")
    if not files and (reading != ReadOptions() or size is not None):
        raise ValueError("an option concerns the reading of files; name some, or leave it out")
    sources, failed = Sources(files, None, reading, required=False), False
    if figure is not None:
        if figure.suffix.lower() not in FIGURE_SUFFIXES:
            raise ValueError(f"cannot draw to {figure}; end its name in {', '.join(FIGURE_SUFFIXES)}")
        check_target(figure, sources.paths)
    # Pictures are read as the paper's coder takes them, and then the inputs say which of its two is meant.
    chosen = named_coders(names, (0, 0, 3)) if names else {}
    quantizer, objects = quantizer_for(list(chosen.values()), size), dict[str, object]()
    if PAPER in chosen:
        quantizer = replace(quantizer, grids=None)
    read = inputs.for_one_coder(list(sources.read(quantizer)), quantizer)
    if PAPER in chosen and not (images or any(isinstance(x, ImageRecord) for x in read)):
        chosen[PAPER] = paper_coder(SEQUENCE)
    for x in read:
        try:
            if isinstance(x, Failure):
                raise ValueError(x)
            case = compare_coders.case_of(x.label, content(x))
            compare_coders.check_case(case, chosen or compare_coders.default_coders([case]))
            objects[x.label if x.label not in objects else f"{x.label} ({len(objects) + 1})"] = case.original
        except ValueError as error:
            complain(str(error))
            failed = True

    if objects or not files:
        result = compare_coders.compare_coders(
            chosen or None, objects or None, images=images, programs=programs, seed=seed, seeds=seeds,
            predictions=predictions, workers=workers, progress=True,
        )  # fmt: skip
        failed = failed or bool(result.errors)
        try:
            if as_json:
                say_json(*comparison_fields(result))
            elif as_csv or as_markdown:
                say(*summary_table(result, "csv" if as_csv else "markdown").split("\n"))
            else:
                say(*comparison_lines(result))
        finally:  # even if the pipe has closed
            if figure is not None:
                write_figure(result, figure)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _counting_every_discovery(coder: Coder[Any]) -> Coder[Any]:
    """The coder whose total the maximal tree maximises. Counted once, a rule is paid for on any tree."""
    if not (capabilities(coder).only_fits and is_distinct(coder)):
        return coder
    if "distinct" not in params_of(coder):
        raise ValueError(
            f"the maximal tree counts every discovery; set distinct = False on {type(coder).__name__}"
        )
    return with_params(coder, distinct=False)


def _decomposed(
    record: Input, grain: Grain, coder: Coder[Any], budget: float, workers: int
) -> Decomposition | Failure:
    if not isinstance(record, Record):
        return Failure(record.label, "this is an image, and the command takes sequences; leave it out")
    x, call = record.sequence, dict[str, Any](coder=coder, workers=workers)
    try:
        maximal = maximal_tree(content(record), grain=grain, budget=budget, progress=True, **call)
        cuts = maximal.layout.cut_index.cuts
        trees = [maximal, BalancedTree().over(cuts)]
        if (known := known_symbols(x, record.placeholders)) is not None:  # they go to the leaf before them
            positions = np.concatenate([[0], np.flatnonzero(known)[1:], [len(x)]])
            trees = [Tree(positions[tree.layout.spans], *tree.layout.arrays[1:]) for tree in trees]
        found, balanced = (profile(x, tree=tree, placeholders=record.placeholders, **call) for tree in trees)
    except ValueError as error:
        return Failure(record.label, str(error))
    return Decomposition(record, int(cuts[1]), found, balanced)


def _grain(text: str) -> Grain:
    if text == "auto":
        return "auto"
    if not text.isdecimal():
        raise ValueError(f"--grain takes a whole number or auto, not {text!r}")
    return whole_number("grain", int(text), least=1)
