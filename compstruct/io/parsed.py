"""What each format's reader gives."""

from typing import NamedTuple

from .records import Symbols


class Parsed(NamedTuple):
    sequence: Symbols
    unit: str
    notes: tuple[str, ...] = ()

    def after(self, *notes: str) -> "Parsed":
        """With the notes of an earlier step in front of its own."""
        return self._replace(notes=(*notes, *self.notes))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(text: str) -> str:
    """Enough of a file's text for a message."""
    return repr(text) if len(text) <= 40 else f"{text[:40]!r}..."
