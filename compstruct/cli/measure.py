"""The command `measure`: each input is read, measured and printed in turn."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, product
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import api
from .._util.errors import MissingExtraError
from .._util.files import check_target
from .._util.parallel import allowing_workers, parallel_map, weighed_chunks, worker_count
from .._util.progress import tallying
from ..analysis.robustness import Repeats, robustness
from ..analysis.significance import significance
from ..analysis.windows import windows
from ..cluster import Pool, connected
from ..core.capabilities import capabilities
from ..core.coder import check_kind, check_shape, params_of
from ..core.objects import IMAGE, SEQUENCE
from ..core.patterns import Pattern
from ..core.placeholders import gap_boundaries, known_symbols
from ..core.profile import Profile, rules_of
from ..io.collections import together
from ..io.options import APPLIES_TO, ReadOptions
from ..io.records import GRID, Failure, ImageRecord, Input, Record, without_placeholders
from ..report.json import is_graph, result_fields, write_grammar
from ..report.results import ExplainedJoin, Measurement, Result, Track
from . import printers
from .inputs import Failures, Files, Literals, Sources, read_options
from .measure_options import DEFAULT_JOINS, DEFAULT_PATTERNS, DEFAULT_RULES, MeasureOptions
from .options import Cluster, Workers, grouping, switch, typed_options, unsupported_option, value
from .output import complain, note, say_json

_EXCLUSIVE = [
    *combinations(["--json", "--csv", "--bedgraph"], 2),
    ("--explain", "--csv"),
    ("--preset", "--coder"),
    ("--workers", "--cluster"),
    *(("--window", whole) for whole in ["--null", "--explain", "--grammar", "--cut-before", "--robustness"]),
    *product(["--together", "--group"], ["--window", "--grammar", "--cut-before", "--robustness"]),
]
_NEEDS = {
    "--step": ["--window"],
    "--bedgraph": ["--window"],
    "--track": ["--bedgraph"],
    "--kmer": ["--null"],
    "--offsets": ["--robustness"],
    "--top": ["--explain", "--json"],
    "--rules": ["--explain", "--grammar"],
}
# The formats of input that an option applies to.
_SCOPES = {
    **{f"--{name}": formats for name, formats in APPLIES_TO.items()},
    **dict.fromkeys(["--exact", "--null"], APPLIES_TO["format"]),
    **{name: {"picture", GRID} for name in ["--intensities", "--grid", "--repeats", "--device"]},
    "--size": {"picture"},
    **{f"--{name}": {*APPLIES_TO[name], GRID} for name in ["encoding", "delimiter", "header", "skip"]},
}

_LISTED_CELLS = 512**2  # in a larger grid, finding every copy costs many times what the score does
_EVENT = 80  # characters, at most, in the name of an event

# Work is counted in symbols to profile.
_SMALL_WORK = 2**14  # an input with more keeps all threads busy on its own
_GROUP_WORK = 2**17  # small inputs are measured in groups of this much, so that results keep coming
_ROBUSTNESS_PROFILES = 128  # about what its coders and offsets cost, in profiles by the paper's coder


@grouping(reading=read_options, options=MeasureOptions)
def measure(
    context: typer.Context,
    files: Files = None,
    literals: Literals = None,
    *,
    reading: ReadOptions,
    as_one: Annotated[bool, switch("--together", "Measure all inputs as one collection.")] = False,
    group: Annotated[
        str | None, value("NAME|N", "Measure a log as a collection of the cases that this column names.")
    ] = None,
    options: MeasureOptions,
    as_csv: Annotated[bool, switch("--csv", "Print a table with a row per input or window.")] = False,
    as_bedgraph: Annotated[bool, switch("--bedgraph", "Print windows as a bedGraph track.")] = False,
    track: Annotated[
        str | None, value("NAME", "Start the bedGraph with a track line, as the UCSC browser needs.")
    ] = None,
    report: Annotated[
        Path | None, value("PAGE.html", "Also write a page of the patterns that works offline.")
    ] = None,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Measure the compositional structure of text, code, FASTA, table columns, numbers and images.

    A level's value is the structure, in bits per symbol or pixel, that appears at one scale; the score is a
    power mean of the levels. A sequence gets the growth coder. A grid, or a picture of at most 64 colours,
    gets the tile coder, and any other picture the paper's patch coder. Without --coder, --exact selects the
    paper's coder of sequences, and --size, --intensities, --repeats, --seed and --device its patch coder.
    """
    typed, workers = typed_options(context), worker_count(workers)
    _check_together(typed)
    sources, page = Sources(files, literals, replace(reading, group=group)), None
    inputs = sources.read(options.coders.quantizer)
    if report is not None:
        from ..page.measurements import MeasurementPage  # only now, since it adds a quarter to the start-up

        page = MeasurementPage(report, sources.paths)
    if options.grammar is not None:
        is_graph(options.grammar)
        check_target(options.grammar, sources.paths)
        inputs = _only_one(inputs)

    failures, formats = Failures(), set[str]()
    inputs = _noting_events(inputs)
    if as_one:
        records = list(failures.left_out(map(_as_item, inputs)))
        inputs = iter([together(records, left_out=len(failures))] if records else [])

    def recorded(results: Iterable[Result | Failure]) -> Iterator[Result]:
        for result in failures.left_out(printers.without_overlaps(results) if as_bedgraph else results):
            tally()
            if options.grammar is not None and isinstance(result, Measurement) and result.grammar is not None:
                write_grammar(result.grammar, options.grammar, rules=options.rules)
            if page is not None:
                page.add(result)
            formats.update(_formats(result.record))
            yield result

    closed = None
    with connected(cluster) as pool, tallying("input", visible=as_csv and not options.window) as tally:
        results: Iterator[Any] = recorded(measure_all(inputs, options, workers, pool))
        try:
            if options.as_json:
                for result in results:
                    say_json(result_fields(result))
            elif as_csv:
                (printers.print_windows_csv if options.window else printers.print_csv)(results)
            elif as_bedgraph:
                printers.print_bedgraph(results, track)
            else:
                printers.print_text(results)
        except BrokenPipeError as error:
            closed = error
            if page is not None:  # it still needs the other results
                deque(results, maxlen=0)
    if page is not None and page.drawn:
        page.write(failures, workers)
        note(f"The page is {report}")
    if closed is not None:
        raise closed
    failures.exit_if_any()
    if idle := [option for option in typed if option in _SCOPES and not _SCOPES[option] & formats]:
        complain(f"{', '.join(idle)} applied to none of the inputs, and so changed nothing")


def measure_all(
    inputs: Iterable[Input | Failure], options: MeasureOptions, workers: int, pool: Pool | None = None
) -> Iterator[Result | Failure]:
    """`measure_one` of each input, in order. Small inputs are measured side by side, on a thread each.

    The inputs are read here even if a `pool` measures them, so its workers need no files.
    """
    work, side_by_side = partial(_work, options=options), partial(_side_by_side, options=options)
    if pool is not None:
        for results in pool.map(
            side_by_side, (task for task, _ in weighed_chunks(inputs, work, _SMALL_WORK))
        ):
            yield from results
        return
    for group, _ in weighed_chunks(inputs, work, _GROUP_WORK):
        small = [x for x in group if work(x) <= _SMALL_WORK] if len(group) > 1 else []
        yield from side_by_side(small, workers=workers)
        yield from (measure_one(x, options, workers, progress=True) for x in group[len(small) :])


def measure_one(
    x: Input | Failure, options: MeasureOptions, workers: int = 1, *, progress: bool = False
) -> Result | Failure:
    """What cannot be measured gives a Failure, and a Failure passes through."""
    if isinstance(x, Failure):
        return x
    try:
        coder = options.coders.of(x)
        check_kind(coder, IMAGE.name if isinstance(x, ImageRecord) else SEQUENCE.name)
        call = {"coder": coder, "workers": workers, "progress": progress}
        with allowing_workers(workers):
            return _image(x, options, call) if isinstance(x, ImageRecord) else _sequence(x, options, call)
    except (MissingExtraError, TypeError, ValueError) as error:
        return Failure(x.label, str(error))


def _sequence(record: Record, options: MeasureOptions, call: dict[str, Any]) -> Result:
    x, coder, tree = record.sequence, call["coder"], options.tree_over(record.sequence)
    call |= {"tree": tree, "placeholders": record.placeholders}
    settings = api.Objective(coder=coder, tree=tree).settings(record.symbols[:1])
    if options.window is not None:
        step = options.step or options.window
        found = windows(x, options.window, step=step, budget=options.seconds, **call)
        return Track(record=record, windows=found, step=step, settings=settings)

    tested = grammar = None
    if options.null is not None:
        tested = significance(
            x, surrogates=options.null, k=options.kmer, seed=options.seed or 0, budget=options.seconds, **call
        )
    varied = robustness(x, offsets=options.rotations, **call) if options.robustness else None
    done = tested or varied
    profile = api.profile(x, **call) if done is None else done.profile
    if options.grammar is not None:
        if capabilities(coder).takes_arities:
            raise unsupported_option("--grammar", "that fits grammars", coder)
        known = known_symbols(x, record.placeholders)
        gaps = None if known is None else gap_boundaries(known, coder)
        grammar = api.fit(without_placeholders(record), coder=coder, boundaries=gaps, progress=True)
    return Measurement(
        record=record,
        profile=profile,
        settings=settings,
        patterns=_patterns(profile, options),
        explanation=_explanation(profile, options),
        robustness=varied,
        significance=tested,
        grammar=grammar,
    )


def _image(record: ImageRecord, options: MeasureOptions, call: dict[str, Any]) -> Measurement:
    image, x, coder, tree = record.image, record.image.pixels, call["coder"], options.cuts
    if options.cut_before is not None:
        raise ValueError("an image cannot be cut at a pattern; measure it without that option")
    if options.window or options.grammar:
        raise ValueError("an image has neither windows nor a grammar; measure it without those options")
    if image.is_pixel_art:
        try:
            check_shape(coder, x.shape)
        except ValueError as error:
            raise ValueError(f"{error}, or give --coder patch, which shrinks it") from None
    repeats = Repeats(coder, options.repeats or 1)
    varied = robustness(x, offsets=options.rotations, tree=tree, **call) if options.robustness else None
    if varied is None or repeats.count > 1:
        profile, spread = repeats.measure(x, tree=tree, workers=call["workers"])
    else:
        profile, spread = varied.profile, None
    least = 2 if image.format == GRID else 256 if image.is_pixel_art else options.coders.quantizer.intensities
    return Measurement(
        record=record,
        profile=profile,
        settings=api.Objective(coder=coder, tree=tree).settings(x),
        patterns=_patterns(profile, options),
        explanation=_explanation(profile, options),
        robustness=varied,
        spread=spread,
        seeds=tuple(params_of(own).get("seed") for own in repeats.coders),
        intensities=max(least, int(x.max()) + 1),
    )


def _patterns(profile: Profile, options: MeasureOptions) -> list[Pattern] | None:
    can = capabilities(profile.coder)
    is_quick = can.only_fits or profile.size <= _LISTED_CELLS
    if not ((options.explain or (options.as_json and is_quick)) and (can.only_fits or can.lists_motifs)):
        return None
    return profile.patterns[: options.count or DEFAULT_PATTERNS]


def _explanation(profile: Profile, options: MeasureOptions) -> list[ExplainedJoin] | None:
    can = capabilities(profile.coder)
    if not (options.explain and can.explains and profile.tree.is_cut) or can.takes_arities:
        return None
    joins, most = profile.joins.top(options.count or DEFAULT_JOINS), options.rules or DEFAULT_RULES
    return [ExplainedJoin.of(join, rules, most) for join, rules in zip(joins, rules_of(joins), strict=True)]


def _work(x: Input | Failure, options: MeasureOptions) -> int:
    """Any input that is not small counts as a whole group, and so it is the last of its own."""
    if not isinstance(x, Record):
        return 0 if isinstance(x, Failure) else _GROUP_WORK
    overlap = options.window // options.step if options.window and options.step else 0
    profiles = 1 + overlap + (options.null or 0) + _ROBUSTNESS_PROFILES * options.robustness
    prefixes = len(x.symbols) // SEQUENCE.chain_leaf if options.tree == "chain" else 1
    work = len(x.symbols) * profiles * max(prefixes, 1)
    return work if work <= _SMALL_WORK else _GROUP_WORK


def _side_by_side(
    group: list[Input | Failure], options: MeasureOptions, workers: int = 1
) -> list[Result | Failure]:
    return parallel_map(lambda x, _: measure_one(x, options), group, workers)


def _check_together(typed: list[str]) -> None:
    """Refuse options that exclude one another, and one that needs another."""
    for first, second in _EXCLUSIVE:
        if first in typed and second in typed:
            raise ValueError(f"{first} and {second} do not go together; leave one out")
    for option, needed in _NEEDS.items():
        if option in typed and set(needed).isdisjoint(typed):
            raise ValueError(f"{option} does nothing without {' or '.join(needed)}; give both, or neither")


def _only_one(inputs: Iterator[Input | Failure]) -> Iterator[Input | Failure]:
    first = list(islice(inputs, 2))
    if len(first) > 1:
        raise ValueError("--grammar writes one sequence's grammar, but there are several inputs; give one")
    return iter(first)


def _noting_events(inputs: Iterator[Input | Failure]) -> Iterator[Input | Failure]:
    """Where most texts of a JSON field are short and recur, a note names the way to read them as a log."""
    short = Counter[str]()
    for x in inputs:
        if isinstance(x, Record) and x.format.startswith("json") and x.text and len(x.text) <= _EVENT:
            short[x.text] += 1
        yield x
    if short.total() > 2 * len(short) > 2:
        note("The field's texts recur. To read them as one sequence of events, give --format table.")


def _as_item(x: Input | Failure) -> Record | Failure:
    if isinstance(x, ImageRecord):
        return Failure(x.label, "this is an image, and a collection holds sequences; leave it out")
    return x


def _formats(x: Input) -> set[str]:
    if isinstance(x, ImageRecord):
        return {GRID if x.image.format == GRID else "picture"}
    return {item.format for item in x.items.values() or [x]}
