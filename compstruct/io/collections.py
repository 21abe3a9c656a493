"""Records that are measured as one collection: the cases of a log, or all the inputs of a command."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._util.units import plural
from ..core.collection import Collection
from .records import Record


def by_case(log: Record, cases: list[str]) -> Record:
    """The log as a collection. `cases` names the case of each event, and a case keeps its events' order."""
    events: dict[str, list[Any]] = defaultdict(list)
    symbols = log.sequence.tolist() if isinstance(log.sequence, np.ndarray) else log.sequence
    for case, event in zip(cases, symbols, strict=True):
        events[case].append(event)
    items = {case: replace(log, name=case, sequence=own) for case, own in events.items()}
    return replace(log, sequence=Collection(events), items=items)


def together(records: Sequence[Record], left_out: int = 0) -> Record:
    """One collection of these records. A log's cases are items each, and a name that recurs is numbered."""
    items, seen = dict[str, Record](), Counter[str]()
    for record in records:
        cases = {f"{record.label}, case {case}": item for case, item in record.items.items()}
        for name, item in (cases or {record.label: record}).items():
            seen[name] += 1
            items[name if seen[name] == 1 else f"{name} ({seen[name]})"] = item

    first, sources = records[0], {record.source for record in records}
    placeholders = "".join(sorted({symbol for record in records for symbol in record.placeholders}))
    for record in records:
        if isinstance(record.sequence, str) != isinstance(first.sequence, str):
            raise ValueError(
                f"{first.label} was read by {first.unit} and {record.label} by {record.unit}, so they share "
                "no symbol; give inputs of one kind, or name one with --format or --unit"
            )
        if known := [s for s in placeholders if s not in record.placeholders and s in record.sequence]:
            raise ValueError(
                f"{known[0]} is a symbol in {record.label} and a placeholder in another input; "
                "give --missing keep or --missing skip"
            )

    def shared(field: str) -> Any:
        values = sorted({getattr(record, field) for record in records} - {None})
        return " and ".join(values) or None

    source = first.source if len(sources) == 1 else plural(len(sources), "input")
    notes = [note for note in first.notes if all(note in record.notes for record in records)]
    notes += [f"{plural(left_out, 'unreadable input')} left out"] * bool(left_out)
    return Record(
        sequence=Collection({name: item.sequence for name, item in items.items()}), items=items,
        source=source, name=source, format=shared("format"), unit=shared("unit"), encoding=shared("encoding"),
        notes=tuple(notes), placeholders=placeholders,
    )  # fmt: skip
