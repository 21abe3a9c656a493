"""Results as JSON."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..analysis.significance import Significance
from ..coders.common.grammar import Grammar
from ..coders.registry import coder_to_json
from ..core.coder import Coder
from ..core.profile import Profile
from ..core.tree import Tree
from ..io.records import ImageRecord, Input
from ..io.sources import inner_name
from ..jobs.details import JoinHighlight
from ..jobs.measure import ImageResult, Result, SequenceResult, TrackResult
from .text import robustness_fields

FORMAT_VERSION = 1

Fields = dict[str, Any]

_NUMBERS = ("score", "levels", "model_bits", "data_bits")


def result_fields(result: Result) -> Fields:
    if isinstance(result, ImageResult):
        own = _image(result)
    else:
        own = reading_fields(result.record) | (
            _track(result) if isinstance(result, TrackResult) else _sequence(result)
        )
    if not isinstance(result, TrackResult) and result.robustness is not None:
        own["robustness"] = robustness_fields(result.robustness)
    return {"format_version": FORMAT_VERSION, **own, "settings": result.settings}


def input_fields(record: Input, own: Fields, coder: Coder[Any]) -> Fields:
    """For a command whose result has no objective or tree to state."""
    settings = {"coder": coder_to_json(coder)}
    return {"format_version": FORMAT_VERSION, **reading_fields(record), **own, "settings": settings}


def _image_reading(record: ImageRecord) -> Fields:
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


def reading_fields(record: Input) -> Fields:
    if isinstance(record, ImageRecord):
        return _image_reading(record)
    names = ("source", "name", "format", "unit", "encoding", "notes")
    return {name: getattr(record, name) for name in names} | {"size": len(record.sequence)}


def _levels(tree: Tree, methods: tuple[str, ...]) -> Fields:
    return {"level_widths": tree.level_widths.tolist(), "method": methods[-1], "level_methods": methods}


def profile_fields(profile: Profile) -> Fields:
    numbers = {name: getattr(profile, name) for name in _NUMBERS}
    return numbers | {"levels": profile.levels.tolist()} | _levels(profile.tree, profile.methods)


def _sequence(result: SequenceResult) -> Fields:
    fields = profile_fields(result.profile)
    if result.significance is not None:
        fields["null"] = _null(result.significance)
    if result.highlights is not None:
        fields["joins"] = list(map(_join, result.highlights))
    return fields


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


def _join(join: JoinHighlight) -> Fields:
    fields = asdict(join)
    for rule in fields["rules"]:
        for name in ("text", "source_text"):
            if isinstance(rule[name], bytes):
                rule[name] = list(rule[name])
    return fields


def _track(track: TrackResult) -> Fields:
    found = track.windows
    columns = {"start": found.starts, "stop": found.stops} | {name: getattr(found, name) for name in _NUMBERS}
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return {
        **{name: columns[name].mean(axis=0).tolist() for name in _NUMBERS},
        **_levels(found.tree, found.methods),
        "window": found.tree.shape[0],
        "step": track.step,
        "trailing": track.trailing,
        "windows": [dict(zip(columns, row, strict=True)) for row in rows],
    }


def _image(result: ImageResult) -> Fields:
    return {
        **reading_fields(result.record),
        **profile_fields(result.profile),
        "seeds": result.seeds,
        "sd": result.spread and asdict(result.spread),
    }


GRAPH_RULES = 40  # more make a graph that nobody can read

_GRAPH_SUFFIXES = (".dot", ".gv")


def is_graph(path: Path) -> bool:
    """Whether the name asks for Graphviz rather than JSON."""
    if path.suffix.lower() not in (".json", *_GRAPH_SUFFIXES):
        raise ValueError(f"cannot tell what to write to {path}; end its name in .json, or .dot for Graphviz")
    return path.suffix.lower() in _GRAPH_SUFFIXES


def write_grammar(grammar: Grammar, path: Path, *, rules: int | None) -> None:
    text = grammar.to_dot(top=rules or GRAPH_RULES) if is_graph(path) else grammar.to_json() + "\n"
    path.write_text(text, encoding="utf-8")
