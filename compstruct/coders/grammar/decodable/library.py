"""The parts' rules, as the writer and the reader of a join both have them."""

import json
from collections.abc import Iterable, Sequence

from .spelling import Body, alphabet_of


class Library:
    """The parts' rules in one list, equal ones once; and which rule of the whole each has become."""

    def __init__(self, parts: Iterable[Sequence[Body]]) -> None:
        self._entries: dict[tuple[int, ...], int] = {}
        self.entry_of: list[list[int]] = []
        """Per part and rule."""
        for bodies in parts:
            own: list[int] = []
            for body in bodies:
                shared = tuple(s if s >= 0 else ~own[~s] for s in body)
                own.append(self._entries.setdefault(shared, len(self._entries)))
            self.entry_of.append(own)
        self._bodies = list(self._entries)
        self.alphabet = alphabet_of(self._bodies)
        self._became: dict[int, int] = {}
        self._came_from: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._bodies)

    def to_bytes(self) -> bytes:
        return json.dumps(self._bodies).encode()

    def body(self, entry: int) -> list[int | None]:
        """In the whole's names; None for a rule that has none yet."""
        return [s if s >= 0 else self._became.get(s) for s in self._bodies[entry]]

    def find(self, body: Body) -> int | None:
        """The entry of which this body of the whole is a copy."""
        entry = self._entries.get(tuple(self._came_from.get(s, s) for s in body))
        return entry if entry is not None and self.body(entry) == list(body) else None

    def pair(self, entry: int, rule: int, *, copied: bool) -> None:
        """An entry is named after its latest copy, or else after the first rule edited from it."""
        self._came_from[~rule] = ~entry
        if copied or ~entry not in self._became:
            self._became[~entry] = ~rule
