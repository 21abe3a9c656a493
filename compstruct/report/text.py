"""What `measure` prints, and the `table` that all commands lay their rows out with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple

from .._util.checks import Floats
from .._util.units import plural
from ..core.objects import describe_shape, kind_of
from ..core.profile import Profile, Span
from ..io.places import Lines
from ..io.records import GRID, Input, Record
from ..jobs.explain import SHOWN_SYMBOLS, Excerpt, JoinSummary, MotifSummary, RuleSummary
from ..jobs.measure import Measurement, Result, Track
from .json import STATISTICS, robustness_fields

if TYPE_CHECKING:  # so that one command does not load what only the others need
    from ..analysis.robustness import Robustness, Spread
    from ..analysis.significance import Significance

PAPER, GROWTH = "paper's coder", "growth coder"
WHICH_CODER = (
    "For your own data, read the growth coder. For its numbers in --json or --csv, add --coder growth."
)

_BAR_CELLS = 40  # for all the bars of a row
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_LINE_WIDTH = 100
_RULE_WIDTH = 72  # characters of a rule's text
_RULE_POSITIONS = 4
_LEAST_RUN = 3  # symbols that a rule and its source must share in a row for the eye to notice

_UNITS = {"char": "character", "bin": "binned value"}
_FORMATS = {
    "fasta": "FASTA", "fastq": "FASTQ", "genbank": "GenBank", "embl": "EMBL", "json": "JSON",
    "jsonl": "JSON Lines", "table": "table", "numbers": "numbers", "npy": "a NumPy array",
}  # fmt: skip


class Column(NamedTuple):
    title: str
    values: Iterable[Any]
    spec: str = ""
    """The format of each value. None is shown as a dash."""
    width: int = 0
    """The least width."""
    left: bool = False
    group: str = ""
    """A title above this column and those to its right."""


def table(*columns: Column, indent: str = "  ") -> Iterator[str]:
    """A line of titles and a line for each row, with the columns aligned."""
    padded, groups = list[list[str]](), ""
    for column in columns:
        cells = [column.title, *("-" if v is None else format(v, column.spec) for v in column.values)]
        width = max(column.width, *map(len, cells))
        if column.group:
            groups = groups.ljust(sum(len(own[0]) + 2 for own in padded)) + column.group
        padded.append([cell.ljust(width) if column.left else cell.rjust(width) for cell in cells])
    if groups:
        yield indent + groups
    yield from ((indent + "  ".join(row)).rstrip() for row in zip(*padded, strict=True))


def result_lines(result: Result, *, encoding: str) -> Iterator[str]:
    """One input of `measure`: a heading and tables, with bars in characters that `encoding` has."""
    if isinstance(result, Track):
        yield from _track_lines(result, encoding)
        return
    yield from heading_lines(result)
    if (growth := result.growth) is None:
        yield from profile_lines(
            result.profile,
            spread=result.spread,
            tested=result.significance,
            has_methods=result.has_methods,
            encoding=encoding,
        )
    else:
        both = (own.significance or own.profile for own in (result, growth))
        yield from two_coder_lines(*both, encoding=encoding)
        if growth.profile.model_bits and not result.profile.model_bits:
            hint = "; --explain shows them" * (growth.explanation is None)
            yield f"  The {PAPER} finds no rule in the whole, but the {GROWTH} finds repeats{hint}."
    for own, coder in (result, ""), (growth, GROWTH):
        if own is not None and own.explanation is not None:
            yield from _explanation_lines(own.explanation, own.record, coder)
    if result.robustness is not None:
        yield from _robustness_lines(result.robustness, "" if growth is None else PAPER)


def _track_lines(track: Track, encoding: str) -> Iterator[str]:
    found, scores = track.windows, {"score": track.windows.score}
    if track.growth is not None:
        scores = {f"score, {PAPER}": found.score, f"score, {GROWTH}": track.growth.windows.score}
    bars = _bars(list(scores.values()), encoding)
    yield from (heading(track.record), f"  {coverage(track)}")
    yield from table(
        Column("start", found.starts, ",", 7),
        Column("stop", found.stops, ",", 7),
        *(
            Column(title, map("{:.4f}  {}".format, scores[title], own), left=True)
            for title, own in zip(scores, bars, strict=True)
        ),
    )


def heading(record: Record) -> str:
    """What a sequence is, and how it was read."""
    how = " ".join(filter(None, [record.encoding, _FORMATS.get(record.format)]))
    size = _symbols(len(record.sequence), record)
    return ", ".join([f"{record.label}: {size}", *([f"read as {how}"] if how else []), *record.notes])


def heading_lines(result: Measurement) -> list[str]:
    """What was measured and how it was read. An image has a second line, on its size, colours and seeds."""
    if isinstance(result.record, Record):
        return [heading(result.record)]
    source, image = result.record
    height, width, _ = image.pixels.shape
    resized = "not resized" if width == image.width else f"shrunk to {width}×{height}"
    own_class = result.settings["coder"].get("class")
    how = f"RGB, under {own_class}" if own_class else f"RGB with {result.intensities} intensities a channel"
    if image.format == GRID:
        how = f"values from {image.pixels.min()} to {image.pixels.max()}"
    if result.spread:
        how += f"; mean ± sd of {len(result.seeds)} seeds"
    elif result.seeds[0] is not None:
        how += f"; seed {result.seeds[0]}"
    file = f"{source}: {image.width}×{image.height} {image.format}"
    return [", ".join([file, *image.notes]), f"  {resized}, {how}"]


def coverage(track: Track) -> str:
    """The windows, their method, and the symbols that they leave out."""
    found, width = track.windows, track.windows.tree.shape[0]
    between = (len(found) + track.unscored - 1) * max(0, track.step - width)
    gaps = f" and {between:,} between windows" if between else ""
    if track.unscored:
        gaps += f"; no score for {plural(track.unscored, 'window')} of placeholders"
    method = f", {found.methods[-1]} method" if track.has_methods else ""
    return (
        f"{plural(len(found), 'window')} of {width:,} every {track.step:,}{method}; "
        f"in no window: {_symbols(track.trailing, track.record)} at the end{gaps}"
    )


def profile_lines(
    profile: Profile,
    *,
    spread: Spread | None = None,
    tested: Significance | None = None,
    has_methods: bool = False,
    encoding: str,
) -> Iterator[str]:
    """The score, the root's code length and a table of the levels."""
    method = f"   {profile.methods[-1]} method" if has_methods else ""
    yield f"  {_totals(profile, spread)}{method}"
    columns = _tree_columns(profile)
    if set(profile.methods) != {"exact"}:
        columns.append(Column("method", profile.methods))
    if tested is not None:
        yield f"  {_shuffles(tested)}: {_excess(tested)}"
    (bars,) = _bars([profile.levels], encoding)
    yield from table(*columns, *_level_columns(profile, spread, tested, bars))


def two_coder_lines(
    paper: Profile | Significance, growth: Profile | Significance, *, encoding: str
) -> Iterator[str]:
    """`profile_lines` of one sequence under the paper's coder and the growth coder, side by side."""
    results = {PAPER: paper, GROWTH: growth}
    profiles = {name: own if isinstance(own, Profile) else own.profile for name, own in results.items()}
    tests = {name: own for name, own in results.items() if not isinstance(own, Profile)}
    yield f"  {PAPER}   {_totals(profiles[PAPER], None)}   {profiles[PAPER].methods[-1]} method"
    yield f"  {GROWTH}    {_totals(profiles[GROWTH], None)}"
    for name, tested in tests.items():
        yield f"  {name:<{len(PAPER)}}   {_shuffles(tested)}: {_excess(tested)}"
    columns = _tree_columns(profiles[PAPER])
    for name, bars in zip(profiles, _bars([own.levels for own in profiles.values()], encoding), strict=True):
        own = _level_columns(profiles[name], None, tests.get(name), bars)
        if set(profiles[name].methods) != {"exact"}:
            own.insert(0, Column("method", profiles[name].methods, left=True))
        columns += [Column("|", "|" * len(profiles[name].levels)), own[0]._replace(group=name), *own[1:]]
    yield from table(*columns)


def _totals(profile: Profile, spread: Spread | None) -> str:
    score = _mean(profile.score, spread.score if spread else None, ".4f")
    model = _mean(profile.model_bits, spread.model_bits if spread else None, ",.0f")
    data = _mean(profile.data_bits, spread.data_bits if spread else None, ",.0f")
    return f"score {score}   model {model} bits   data {data} bits"


def _shuffles(tested: Significance) -> str:
    kept = f" with the same {tested.k}-mer counts" if tested.k > 1 else ""
    return f"against {plural(len(tested.null_scores), 'shuffle')}{kept}, seed {tested.seed}"


def _excess(tested: Significance) -> str:
    return f"excess {tested.score_excess:+.4f}, p = {tested.score_p_value:.3g}"


def _tree_columns(profile: Profile) -> list[Column]:
    tree = profile.tree
    return [Column("width", tree.level_widths, ",.0f", 7), Column("joins", tree.level_joins, ",", 6)]


def _level_columns(
    profile: Profile, spread: Spread | None, tested: Significance | None, bars: Iterable[str]
) -> list[Column]:
    levels = [_mean(v, spread.levels[i] if spread else None, ".4f") for i, v in enumerate(profile.levels)]
    title = f"new bits per {kind_of(profile.tree.shape).unit}"
    values = Column(title, map("{}  {}".format, levels, bars), left=True)
    if tested is None:
        return [values]
    return [Column("excess", tested.excess, "+.4f"), Column("p", tested.p_values, ".3g"), values]


def _explanation_lines(joins: Sequence[JoinSummary], record: Input, coder: str) -> Iterator[str]:
    """`coder` is named where the table above has two."""
    lines = Lines.of(record)
    wording = _Wording(record, lines, [rule for join in joins for rule in join.rules])
    under = f" under the {coder}" if coder else ""
    if not joins:
        yield f"  No join adds structure{under}, so there is nothing to explain."
    elif coder or lines:
        yield ""
        yield f"  The joins with most of the score{under}." + " Places are line:column." * bool(lines)
    for join in joins:
        # The parts of an image are too many to list.
        parts = join.parts if len(join.span) == 2 else [join.span]
        place = " + ".join(lines.span(*part) if lines else _span(part) for part in parts)
        counts = ", ".join(f"{count:,} {status}" for status, count in join.counts.items())
        yield ""
        yield f"  join {place}   {join.bits:,.1f} bits, {join.share:.1%} of the score   rules: {counts}"
        for rule in join.costliest_first:
            yield from _rule_lines(rule, lines, wording)


def _span(span: Span) -> str:
    return ", ".join(f"{start:,}:{stop:,}" for start, stop in zip(span[::2], span[1::2], strict=True))


def _rule_lines(rule: RuleSummary, lines: Lines | None, wording: _Wording) -> Iterator[str]:
    price, first = f"    {rule.status:<8} {rule.bits:>7,.1f} bits", rule.positions[:_RULE_POSITIONS]
    if isinstance(rule, MotifSummary):
        places = ", ".join(map(_use, first, rule.orientations, rule.mismatches))
    else:
        places = " ".join(map(lines.start if lines else "{:,}".format, first))
    uses = f"{plural(rule.uses, 'use')} at {places}{' ...' * (rule.uses > _RULE_POSITIONS)}"
    if rule.text is None:
        yield f"{price}  {describe_shape(rule.length)}, {uses}"
        return
    yield f"{price}  {wording.of(rule.text, rule.positions[0])}"
    source = rule.source_text if _resembles(rule.text, rule.source_text) else None
    if source is not None and source != rule.text:
        yield f"{'from':>25}  {wording.of(source)}"
    yield f"{'':25}  {plural(rule.length, 'symbol')}, {uses}"
    if source is not None and rule.source_part is None:
        paid = "its source was" if rule.status == "modified" else "it was"
        yield f"{'':25}  {paid} already found by an earlier join of this level"


def _use(position: list[int], orientation: int, wrong: int) -> str:
    how = " mirrored" if orientation.bit_count() % 2 else " turned" if orientation else ""
    return f"{tuple(position)}{how}" + (f" with {plural(wrong, 'wrong pixel')}" if wrong else "")


def _resembles(text: Excerpt, source: Excerpt | None) -> bool:
    """Whether runs from the source make up half the text. A slighter likeness saves bits, but is not seen."""
    if source is None:
        return False
    runs = SequenceMatcher[Any](None, text, source, autojunk=False).get_matching_blocks()
    return 2 * sum(run.size for run in runs if run.size >= min(_LEAST_RUN, len(text) // 2)) >= len(text)


class _Wording:
    """Shows all the rules of one explanation in one way: code as in its file, and other tokens apart."""

    def __init__(self, record: Input, lines: Lines | None, rules: list[RuleSummary]) -> None:
        self._lines = lines
        self._code = (
            record.sequence if lines and isinstance(record, Record) and record.unit == "token" else None
        )
        texts = [text for rule in rules for text in (rule.text, rule.source_text) if isinstance(text, list)]
        words = {str(token) for text in texts for token in text}
        self._between = " " if all(word.split() == [word] for word in words) else " | "

    def of(self, text: Excerpt, start: int | None = None) -> str:
        """A long text loses its middle, since rules that build on one another start alike."""
        shown = self._tokens(text, start) if isinstance(text, list) else repr(text)
        if len(shown) <= _RULE_WIDTH:
            return shown
        if len(text) == SHOWN_SYMBOLS:  # its true end may be gone already
            return f"{shown[: _RULE_WIDTH - 4]} ..."
        half = (_RULE_WIDTH - 5) // 2
        return f"{shown[:half]} ... {shown[-half:]}"

    def _tokens(self, tokens: list[Any], start: int | None) -> str:
        if self._lines is None or not isinstance(code := self._code, list):
            return self._between.join(map(str, tokens))
        if start is None:
            start = code.index(tokens[0])
            while code[start : start + len(tokens)] != tokens:
                start = code.index(tokens[0], start + 1)
        return self._lines.quote(start, start + len(tokens))


def _robustness_lines(found: Robustness, coder: str) -> Iterator[str]:
    spreads = robustness_fields(found)
    statistics = (Column(name, [own[name] for own in spreads.values()], ".4f") for name in STATISTICS)
    yield ""
    if coder:
        yield f"  The offsets are under the {coder}."
    yield from table(Column("score over", spreads), *statistics)
    for name, spread in spreads.items():
        # Joined by a NUL while wrapping, which keeps each label beside its score.
        cells = "; ".join(map("{}:\0{:.4f}".format, spread["values"], spread["scores"]))
        for line in wrap(cells, _LINE_WIDTH, initial_indent=f"  {name:<9}", subsequent_indent=" " * 11):
            yield line.replace("\0", " ")


def _mean(mean: float, sd: float | None, spec: str) -> str:
    return f"{mean:{spec}}" if sd is None else f"{mean:{spec}} ± {sd:{spec}}"


def _bars(columns: Sequence[Floats], encoding: str) -> list[Iterator[str]]:
    """A full bar stands for 1, so that tables can be compared by eye, or for the largest value above that."""
    scale = _BAR_CELLS / len(columns) / max(1.0, *(values.max(initial=0) for values in columns))
    has_blocks = _EIGHTHS.encode(encoding, errors="replace").decode(encoding) == _EIGHTHS

    def bar(cells: float) -> str:
        whole, eighths = divmod(round(cells * 8), 8)
        return _EIGHTHS[-1] * whole + _EIGHTHS[eighths] if has_blocks else "#" * round(cells)

    return [map(bar, values * scale) for values in columns]


def unit_of(record: Record) -> str:
    """What one of its symbols is called."""
    return _UNITS.get(record.unit, record.unit)


def _symbols(count: int, record: Record) -> str:
    return plural(count, unit_of(record))
