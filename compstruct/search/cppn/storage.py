"""A CPPN as JSON."""

import json
from collections.abc import Sequence
from typing import Any

from ...core.checks import whole_number
from ...core.stored import check_version, parsed
from .graph import Connection, Node

FORMAT_VERSION = 1
KIND = "cppn"


def dumps(nodes: Sequence[Node], connections: Sequence[Connection]) -> str:
    """A line for each node and connection, so that people can read, edit and compare the files."""

    def table(rows: Sequence[Node] | Sequence[Connection]) -> str:
        return "[" + ",".join(f"\n    {json.dumps(row._asdict())}" for row in rows) + "\n  ]"

    return (
        f'{{\n  "format_version": {FORMAT_VERSION},\n  "kind": "{KIND}",\n'
        f'  "nodes": {table(nodes)},\n  "connections": {table(connections)}\n}}\n'
    )


def loads(text: str | bytes) -> tuple[list[list[Any]], list[list[Any]]]:
    """The rows of the nodes and of the connections, their values not yet checked."""
    saved = parsed(text)
    if not isinstance(saved, dict) or saved.get("kind") != KIND:
        raise ValueError(f'it is not an object with "kind": "{KIND}", as CPPN.save writes')
    check_version(whole_number("format_version", saved.get("format_version"), least=1), FORMAT_VERSION)
    return _rows(saved, "nodes", Node._fields), _rows(saved, "connections", Connection._fields)


def _rows(saved: dict[str, Any], name: str, columns: Sequence[str]) -> list[list[Any]]:
    rows = saved.get(name)
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise ValueError(f"its {name} are not a list of objects")
    try:
        return [[row[column] for column in columns] for row in rows]
    except KeyError as error:
        raise ValueError(f"one of its {name} lacks the field {error}") from None
