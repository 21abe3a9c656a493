"""What `curriculum` needs beyond the analysis: the inputs that go together, and a history kept in a file."""

from collections import Counter
from pathlib import Path
from typing import Any

from ..analysis.history import History
from ..core.capabilities import capabilities
from ..core.coder import Coder
from ..io.records import Failure, ImageRecord, Input, without_placeholders


def joinable(inputs: list[Input | Failure]) -> list[Input | Failure]:
    """The inputs, with a failure for each that is empty, or of another kind than most, like a stray image."""
    found = [
        x
        if isinstance(x, Failure | ImageRecord) or len(without_placeholders(x))
        else Failure(x.label, "it is empty; leave it out")
        for x in inputs
    ]
    kinds = Counter(_kind(x) for x in found if not isinstance(x, Failure))
    usual = max(kinds, key=kinds.__getitem__, default=None)
    return [
        x
        if isinstance(x, Failure) or _kind(x) == usual
        else Failure(x.label, f"it was read as {_kind(x)}, and the others as {usual}; give one kind")
        for x in found
    ]


def _kind(x: Input) -> str:
    if isinstance(x, ImageRecord):
        return "pixels"
    if isinstance(x.sequence, list) and not all(isinstance(token, int) for token in x.sequence):
        return "tokens"
    return "characters" if isinstance(x.sequence, str) else "numbers or bytes"


class HistoryFile:
    """A history that is read from its file, or begun if there is none, and later written back."""

    def __init__(self, path: Path, coder: Coder[Any] | None) -> None:
        if coder is not None and not capabilities(coder).start_history:
            raise ValueError(f"{type(coder).__name__} cannot keep a history; use --coder growth")
        self.path = path
        self._stamp = self._stamp_now()
        self.history = History.load(path, coder=coder) if self._stamp else History(coder=coder)

    def save(self) -> None:
        if self._stamp_now() != self._stamp:
            raise ValueError(f"{self.path} was changed meanwhile, so nothing was added to it; run this again")
        self.history.save(self.path)

    def _stamp_now(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size
