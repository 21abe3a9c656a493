"""The records that `--json` prints, as docs/formats.md describes them, and the file of `--grammar`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any, TypeAlias

from .._util.files import write_output
from .._util.parallel import chunks
from ..coders.registry import coder_to_json
from ..io.places import ItemPlaces
from ..io.records import ImageRecord, Input, Record
from ..io.sources import inner_name
from .names import coder_name
from .results import Decomposition, ExplainedJoin, Measurement, Result, Track, excerpt

if TYPE_CHECKING:  # so that one command does not load what only the others need
    from ..analysis.curriculum import Curriculum, NextItem
    from ..analysis.pairwise import Pairwise
    from ..analysis.robustness import Robustness
    from ..analysis.significance import Significance
    from ..bench.comparison import CoderTrial, Comparison
    from ..coders.common.grammar import Grammar
    from ..core.coder import Coder
    from ..core.patterns import Pattern
    from ..core.profile import Profile
    from ..core.rules import JoinedRule
    from ..core.tree import Tree

Fields: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1
STATISTICS = ("mean", "sd", "min", "max")
"""What `robustness_fields` gives of each list of scores."""

_NUMBERS = ("score", "levels", "model_bits", "data_bits")
_POSITIONS = 20  # of one rule
_GRAPH_SUFFIXES = (".dot", ".gv")
_GRAPH_RULES = 40  # more make a graph that nobody can read


def result_fields(result: Result) -> Fields:
    """The record of one input of `measure`. Its windows and patterns, which may be many, are iterators."""
    own = _track(result) if isinstance(result, Track) else _measurement(result)
    return {
        "format_version": FORMAT_VERSION,
        **reading_fields(result.record),
        "coder": coder_name(result.coder),
        **own,
        "settings": result.settings,
    }


def reading_fields(record: Input) -> Fields:
    """What the input is, and how it was read."""
    if not isinstance(record, ImageRecord):
        names = ("source", "name", "format", "unit", "encoding", "notes")
        return {name: getattr(record, name) for name in names} | {"size": len(record.symbols)}
    source, image = record
    return {
        "source": source,
        "name": inner_name(source).name,
        "format": "image",
        "unit": "pixel",
        "encoding": None,
        "notes": image.notes,
        "image": {"format": image.format, "width": image.width, "height": image.height, "notes": image.notes},
        "shape": image.pixels.shape,
        "size": image.pixels[..., 0].size,
    }


def robustness_fields(found: Robustness) -> dict[str, Fields]:
    """The scores and their spread, by what was varied. A coder without randomness has no seeds."""
    varied: dict[str, Mapping[Any, float]] = {
        "coders": found.coders,
        "offsets": found.offsets,
        "seeds": found.seeds,
    }
    return {name: _spread(scores) for name, scores in varied.items() if scores}


def decomposition_fields(found: Decomposition) -> Fields:
    profile = found.profile
    own = {
        "grain": found.grain,
        "total": float(profile.bits.sum()),
        "balanced_total": float(found.balanced.bits.sum()),
        "model_bits": profile.model_bits,
        "data_bits": profile.data_bits,
        "cuts": profile.tree.to_cuts(),
        "joins": [{"span": join.span, "parts": join.parts, "bits": join.bits} for join in profile.joins],
    }
    return _input_fields(found.record, own, profile.coder)


def pairwise_fields(
    found: Pairwise, records: list[Input], coder: Coder[Any], *, separate: bool
) -> Iterator[Fields]:
    for i, record in enumerate(records):
        rows = {"join_bits": found.join_bits[i].tolist(), "shared_bits": found.shared_bits[i].tolist()}
        yield _input_fields(record, {"index": i, "separate": separate, **rows}, coder)


def curriculum_fields(found: Curriculum, records: list[Input], coder: Coder[Any]) -> Iterator[Fields]:
    for turn, (item, bits) in enumerate(zip(found.order.tolist(), found.bits.tolist(), strict=True)):
        own = {"index": item, "turn": turn, "bits": bits, "total": found.total, "order": found.method}
        yield _input_fields(records[item], own | _copy_fields(found, turn), coder)


def choice_fields(found: NextItem, candidates: list[Input], coder: Coder[Any]) -> Iterator[Fields]:
    for rank, item in enumerate(found.ranking.tolist()):
        own = {"index": item, "rank": rank, "bits": found.bits[item]}
        yield _input_fields(candidates[item], own | _copy_fields(found, item), coder)


def _copy_fields(found: Curriculum | NextItem, place: int) -> Fields:
    return {} if found.copy_shares is None else {"copy_share": found.copy_shares[place]}


def comparison_fields(comparison: Comparison) -> Iterator[Fields]:
    """For each coder, a record of its summary and then one for each input. All have its predictions."""
    for coder, error in comparison.errors.items():
        yield {"format_version": FORMAT_VERSION, "kind": "summary", "coder": coder, "failure": error}
    for coder, trials in comparison.trials.items():
        predictions = {
            own.name: {
                "value": own.value if math.isfinite(own.value) else None,
                "holds": own.holds,
                "sample": own.sample,
                "tree": own.tree,
            }
            for own in comparison.predictions.get(coder, ())
        }
        summary = {"format_version": FORMAT_VERSION, "kind": "summary", "coder": coder}
        yield summary | asdict(comparison.summaries[coder]) | {"predictions": predictions}
        yield from (_trial_fields(trial) | {"predictions": predictions} for trial in trials)


def _trial_fields(trial: CoderTrial) -> Fields:
    own = ("seconds", "zlib_bits", "lzma_bits", "family", "noise", "planted_width", "found", "false_alarms")
    return {
        "format_version": FORMAT_VERSION,
        "kind": "trial",
        "coder": trial.coder,
        "source": trial.source,
        "size": trial.profile.size,
        **_profile_fields(trial.profile),
        **{name: getattr(trial, name) for name in own},
        "settings": trial.settings,
    }


def is_graph(path: Path) -> bool:
    """Whether the name asks for Graphviz rather than JSON."""
    if path.suffix.lower() not in (".json", *_GRAPH_SUFFIXES):
        raise ValueError(f"cannot tell what to write to {path}; end its name in .json, or .dot for Graphviz")
    return path.suffix.lower() in _GRAPH_SUFFIXES


def write_grammar(grammar: Grammar, path: Path, *, rules: int | None) -> None:
    text = grammar.to_dot(top=rules or _GRAPH_RULES) if is_graph(path) else grammar.to_json() + "\n"
    write_output(path, text.encode())


def _input_fields(record: Input, own: Fields, coder: Coder[Any]) -> Fields:
    """The record of a command whose only setting is the coder."""
    settings = {"coder": coder_to_json(coder)}
    named = {"coder": coder_name(coder), **own}
    return {"format_version": FORMAT_VERSION, **reading_fields(record), **named, "settings": settings}


def _levels(tree: Tree, methods: tuple[str, ...]) -> Fields:
    return {"level_widths": tree.level_widths.tolist(), "method": methods[-1], "level_methods": methods}


def _profile_fields(profile: Profile) -> Fields:
    numbers = {name: getattr(profile, name) for name in _NUMBERS}
    return numbers | {"levels": profile.levels.tolist()} | _levels(profile.tree, profile.methods)


def _measurement(result: Measurement) -> Fields:
    fields, places = _profile_fields(result.profile), None
    if isinstance(result.record, ImageRecord):
        names = "score", "levels", "model_bits", "data_bits"
        deviations = result.spread and {name: getattr(result.spread, name) for name in names}
        fields |= {"seeds": result.seeds, "sd": deviations}
    elif result.record.items:
        fields["items"], places = _items(result.record), ItemPlaces(result.record)
    if result.significance is not None:
        fields["null"] = _null(result.significance)
    if result.patterns is not None:
        fields |= {"pattern_count": len(result.profile.patterns), "patterns": map(_pattern, result.patterns)}
    if result.explanation is not None:
        fields["joins"] = [_join(join, places) for join in result.explanation]
    if result.robustness is not None:
        fields["robustness"] = robustness_fields(result.robustness)
    return fields


def _items(record: Record) -> Iterator[Fields]:
    """A collection's items in the order in which they are measured, so that their sizes place the joins."""
    for name in ItemPlaces(record).locate(record.sequence.edges[:-1])[0]:
        yield {"item": name, **reading_fields(record.items[name])}


def _null(tested: Significance) -> Fields:
    return {
        "surrogates": len(tested.null_scores),
        "k": tested.k,
        "seed": tested.seed,
        "score_excess": tested.score_excess,
        "score_p_value": tested.score_p_value,
        "excess": tested.excess.tolist(),
        "p_values": tested.p_values.tolist(),
    }


def _pattern(pattern: Pattern) -> Fields:
    numbers = {name: getattr(pattern, name) for name in ("length", "scale", "bits", "saved_bits")}
    places = {"places": pattern.places.tolist()} | ({"items": pattern.items} if pattern.items else {})
    lines = {} if pattern.lines is None else {"lines": pattern.lines.tolist()}
    per_copy = () if pattern.symmetries is None else ("orientations", "mismatches", "axes")
    motif = {name: getattr(pattern, name).tolist() for name in per_copy}
    motif |= {"symmetries": pattern.symmetries} if motif else {}
    return {"text": _text(excerpt(pattern.text, None)), **numbers, **places, **lines, **motif}


def _join(explained: ExplainedJoin, places: ItemPlaces | None) -> Fields:
    own = {name: getattr(explained.join, name) for name in ("level", "span", "parts", "bits", "share")}
    return own | {"counts": explained.counts, "rules": [_rule(rule, places) for rule in explained.rules]}


def _rule(rule: JoinedRule, places: ItemPlaces | None) -> Fields:
    """A rule of an image has no texts, and says more of each use."""
    text, source, is_motif = rule.text, rule.source_text, rule.positions.ndim == 2
    per_use = ("spans", "orientations", "mismatches") if is_motif else ()
    first = rule.positions[:_POSITIONS]
    items, positions = (None, first) if places is None else places.locate(first)
    return {
        **{name: getattr(rule, name) for name in ("index", "status", "bits", "edits")},
        "text": None if is_motif else _text(excerpt(text)),
        "length": text.shape[:2] if is_motif else len(text),
        "uses": len(rule.positions),
        "positions": positions.tolist(),
        **({"items": items} if items else {}),
        "source_part": rule.source_part,
        "source_text": None if is_motif or source is None else _text(excerpt(source)),
        **{name: getattr(rule, name)[:_POSITIONS].tolist() for name in per_use},
    }


def _text(text: object) -> object:
    return list(text) if isinstance(text, bytes) else text


def _track(track: Track) -> Fields:
    found = track.windows
    columns = {"start": found.starts, "stop": found.stops} | {name: getattr(found, name) for name in _NUMBERS}
    blocks = (
        [column[rows].tolist() for column in columns.values()] for rows in chunks(len(found.starts), 1024)
    )
    return {
        **{name: columns[name].mean(axis=0).tolist() for name in _NUMBERS},
        **_levels(found.tree, found.methods),
        "window": found.tree.shape[0],
        "step": track.step,
        "trailing": track.trailing,
        "windows": (dict(zip(columns, row, strict=True)) for own in blocks for row in zip(*own, strict=True)),
    }


def _spread(by_value: Mapping[Any, float]) -> Fields:
    scores = list(by_value.values())
    return {
        "values": list(by_value),
        "scores": scores,
        "mean": fmean(scores),
        "sd": stdev(scores) if len(scores) > 1 else None,
        "min": min(scores),
        "max": max(scores),
    }
