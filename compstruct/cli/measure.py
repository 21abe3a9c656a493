"""``compstruct measure``."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, islice
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from .._util.errors import MissingExtraError
from .._util.files import check_target
from ..analysis.robustness import Repeats
from ..api.trees import AnyTree
from ..cluster import Pool, connected
from ..coders.grammar import GrammarCoder
from ..coders.patch import PatchCoder
from ..core.coder import Coder, explains
from ..core.tree import Tree
from ..io.options import APPLIES_TO, ReadOptions
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.records import Failure, ImageRecord, Record
from ..io.sources import list_files
from ..jobs.measure import (
    DEFAULT_JOINS,
    DEFAULT_RULES,
    ImageResult,
    MeasureOptions,
    Pieces,
    Result,
    SequenceResult,
    TrackResult,
    sweep,
    sweep_on,
)
from ..report import csv as bedgraph
from ..report.csv import Row, result_rows, table_lines
from ..report.json import is_graph, result_fields, write_grammar
from ..report.text import coverage, heading, result_lines
from .inputs import Files, Inputs, Literals, read_inputs, read_options
from .options import (
    AsJson,
    Cluster,
    CoderName,
    Exact,
    Intensities,
    Size,
    TreeOptions,
    Workers,
    for_images,
    for_sequences,
    grouping,
    intensities_of,
    named_coder,
    needs_grammar,
    offsets_in,
    switch,
    value,
)
from .output import BAD_INPUT, announce, complain, note, output_encoding, say, say_json, say_tabbed

CutBefore = Annotated[
    str | None,
    value("REGEX", "Start a leaf at each match: ^ for lines, '\\|' for bars, '^def ' for functions."),
]

Explain = Annotated[bool, switch("--explain", "Show the joins that matter most, and their rules.")]
Top = Annotated[int, value("N", "Joins to explain.")]
Rules = Annotated[
    int | None, value("N", "Rules of each kind in an explained join (3), or leading rules in a graph (40).")
]
GrammarFile = Annotated[
    Path | None, value("FILE", "Write the grammar to FILE.json, or to FILE.dot as a graph.")
]
Null = Annotated[int | None, value("N", "Compare with N shuffles: the excess and a p-value.")]
Kmer = Annotated[int, value("K", "Shuffles keep the counts of every K symbols in a row.")]
Seed = Annotated[int, value("N", "The seed of the shuffles, and the first seed for images.")]
Robustness = Annotated[
    bool, switch("--robustness", "Give the score's spread over coders, offsets of the cuts, and seeds.")
]
Offsets = Annotated[
    str | None,
    value("LIST", "The rotations for --robustness, such as 0-7.  [default: a few small and large]"),
]
Window = Annotated[int | None, value("W", "Give the score of each window of W symbols.")]
Step = Annotated[int | None, value("S", "Start a window every S symbols.  [default: W]")]

RepeatsOption = Annotated[int, value("N", "Measure images under N seeds, and give the mean and sd.")]
Device = Annotated[str, value("NAME", "Where images are measured: auto, cpu, cuda or cuda:N.")]

Report = Annotated[Path | None, value("PAGE.html", "Also write a page of figures that works offline.")]
AsCsv = Annotated[bool, switch("--csv", "Print a table with a row per input or window.")]
AsBedgraph = Annotated[bool, switch("--bedgraph", "Print windows as a bedGraph track.")]


_EXCLUSIVE = [
    *combinations(["--json", "--csv", "--bedgraph"], 2),
    ("--explain", "--csv"),
    ("--workers", "--cluster"),
    *(("--window", whole) for whole in ["--null", "--explain", "--grammar", "--cut-before", "--robustness"]),
]
_NEEDS = {
    "--step": "--window",
    "--bedgraph": "--window",
    "--kmer": "--null",
    "--top": "--explain",
    "--offsets": "--robustness",
}

_SEQUENCES = APPLIES_TO["format"]
_SCOPES = {
    **{f"--{name}": formats for name, formats in APPLIES_TO.items()},
    **dict.fromkeys(["--exact", "--explain", "--null"], _SEQUENCES),
    **{name: {"image"} for name in ["--size", "--intensities", "--repeats", "--seed", "--device"]},
}
_KINDS = [("image", "an image"), ("bytes", "a sequence"), ("text", "text"), ("table", "a table")]


def typed_options(context: typer.Context) -> list[str]:
    """The options that were typed, even with their default value."""
    sources = {
        option.opts[0]: context.get_parameter_source(option.name or "") for option in context.command.params
    }
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


def check_together(typed: list[str], *, graph: bool) -> None:
    for first, second in _EXCLUSIVE:
        if first in typed and second in typed:
            raise ValueError(f"{first} and {second} do not go together; leave one out")
    for option, needed in (_NEEDS | ({} if graph else {"--rules": "--explain"})).items():
        if option in typed and needed not in typed:
            raise ValueError(f"{option} does nothing without {needed}; give both, or neither")


def idle_options(typed: list[str], formats: set[str]) -> Iterator[str]:
    """A remark on the options that bore on none of the inputs, which had these formats."""
    idle: dict[str, list[str]] = {}
    for option in typed:
        scope = _SCOPES.get(option, formats)
        if scope & formats or (option == "--seed" and "--null" in typed):
            continue
        kind = "text" if option == "--unit" else next(words for format, words in _KINDS if format in scope)
        reason = f"no input is {kind}" + " and there is no --null" * (option == "--seed")
        idle.setdefault(reason, []).append(option)
    return (f"{', '.join(options)} changed nothing, since {reason}" for reason, options in idle.items())


class Coders(NamedTuple):
    sequences: Coder[Any]
    images: Coder[Any]


def chosen_coders(name: str | None, typed: list[str], *, exact: bool, **image_options: object) -> Coders:
    """The paper's for each kind; or the named one for both, so that no input silently gets another."""
    named = named_coder(name)
    coder = for_sequences(named, exact=exact)
    for option, able in ("--explain", explains(coder)), ("--grammar", isinstance(coder, GrammarCoder)):
        if option in typed and not able:
            raise needs_grammar(option, coder)
    return Coders(coder, for_images(PatchCoder() if named is None else named, **image_options))


class Printer:
    """Takes the results one by one. A ValueError refuses that result alone."""

    def show(self, result: Result) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Print what had to wait for the last result."""


class TextPrinter(Printer):
    def __init__(self) -> None:
        self._gap: tuple[str, ...] = ()

    def show(self, result: Result) -> None:
        say(*self._gap, *result_lines(result, encoding=output_encoding()))
        self._gap = ("",)


class JsonPrinter(Printer):
    def show(self, result: Result) -> None:
        say_json(result_fields(result))


class CsvPrinter(Printer):
    """The columns depend on the longest input, so rows wait. Windows are of one length, and need not."""

    def __init__(self) -> None:
        self._waiting: list[Row] = []
        self._started = False

    def show(self, result: Result) -> None:
        self._waiting += result_rows(result)
        if isinstance(result, TrackResult):
            note(f"{result.record.label}: {coverage(result)}")
            self.finish()

    def finish(self) -> None:
        rows, self._waiting = self._waiting, []
        say(*table_lines(rows, header=not self._started))
        self._started = True


class BedgraphPrinter(Printer):
    def __init__(self) -> None:
        self._chromosomes: set[str] = set()

    def show(self, result: Result) -> None:
        assert isinstance(result, TrackResult), "--bedgraph needs --window"
        name = bedgraph.chromosome(result)
        if name in self._chromosomes:
            raise ValueError(f"the track already has a chromosome {name}; rename one, or measure them apart")
        self._chromosomes.add(name)
        note(f"{heading(result.record)}; {coverage(result)}")
        say_tabbed(bedgraph.intervals(result))


def run_batch(
    survey: MeasureOptions,
    inputs: Inputs,
    printer: Printer,
    save: Callable[[Result], None],
    collect: Callable[[Result | Failure], None],
    pool: Pool | None,
) -> set[str] | None:
    """The formats of the inputs; or None if any failed."""
    formats, failed = set(), False
    results = sweep(survey, _announced(inputs, survey)) if pool is None else sweep_on(pool, survey, inputs)
    try:
        for result in results:
            outcome = result if isinstance(result, Failure) else _delivered(result, printer, save)
            collect(outcome)
            if isinstance(outcome, Failure):
                complain(str(outcome))
                failed = True
            else:
                formats.add("image" if isinstance(outcome, ImageResult) else outcome.record.format)
    finally:
        printer.finish()  # after Ctrl-C too
    return None if failed else formats


def only_one(inputs: Inputs) -> Inputs:
    first = list(islice(inputs, 2))
    if len(first) > 1:
        raise ValueError("--grammar writes one sequence's grammar, but there are several inputs; give one")
    return iter(first)


def _delivered(result: Result, printer: Printer, save: Callable[[Result], None]) -> Result | Failure:
    try:
        save(result)
        printer.show(result)
    except ValueError as error:
        return Failure(result.record.label, str(error))
    return result


def _announced(inputs: Inputs, survey: MeasureOptions) -> Inputs:
    for found in inputs:
        if isinstance(found, ImageRecord) and survey.takes_images:
            with suppress(MissingExtraError, ValueError):  # the survey reports those
                seconds = survey.image_seconds(found)
                announce(f"Measuring {found.label}", seconds, "a lower --size")
        elif isinstance(found, Record) and (seconds := survey.uneven_seconds(found)) <= survey.budget:
            announce(f"Measuring {found.label}", seconds, "a larger --leaf")
        yield found


@grouping(reading=read_options, trees=TreeOptions)
def measure(
    context: typer.Context,
    files: Files = None,
    literals: Literals = None,
    *,
    reading: ReadOptions,
    coder_name: CoderName = None,
    exact: Exact = False,
    trees: TreeOptions,
    cut_before: CutBefore = None,
    explain: Explain = False,
    top: Top = DEFAULT_JOINS,
    rules: Rules = None,
    grammar: GrammarFile = None,
    null: Null = None,
    kmer: Kmer = 1,
    robustness: Robustness = False,
    offsets: Offsets = None,
    window: Window = None,
    step: Step = None,
    size: Size = DEFAULT_SIZE,
    intensities: Intensities = DEFAULT_INTENSITIES,
    repeats: RepeatsOption = 1,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_bedgraph: AsBedgraph = False,
    report: Report = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Measure the compositional structure of text, code, FASTA, table columns, numbers and images.

    By default a sequence is cut into halves again and again, and an image into quadrants. A level's
    value is the structure, in bits per symbol or pixel, that appears when its parts are joined; the score
    is a power mean of the levels.
    """
    # These refuse bad options once, not for every input.
    typed = typed_options(context)
    check_together(typed, graph=grammar is not None and is_graph(grammar))
    coders = chosen_coders(coder_name, typed, exact=exact, intensities=intensities, seed=seed, device=device)
    quantizer = Quantizer(size=size, intensities=intensities_of(coders.images, intensities))
    survey = MeasureOptions(
        coder=coders.sequences, tree=_tree(trees, cut_before),
        images=Repeats(coders.images, repeats), robustness=robustness, offsets=offsets_in(offsets),
        explain=explain, top=top, rules=DEFAULT_RULES if rules is None else rules,
        grammar=grammar is not None, null=null, kmer=kmer, seed=seed,
        window=window, step=step, workers=workers, progress=True,
    )  # fmt: skip
    if not files and not literals:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")

    listed = list_files(files or ())
    inputs = read_inputs(listed, literals, reading, quantizer)
    sources, page = [file for file in listed if isinstance(file, str)], None
    if report is not None:
        from ..report.page import MeasurementPage  # only if wanted: it adds a quarter to the start-up

        page = MeasurementPage(report, sources, survey, quantizer.intensities)
    if grammar is not None:
        check_target(grammar, sources)
        inputs = only_one(inputs)

    def save(result: Result) -> None:
        if grammar is not None and isinstance(result, SequenceResult) and result.grammar is not None:
            write_grammar(result.grammar, grammar, rules=rules)

    printer = (
        JsonPrinter if as_json else CsvPrinter if as_csv else BedgraphPrinter if as_bedgraph else TextPrinter
    )
    with connected(cluster) as pool:
        formats = run_batch(survey, inputs, printer(), save, page.add if page else lambda _: None, pool)
    if page is not None and page.write():
        note(f"The page is {report}")
    if formats is None:
        raise typer.Exit(BAD_INPUT)
    for remark in idle_options(typed, formats):
        complain(remark)


def _tree(trees: TreeOptions, cut_before: str | None) -> AnyTree | Pieces:
    tree = trees.chosen()
    if cut_before is None:
        return tree
    if isinstance(tree, Tree):
        raise ValueError("--cut-before and a --tree of explicit cuts do not go together; leave one out")
    return Pieces(cut_before, tree)
