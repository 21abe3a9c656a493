"""The command `measure`: its options, the checks on how they combine, and the printing of results."""

import sys
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .._util.files import check_target
from .._util.progress import tallying
from ..api.trees import AnyTree
from ..cluster import connected
from ..coders.registry import DEFAULTS, load_coder, paper_coder
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..core.objects import IMAGE, SEQUENCE
from ..core.tree import BalancedTree, Tree
from ..io.options import APPLIES_TO, ReadOptions
from ..io.quantize import DEFAULT_INTENSITIES, DEFAULT_SIZE, Quantizer
from ..io.records import GRID, Failure, Record
from ..jobs.measure import (
    DEFAULT_JOINS,
    DEFAULT_PATTERNS,
    DEFAULT_RULES,
    Measurement,
    MeasureOptions,
    PatternTree,
    Result,
    Track,
    fits_grammars,
    measure_all,
)
from ..report.csv import Row, csv_lines, intervals, region, result_rows, track_line
from ..report.json import is_graph, result_fields, write_grammar
from ..report.text import coverage, heading, result_lines
from .inputs import Files, Inputs, Literals, listed_files, read_inputs, read_options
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
    offsets_in,
    switch,
    typed_options,
    unsuited,
    value,
)
from .output import (
    BAD_INPUT,
    complain,
    note,
    outlasting_the_reader,
    output_encoding,
    say,
    say_each,
    say_json,
    say_tabbed,
)

Preset = Annotated[
    Literal["paper"] | None, value("paper", "Use the paper's coders, grammar and patch, for all inputs.")
]
CutBefore = Annotated[
    str | None,
    value("REGEX", "Start a leaf at each match: ^ for lines, '\\|' for bars, '^def ' for functions."),
]

Explain = Annotated[
    bool, switch("--explain", "Show the patterns that save most, or on a tree the joins that matter most.")
]
Top = Annotated[
    str | None,
    value("N|all", f"Patterns to list ({DEFAULT_PATTERNS}), or joins to explain ({DEFAULT_JOINS})."),
]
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

Grid = Annotated[bool, switch("--grid", "Read .npy files as grids, whatever their shape.")]
Repeats = Annotated[int, value("N", "Measure images under N seeds, and give the mean and sd.")]
Device = Annotated[str, value("NAME", "Where images are measured: auto, cpu, cuda or cuda:N.")]

Report = Annotated[Path | None, value("PAGE.html", "Also write a page of figures that works offline.")]
AsCsv = Annotated[bool, switch("--csv", "Print a table with a row per input or window.")]
AsBedgraph = Annotated[bool, switch("--bedgraph", "Print windows as a bedGraph track.")]
TrackName = Annotated[
    str | None, value("NAME", "Start the bedGraph with a track line, as the UCSC browser needs.", "--track")
]


_LONG = 1000  # symbols, from which a pair in a small alphabet no longer pays for a rule

_EXCLUSIVE = [
    *combinations(["--json", "--csv", "--bedgraph"], 2),
    ("--explain", "--csv"),
    ("--preset", "--coder"),
    ("--workers", "--cluster"),
    *(("--window", whole) for whole in ["--null", "--explain", "--grammar", "--cut-before", "--robustness"]),
]
_NEEDS = {
    "--step": "--window",
    "--bedgraph": "--window",
    "--track": "--bedgraph",
    "--kmer": "--null",
    "--offsets": "--robustness",
}

# The formats of input that an option applies to, and what a remark calls them.
_SEQUENCES = APPLIES_TO["format"]
_SCOPES = {
    **{f"--{name}": formats for name, formats in APPLIES_TO.items()},
    **dict.fromkeys(["--exact", "--explain", "--null"], _SEQUENCES),
    **{name: {"image", GRID} for name in ["--intensities", "--grid", "--repeats", "--seed", "--device"]},
    "--size": {"image"},
}
_KINDS = [("image", "an image"), ("bytes", "a sequence"), ("text", "text"), ("table", "a table")]

_OF_THE_PATCH_CODER = {"--intensities", "--repeats", "--seed", "--device"}


@grouping(reading=read_options, trees=TreeOptions)
def measure(
    context: typer.Context,
    files: Files = None,
    literals: Literals = None,
    *,
    reading: ReadOptions,
    coder_name: CoderName = None,
    preset: Preset = None,
    exact: Exact = False,
    trees: TreeOptions,
    cut_before: CutBefore = None,
    explain: Explain = False,
    top: Top = None,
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
    grid: Grid = False,
    repeats: Repeats = 1,
    seed: Seed = 0,
    device: Device = "auto",
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    as_bedgraph: AsBedgraph = False,
    track_name: TrackName = None,
    report: Report = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Measure the compositional structure of text, code, FASTA, table columns, numbers and images.

    A level's value is the structure, in bits per symbol or pixel, that appears at one scale; the score is a
    power mean of the levels. A sequence gets the growth coder. A grid, or a picture of at most 64 colours,
    gets the tile coder, and any other picture the paper's patch coder. Without --coder, --exact selects the
    paper's coder of sequences, and --size, --intensities, --repeats, --seed and --device its patch coder.
    """
    typed = typed_options(context)
    _check_together(typed, graph=grammar is not None and is_graph(grammar))
    named = named_coder(coder_name)
    coder, image_coder = _coders(named, typed, exact=exact, intensities=intensities, seed=seed, device=device)
    for_patches = _OF_THE_PATCH_CODER - ({"--seed"} if null is not None else set())
    by_default = not {"--coder", "--preset", *for_patches}.intersection(typed)
    # Shrinking and quantising destroy pixel art, so they are left out for a coder that can do without.
    own = capabilities(image_coder).any_colours
    quantizer = Quantizer(
        size=None if own and "--size" not in typed else size,
        intensities=256 if own and "--intensities" not in typed else intensities_of(image_coder, intensities),
        grids=grid or (getattr(named, "input_kind", None) == IMAGE.name if named else None),
        pixel_art=by_default and "--size" not in typed,
    )
    options = MeasureOptions(
        coder=coder, image_coder=image_coder,
        grid_coder=load_coder(DEFAULTS["grid"]) if by_default else image_coder,
        intensities=quantizer.intensities, repeats=repeats,
        tree=_tree(trees, cut_before, repeated=null is not None or window is not None), budget=trees.budget,
        robustness=robustness, offsets=offsets_in(offsets),
        patterns=explain or as_json, explain=explain, top=_count(top),
        rules=DEFAULT_RULES if rules is None else rules,
        grammar=grammar is not None, null=null, kmer=kmer, seed=seed,
        window=window, step=step, workers=workers, progress=True,
    )  # fmt: skip
    if not files and not literals:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")

    listed = listed_files(files, reading)
    inputs = read_inputs(listed, literals, reading, quantizer)
    sources, page = [file for file in listed if isinstance(file, str)], None
    if report is not None:  # pages are imported only now, since they add a quarter to the start-up
        from ..jobs.pages import measurement_details
        from ..page.files import check_page
        from ..page.measurements import MeasurementPage

        check_page(report, sources)
        page = MeasurementPage()
    if grammar is not None:
        check_target(grammar, sources)
        inputs = _only_one(inputs)

    printer = (
        _JsonPrinter()
        if as_json
        else _CsvPrinter()
        if as_csv
        else _BedgraphPrinter(track_name)
        if as_bedgraph
        else _TextPrinter()
    )
    traits, failed, found_nothing = set[str](), False, False
    with outlasting_the_reader(files_to_write=report is not None):
        try:
            with connected(cluster) as pool, tallying("input", visible=as_csv and window is None) as tally:
                for result in measure_all(inputs, options, pool):
                    tally()
                    outcome = _delivered(result, printer, grammar, rules)
                    if page is not None:
                        page.add(outcome)
                    if isinstance(outcome, Failure):
                        complain(str(outcome))
                        failed = True
                    else:
                        traits.update(_traits(outcome))
                        found_nothing |= _may_hide_repeats(outcome)
        finally:
            printer.finish()  # after Ctrl-C too
        if report is not None and page is not None and page.drawn:
            details = [measurement_details(result, workers, len(page.drawn)) for result in page.drawn]
            page.write(report, details)
            note(f"The page is {report}")
    if found_nothing:
        note("The paper's coder found no rule. It can miss a long repeat, which --coder growth finds.")
    if failed:
        raise typer.Exit(BAD_INPUT)
    for remark in _idle_options(typed, traits):
        complain(remark)


def _count(top: str | None) -> int | None:
    if top is not None and top != "all" and not top.isdecimal():
        raise ValueError(f"--top takes a count or all, not {top!r}")
    return None if top is None else sys.maxsize if top == "all" else int(top)


def _may_hide_repeats(result: Result) -> bool:
    """Whether the paper's coder measured a long sequence, and found no rule in it."""
    if not isinstance(result, Measurement) or result.coder != paper_coder(SEQUENCE):
        return False
    return result.profile.size >= _LONG and not result.profile.model_bits


def _check_together(typed: list[str], *, graph: bool) -> None:
    """Refuse options that exclude one another, and one that needs another."""
    for first, second in _EXCLUSIVE:
        if first in typed and second in typed:
            raise ValueError(f"{first} and {second} do not go together; leave one out")
    needs = _NEEDS | ({} if graph else {"--rules": "--explain"})
    needs |= {} if "--json" in typed else {"--top": "--explain"}
    for option, needed in needs.items():
        if option in typed and needed not in typed:
            raise ValueError(f"{option} does nothing without {needed}; give both, or neither")


def _traits(result: Result) -> Iterator[str]:
    """The input's format, and whether its result has patterns, joins and seeds."""
    if isinstance(result.record, Record):
        yield result.record.format
    else:
        yield GRID if result.record.image.format == GRID else "image"
    if isinstance(result, Measurement):
        has_seeds = any(seed is not None for seed in result.seeds)
        parts = {"patterns": result.patterns, "joins": result.explanation, "seeds": has_seeds or None}
        yield from (name for name, part in parts.items() if part is not None)


def _idle_options(typed: list[str], traits: set[str]) -> Iterator[str]:
    """Remarks on the options that applied to none of the results, which had these `_traits`."""
    idle: dict[str, list[str]] = {}
    for option in typed:
        if reason := _why_idle(option, typed, traits):
            idle.setdefault(reason, []).append(option)
    return (f"{', '.join(options)} changed nothing, since {reason}" for reason, options in idle.items())


def _why_idle(option: str, typed: list[str], traits: set[str]) -> str | None:
    scope = _SCOPES.get(option, traits)
    match option:
        case "--seed" if "--null" in typed or "seeds" in traits:
            return None
        case "--seed":
            cause = "the coder has no seed" if scope & traits else "no input is an image"
            return f"{cause} and there is no --null"
        case "--explain" if "joins" in traits:
            return None
        case "--top" if not traits & {"patterns", "joins"}:
            return "no result has patterns or joins to list; add --explain, or use the growth coder"
        case "--rules" if "joins" not in traits and "--grammar" not in typed:
            return "no join is explained; add --tree balanced or --coder grammar"
        case "--size" if GRID in traits and "image" not in traits:
            return "a grid is never resized"
    if scope & traits:
        return None
    kind = "text" if option == "--unit" else next(words for format, words in _KINDS if format in scope)
    return f"no input is {kind}"


def _coders(
    named: Coder[Any] | None, typed: list[str], *, exact: bool, **image_options: object
) -> tuple[Coder[Any], Coder[Any]]:
    """The coders of sequences and of pictures. A named one serves both, so no input silently gets another."""
    coder = for_sequences(paper_coder(SEQUENCE) if "--preset" in typed else named, exact=exact)
    if "--explain" in typed and not capabilities(coder).explains:
        raise unsuited("--explain", "that names its rules", coder)
    if "--grammar" in typed and not fits_grammars(coder):
        raise unsuited("--grammar", "that fits grammars", coder)
    if getattr(named, "input_kind", None) == SEQUENCE.name:  # --seed is then for the shuffles alone
        image_options = {"device": image_options["device"]}
    return coder, for_images(named, **image_options)


def _tree(trees: TreeOptions, cut_before: str | None, *, repeated: bool) -> AnyTree | PatternTree | None:
    tree = trees.chosen(has_other_costs=repeated)
    if cut_before is None:
        return tree
    if isinstance(tree, Tree):
        raise ValueError("--cut-before and a --tree of explicit cuts do not go together; leave one out")
    return PatternTree(cut_before, tree or BalancedTree())


def _only_one(inputs: Inputs) -> Inputs:
    first = list(islice(inputs, 2))
    if len(first) > 1:
        raise ValueError("--grammar writes one sequence's grammar, but there are several inputs; give one")
    return iter(first)


class _Printer:
    """Takes the results one by one. A ValueError refuses that result alone."""

    def show(self, result: Result) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Print what had to wait for the last result."""


class _TextPrinter(_Printer):
    def __init__(self) -> None:
        self._gap: tuple[str, ...] = ()

    def show(self, result: Result) -> None:
        say(*self._gap, *result_lines(result, encoding=output_encoding()))
        self._gap = ("",)


class _JsonPrinter(_Printer):
    def show(self, result: Result) -> None:
        say_json(result_fields(result))


class _CsvPrinter(_Printer):
    """Rows wait for the last input, since the longest sets the columns. Windows need not wait."""

    def __init__(self) -> None:
        self._waiting: list[Row] = []
        self._started = False

    def show(self, result: Result) -> None:
        rows = result_rows(result)
        if isinstance(result, Track):
            note(f"{result.record.label}: {coverage(result)}")
            while block := list(islice(rows, 1024)):
                self._waiting = block
                self.finish()
        else:
            self._waiting += rows

    def finish(self) -> None:
        rows, self._waiting = self._waiting, []
        say_each(csv_lines(rows, header=not self._started))
        self._started = True


class _BedgraphPrinter(_Printer):
    def __init__(self, track_name: str | None) -> None:
        self._header = [] if track_name is None else [track_line(track_name)]
        self._covered: dict[str, list[range]] = {}

    def show(self, result: Result) -> None:
        assert isinstance(result, Track), "--bedgraph needs --window"
        name, own = region(result.record)
        covered = self._covered.setdefault(name, [])
        if any(own.start < other.stop and other.start < own.stop for other in covered):
            raise ValueError(f"the track already has a chromosome {name}; rename one, or measure them apart")
        covered.append(own)
        say(*self._header)
        self._header = []
        note(f"{heading(result.record)}; {coverage(result)}")
        say_tabbed(intervals(result))


def _delivered(
    result: Result | Failure, printer: _Printer, grammar: Path | None, rules: int | None
) -> Result | Failure:
    """Write the result's grammar and print the result. It becomes a Failure if either is refused."""
    if isinstance(result, Failure):
        return result
    try:
        if grammar is not None and isinstance(result, Measurement) and result.grammar is not None:
            write_grammar(result.grammar, grammar, rules=rules)
        printer.show(result)
    except ValueError as error:
        return Failure(result.record.label, str(error))
    return result
