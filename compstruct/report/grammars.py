"""A grammar as a file of the kind that the file's name asks for."""

from pathlib import Path

from ..coders.grammar import Grammar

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
