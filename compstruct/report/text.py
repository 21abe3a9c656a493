"""What `measure` prints, and the `table` that all commands lay their rows out with."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from textwrap import wrap
from typing import Any, NamedTuple, TypeAlias

from .._util.checks import Floats, Indices
from .._util.units import plural
from ..analysis.robustness import Robustness, Spread
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..core.capabilities import capabilities
from ..core.objects import describe_shape, kind_of
from ..core.patterns import Pattern
from ..core.profile import Profile, Span
from ..core.rules import JoinedRule
from ..core.tree import Tree
from ..io.places import ItemPlaces, Lines, Residues, places_of
from ..io.records import GRID, Input, Record
from .json import STATISTICS, robustness_fields
from .names import coder_name
from .results import SHOWN_SYMBOLS, Excerpt, ExplainedJoin, Measurement, Result, Track, excerpt

Places: TypeAlias = Lines | Residues | ItemPlaces | None

_BAR_CELLS = 40
_FULL_UNCUT = 0.1  # bits a symbol; a rule counts once, so levels are far below a tree's
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_LINE_WIDTH = 100
_RULE_WIDTH = 72  # characters of a rule's text
_RULE_POSITIONS = 4
_FUNCTION_USES = 8
_LEAST_RUN = 3  # symbols that a rule and its source must share in a row for the eye to notice

_UNITS = {"char": "character", "bin": "binned value", "tree": "node"}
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


def table(*columns: Column, indent: str = "  ") -> Iterator[str]:
    """A line of titles and a line for each row, with the columns aligned."""
    padded = list[list[str]]()
    for column in columns:
        cells = [column.title, *("-" if v is None else format(v, column.spec) for v in column.values)]
        width = max(column.width, *map(len, cells))
        padded.append([cell.ljust(width) if column.left else cell.rjust(width) for cell in cells])
    yield from ((indent + "  ".join(row)).rstrip() for row in zip(*padded, strict=True))


def result_lines(result: Result, *, encoding: str) -> Iterator[str]:
    """One input of `measure`: a heading and tables, with bars in characters that `encoding` has."""
    if isinstance(result, Track):
        yield from _track_lines(result, encoding)
        return
    yield from heading_lines(result)
    yield from profile_lines(result.profile, result.spread, result.significance, encoding=encoding)
    if result.patterns is not None:
        yield from _pattern_lines(result.patterns, len(result.profile.patterns), result.record)
    if result.explanation is not None:
        yield from _explanation_lines(result.explanation, result.record)
    if result.robustness is not None:
        yield from _robustness_lines(result.robustness)


def _track_lines(track: Track, encoding: str) -> Iterator[str]:
    found = track.windows
    bars = _bars(found.score, found.tree, encoding)
    yield from (heading(track.record), f"  {coverage(track)}")
    ends = [Column("start", found.starts, ",", 7), Column("stop", found.stops, ",", 7)]
    if isinstance(places := places_of(track.record), Residues):
        firsts, lasts = map(places.start, found.starts), map(places.start, found.stops - 1)
        ends = [Column("first", firsts, width=7), Column("last", lasts, width=7)]
    yield from table(
        *ends,
        Column("score", map("{:.4f}  {}".format, found.score, bars), left=True),
    )


def heading(record: Record) -> str:
    """What a sequence is, and how it was read."""
    how = " ".join(filter(None, [record.encoding, _FORMATS.get(record.format)]))
    size = _symbols(len(record.symbols), record)
    if record.items:
        size = f"a collection of {plural(len(record.items), 'item')}, {size}"
    return ", ".join([f"{record.label}: {size}", *([f"read as {how}"] if how else []), *record.notes])


def heading_lines(result: Measurement) -> list[str]:
    """What was measured and how it was read. An image has a second line, on its size, colours and seeds."""
    if isinstance(result.record, Record):
        return [heading(result.record)]
    source, image = result.record
    height, width, _ = image.pixels.shape
    resized = (
        "not resized" if (width, height) == (image.width, image.height) else f"shrunk to {width}×{height}"
    )
    is_own = "class" in result.settings["coder"]
    how = "RGB" if is_own else f"RGB with {result.intensities} intensities a channel"
    if image.is_pixel_art:
        how = "read as a grid of its own colours"
    if image.format == GRID:
        how = f"values from {image.pixels.min()} to {image.pixels.max()}"
    if result.spread:
        how += f"; mean ± sd of {len(result.seeds)} seeds"
    elif result.seeds[0] is not None:
        how += f"; seed {result.seeds[0]}"
    file = f"{source}: {image.width}×{image.height} {image.format}"
    return [", ".join([file, *image.notes]), f"  {resized}, {how}"]


def coverage(track: Track) -> str:
    """The windows, their coder, and the symbols that they leave out."""
    found, width = track.windows, track.windows.tree.shape[0]
    between = (len(found) + track.unscored - 1) * max(0, track.step - width)
    gaps = f" and {between:,} between windows" if between else ""
    if track.unscored:
        gaps += f"; no score for {plural(track.unscored, 'window')} of placeholders"
    return (
        f"{plural(len(found), 'window')} of {width:,} every {track.step:,}, {_coder(found)}; "
        f"in no window: {_symbols(track.trailing, track.record)} at the end{gaps}"
    )


def profile_lines(
    profile: Profile, spread: Spread | None = None, tested: Significance | None = None, *, encoding: str
) -> Iterator[str]:
    """The score, the root's code length, the coder and a table of the levels."""
    digits = ".6f" if 0 < profile.score < 1e-4 else ".4f"  # so that a genome's small score does not read as 0
    score = _mean(profile.score, spread.score if spread else None, digits)
    model = _mean(profile.model_bits, spread.model_bits if spread else None, ",.0f")
    data = _mean(profile.data_bits, spread.data_bits if spread else None, ",.0f")
    yield f"  score {score}   model {model} bits   data {data} bits   {_coder(profile)}"

    tree = profile.tree
    columns = [Column("width" if tree.is_cut else "scale", tree.level_widths, ",.0f", 7)]
    if tree.is_cut:
        columns.append(Column("joins", tree.level_joins, ",", 6))
    if set(profile.methods) != {"exact"}:
        columns.append(Column("method", profile.methods))
    if tested is not None:
        kept = f" with the same {tested.k}-mer counts" if tested.k > 1 else ""
        yield (
            f"  against {plural(len(tested.null_scores), 'shuffle')}{kept}, seed {tested.seed}: "
            f"excess {tested.score_excess:+.4f}, p = {tested.score_p_value:.3g}"
        )
        columns += [Column("excess", tested.excess, "+.4f"), Column("p", tested.p_values, ".3g")]
    levels = [_mean(v, spread.levels[i] if spread else None, ".4f") for i, v in enumerate(profile.levels)]
    values = map("{}  {}".format, levels, _bars(profile.levels, tree, encoding))
    yield from table(*columns, Column(f"new bits per {kind_of(tree.shape).unit}", values, left=True))


def _coder(found: Profile | Windows) -> str:
    """The coder's name, with its method at the root if it has several."""
    method = f", {found.methods[-1]} method" if capabilities(found.coder).level_methods else ""
    return f"coder {coder_name(found.coder)}{method}"


def _pattern_lines(patterns: list[Pattern], count: int, record: Input) -> Iterator[str]:
    if not patterns:
        yield "  Nothing recurs enough to be worth a rule, so there is no pattern to show."
        return
    which = "" if len(patterns) == count else f"; this shows {len(patterns):,}, and --top lists more"
    if patterns[0].lines is not None:
        yield from ("", f"  {plural(count, 'rule')}, by the bits saved per use{which}.")
        yield from (line for pattern in patterns for line in function_lines(pattern))
        return
    lines, of_sequence = places_of(record), isinstance(record, Record)
    yield from ("", f"  {plural(count, 'pattern')}, by the bits saved{which}.{_places_are(record, lines)}")
    header, *rows = table(
        Column("saved bits", [pattern.saved_bits for pattern in patterns], ",.1f"),
        Column("bits", [pattern.bits for pattern in patterns], ",.1f"),
        Column("scale", [pattern.scale for pattern in patterns], ","),
        Column("length", [pattern.length for pattern in patterns], ","),
    )
    yield f"{header}  {'text' if of_sequence else 'motif'}"
    described = _texts(patterns, record, lines) if of_sequence else map(_motif, patterns)
    for row, pattern, (what, where) in zip(rows, patterns, described, strict=True):
        yield from (f"{row}  {what}", f"{'':{len(row)}}  {plural(len(pattern.places), 'place')}: {where}")


def _texts(patterns: list[Pattern], record: Input, lines: Places) -> Iterator[tuple[str, str]]:
    """What each pattern of a sequence is, and where."""
    texts = [excerpt(pattern.text, None) for pattern in patterns]
    wording = _Wording(record, lines, texts)
    for pattern, text in zip(patterns, texts, strict=True):
        starts = pattern.places[:, 0]
        yield wording.of(text, None if pattern.items else starts[0]), _starts(starts, lines, pattern.items)


def _motif(pattern: Pattern) -> tuple[str, str]:
    """What a pattern of a grid is, and where."""
    axes: Any = pattern.axes
    what = describe_shape(pattern.text.shape[:2])
    if named := [_axis(*ends) for ends in axes[0].tolist()]:
        what += f", symmetric about {' and '.join(named)}" + " in its first copy" * (len(axes) > 1)
    elif pattern.symmetries:
        what += f", the same after a {'quarter' if 5 in pattern.symmetries else 'half'} turn"
    return what, _uses(pattern.places[:, :2], pattern.orientations, pattern.mismatches)


def _axis(top: float, left: float, bottom: float, right: float) -> str:
    """An axis by the row or column that it runs through, which ends in .5 if it runs between two."""
    if top == bottom or left == right:
        return f"row {top - 0.5:g}" if top == bottom else f"column {left - 0.5:g}"
    return f"the {'falling' if (top < bottom) == (left < right) else 'rising'} diagonal"


def _places_are(record: Input, lines: Places) -> str:
    if not isinstance(record, Record):
        return " Places are the (row, column) of the top left corner, from 0."
    return f" {lines.legend}" if lines else ""


def function_lines(pattern: Pattern) -> Iterator[str]:
    """A rule with parameters: what it saves, the lines of its first uses, and its code."""
    lines: Any = pattern.lines
    uses = f"{plural(len(lines), 'use')}, saving {pattern.saved_bits / len(lines):,.1f} bits each"
    yield from ("", f"  R{pattern.index}: {uses}; scale {pattern.scale:,}")
    for i, (first, last) in enumerate(lines[:_FUNCTION_USES].tolist()):
        file = f"{pattern.items[i]}:" if pattern.items else "line " if first == last else "lines "
        yield f"    {file}{first}" + f"-{last}" * (first < last)
    yield from [f"    and {len(lines) - _FUNCTION_USES:,} more"] * (len(lines) > _FUNCTION_USES)
    yield from (f"      {line}".rstrip() for line in pattern.text.expandtabs(4).split("\n"))


def _explanation_lines(joins: Sequence[ExplainedJoin], record: Input) -> Iterator[str]:
    lines, of_sequence = places_of(record), isinstance(record, Record)
    texts = (text for join in joins for rule in join.rules for text in (rule.text, rule.source_text))
    wording = _Wording(record, lines, [excerpt(text) for text in texts if of_sequence and text is not None])
    if not joins:
        yield "  No join adds structure, so there is nothing to explain."
    elif lines:
        yield from ("", f"  The joins with most of the score. {lines.legend}")
    for join, counts, rules in joins:
        parts = join.parts if of_sequence else [join.span]  # the parts of an image are too many to list
        place = " + ".join(lines.span(*part) if lines else _span(part) for part in parts)
        counted = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        yield ""
        yield f"  join {place}   {join.bits:,.1f} bits, {join.share:.1%} of the score   rules: {counted}"
        for rule in sorted(rules, key=lambda rule: -rule.bits):
            first, *rest = _rule_lines(rule, lines, wording) if of_sequence else [_motif_line(rule)]
            yield from (f"    {rule.status:<8} {rule.bits:>7,.1f} bits  {first}", *rest)


def _span(span: Span) -> str:
    return ", ".join(f"{start:,}:{stop:,}" for start, stop in zip(span[::2], span[1::2], strict=True))


def _starts(starts: Any, lines: Places, items: list[Any] | None = None) -> str:
    """The first few places. With `items`, each counts within its item."""
    first = starts[:_RULE_POSITIONS]
    if isinstance(lines, ItemPlaces):
        shown = "; ".join(map(lines.within, items, first) if items else map(lines.start, first))
    else:
        shown = " ".join(map(lines.start if lines else "{:,}".format, first))
    return shown + " ..." * (len(starts) > _RULE_POSITIONS)


def _rule_lines(rule: JoinedRule, lines: Places, wording: "_Wording") -> Iterator[str]:
    text, starts = excerpt(rule.text), rule.positions
    source = None if rule.source_text is None else excerpt(rule.source_text)
    source = source if _resembles(text, source) else None
    yield wording.of(text, starts[0])
    if source is not None and source != text:
        yield f"{'from':>25}  {wording.of(source)}"
    uses = f"{plural(len(starts), 'use')} at {_starts(starts, lines)}"
    yield f"{'':25}  {plural(len(rule.text), 'symbol')}, {uses}"
    if source is not None and rule.source_part is None:
        paid = "its source was" if rule.status == "modified" else "it was"
        yield f"{'':25}  {paid} already found by an earlier join of this level"


def _motif_line(rule: JoinedRule) -> str:
    places = _uses(rule.positions, rule.orientations, rule.mismatches)
    return f"{describe_shape(rule.text.shape[:2])}, {plural(len(rule.positions), 'use')} at {places}"


def _uses(corners: Indices, orientations: Any, mismatches: Any) -> str:
    first = map(_use, corners[:_RULE_POSITIONS].tolist(), orientations, mismatches.tolist())
    return ", ".join(first) + " ..." * (len(corners) > _RULE_POSITIONS)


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

    def __init__(self, record: Input, lines: Places, texts: Sequence[Excerpt]) -> None:
        self._lines = None if isinstance(lines, Residues) else lines
        self._code = (
            record.symbols if lines and isinstance(record, Record) and record.unit == "token" else None
        )
        words = {str(token) for text in texts if isinstance(text, list) for token in text}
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
        plain = self._between.join(map(str, tokens))
        if self._lines is None or not isinstance(code := self._code, list):
            return plain
        if start is None:
            start = code.index(tokens[0])
            while code[start : start + len(tokens)] != tokens:
                start = code.index(tokens[0], start + 1)
        return self._lines.quote(start, start + len(tokens)) or plain


def _robustness_lines(found: Robustness) -> Iterator[str]:
    spreads = robustness_fields(found)
    statistics = (Column(name, [own[name] for own in spreads.values()], ".4f") for name in STATISTICS)
    yield ""
    yield from table(Column("score over", spreads), *statistics)
    for name, spread in spreads.items():
        # Joined by a NUL while wrapping, which keeps each label beside its score.
        cells = "; ".join(map("{}:\0{:.4f}".format, spread["values"], spread["scores"]))
        for line in wrap(cells, _LINE_WIDTH, initial_indent=f"  {name:<9}", subsequent_indent=" " * 11):
            yield line.replace("\0", " ")


def _mean(mean: float, sd: float | None, spec: str) -> str:
    return f"{mean:{spec}}" if sd is None else f"{mean:{spec}} ± {sd:{spec}}"


def _bars(values: Floats, tree: Tree, encoding: str) -> Iterator[str]:
    """A full bar stands for a fixed value, so that tables compare by eye, or for the largest above that."""
    scale = _BAR_CELLS / max(1.0 if tree.is_cut else _FULL_UNCUT, values.max(initial=0))
    has_blocks = _EIGHTHS.encode(encoding, errors="replace").decode(encoding) == _EIGHTHS

    def bar(cells: float) -> str:
        whole, eighths = divmod(round(cells * 8), 8)
        return _EIGHTHS[-1] * whole + _EIGHTHS[eighths] if has_blocks else "#" * round(cells)

    return map(bar, values * scale)


def unit_of(record: Record) -> str:
    """What one of the record's symbols is called."""
    return _UNITS.get(record.unit, record.unit)


def _symbols(count: int, record: Record) -> str:
    return plural(count, unit_of(record))
