"""An online learner's history (§5): what a new item would add to all that came before it."""

import gzip
import json
import os
import threading
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from .._util.checks import Codes, Floats, load_versioned, typed, whole_number
from .._util.files import write_output
from .._util.parallel import allowing_workers, refusing_forks, worker_count
from .._util.progress import showing, task
from .._util.units import plural
from ..api.joins import listed
from ..coders.registry import CoderChoice, coder_from_json, coder_to_json, sequence_coder
from ..core.capabilities import capabilities
from ..core.coder import Coder, HistoryModel
from ..core.objects import Alphabet, Object, as_object, encode, shape_of

FORMAT_VERSION = 1

_MAGIC = b"compstruct history\n"
_START = _MAGIC + b'{"'
_MOST_STORED = 2**28  # integers in a file, which is several times those of a full history
_KINDS = ("characters", "words", "numbers or bytes")


class NewRule(NamedTuple):
    """A rule that an item and the history revealed together."""

    text: Any
    """Its expansion: a str, bytes, list or array, as the item was."""
    start: int
    """Where one of its uses starts in the item."""
    bits: float


class Gain(float):
    """The bits that an item has added to a history: a float that also knows where they came from."""

    rules: tuple[NewRule, ...] = ()
    """The item's new rules, costliest first. One that only repeats a shorter rule costs 0."""


class History:
    """The items that a learner has met, as one grammar that grows.

    Items are all text, all words, or all bytes and token ids, and may bring symbols that are new. The coder
    is the growth coder, or another that offers `start_history`.
    """

    unit: str | None = None
    """What the command line cut its items into, such as "word". The file keeps it."""

    def __init__(
        self, items: Iterable[object] = (), *, coder: CoderChoice = None, progress: bool = False
    ) -> None:
        self._start(coder, None)
        given = Candidates(items, self, "item", "History takes a list of items, [a, b]", added=None)
        with showing("learning", visible=progress), task(sum(given.sizes)) as advance:
            for i, size in enumerate(given.sizes):
                given.add_to(self, i)
                advance(size)

    def _start(self, coder: CoderChoice, state: dict[str, Codes] | None) -> None:
        self._coder = sequence_coder(coder)
        if not capabilities(self._coder).start_history:
            raise TypeError(f"{type(self._coder).__name__} cannot keep a history; use cs.GrowthCoder()")
        self._model: HistoryModel = self._coder.start_history(state)  # type: ignore[attr-defined]
        self._codes: dict[Hashable, int] = {}
        self._kind: str | None = None
        self._lock = threading.RLock()
        self._callers: list[int] = []  # the process of each call that holds the lock or waits for it

    @contextmanager
    def _held(self) -> Iterator[None]:
        """A fork during a call copies the lock as held for ever, and the model as half changed."""
        with refusing_forks(self._callers, "using the history"), self._lock:
            yield

    @property
    def _keeps_ids(self) -> bool:
        """Whether its model gets the caller's own ids. One that has numbered its symbols goes on so."""
        return capabilities(self._coder).original_symbols and not self._codes

    def __len__(self) -> int:
        return len(self._model)

    def __repr__(self) -> str:
        return f"History of {plural(len(self), 'item')}, {plural(self.size, 'symbol')}"

    @property
    def size(self) -> int:
        """The symbols of all its items."""
        return self._model.size

    @property
    def symbols(self) -> frozenset[Hashable]:
        """The different symbols of its items. It is empty if the coder takes the caller's own ids."""
        with self._held():
            return frozenset(self._codes)

    @property
    def coder(self) -> Coder[Any]:
        """The coder whose model it keeps."""
        return self._coder

    def gains(
        self, candidates: Iterable[object], *, workers: int | None = None, progress: bool = False
    ) -> Floats:
        """The bits that each candidate would add, were it the next item. The history stays as it is."""
        offered = Candidates(candidates, self, "candidate", "gains takes a list of candidates, [a, b]")
        with showing("choosing", visible=progress), allowing_workers(worker_count(workers)):
            return offered.gains(self, range(len(offered)))

    def copy_shares(self, candidates: Iterable[object], *, workers: int | None = None) -> Floats:
        """The share of each candidate, from 0 to 1, that is a copy or near-copy of an item or of itself."""
        offered = Candidates(candidates, self, "candidate", "copy_shares takes a list of candidates, [a, b]")
        with allowing_workers(worker_count(workers)):
            return offered.copy_shares(self, range(len(offered)))

    def add(self, item: object) -> Gain:
        """Take in one item, and give its bits. If it is refused or interrupted, nothing has changed."""
        return Candidates([item], self, "item", "").add_to(self, 0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the history, items included, to one file. An earlier file stays until the new is whole."""
        write_output(path, self._to_bytes())

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, coder: CoderChoice = None) -> Self:
        """The history that `save` wrote, which goes on as if never stopped. Name a coder of your own."""
        history = cls(coder=coder)
        what = f"the history {os.fspath(path)}"
        try:
            with Path(path).open("rb") as packed, gzip.GzipFile(fileobj=packed) as file:
                if not packed.peek().startswith(b"\x1f\x8b") or file.read(len(_START)) != _START:
                    raise ValueError(f"cannot read {what}: it is another kind of file")
                with load_versioned(b'{"' + file.readline(), what, FORMAT_VERSION) as saved:
                    history._read(saved, file, coder)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"cannot read {what}: it is damaged or cut short ({error})") from None
        return history

    def __getstate__(self) -> tuple[Any, ...]:
        with self._held():
            return self._coder, self._model.state(), dict(self._codes), self._kind, self.unit

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._start(*state[:2])
        self._codes, self._kind = state[2:4]
        self.unit = state[4] if len(state) > 4 else None  # an older pickle has no unit

    def _to_bytes(self) -> bytes:
        """Gzip, which brings a checksum: a title, a line of JSON, and the arrays as little-endian int32."""
        coder, arrays, codes, kind, unit = self.__getstate__()
        header = {
            "format_version": FORMAT_VERSION,
            "coder": _name_of(coder),
            "settings": coder_to_json(coder),
            "kind": kind,
            "unit": unit,
            "symbols": list(map(_json_symbol, codes)),
            "arrays": {name: len(array) for name, array in arrays.items()},
        }
        data = [array.astype("<i4").tobytes() for array in arrays.values()]
        return gzip.compress(b"".join([_MAGIC, json.dumps(header).encode(), b"\n", *data]), 1, mtime=0)

    def _read(self, saved: dict[str, Any], file: gzip.GzipFile, coder: CoderChoice) -> None:
        """Unpack no more than the header states, since a small file may unpack to gigabytes."""
        if saved["coder"] != _name_of(self._coder):
            raise ValueError(f"it was made with the coder {saved['coder']}; give that one")
        sizes = typed("arrays", saved["arrays"], dict)
        edges = [0, *accumulate(whole_number(name, size, least=0) for name, size in sizes.items())]
        if edges[-1] > _MOST_STORED:
            raise ValueError("its arrays are larger than those of any history")
        if len(data := file.read(4 * edges[-1] + 1)) != 4 * edges[-1]:
            raise ValueError("it is damaged: its arrays are not of the sizes that it states")
        values = np.frombuffer(data, "<i4").astype(np.int32)
        symbols = list(map(_symbol, typed("symbols", saved["symbols"], list)))
        codes = {symbol: code for code, symbol in enumerate(symbols)}
        if len(codes) < len(symbols) or saved["kind"] not in (None, *_KINDS):
            raise ValueError("its symbols repeat, or are of no known kind")
        self._start(
            coder_from_json(saved["settings"], coder) if "settings" in saved else coder,
            {name: values[a:b] for name, (a, b) in zip(sizes, pairwise(edges), strict=True)},
        )
        self._codes, self._kind = codes, saved["kind"]
        self.unit = typed("unit", saved.get("unit") or "", str) or None
        if not self._keeps_ids and self._model.alphabet != len(symbols):
            raise ValueError("its symbols are not those of its items")


class Candidates:
    """Sequences that are checked and numbered once, to be offered to a history any number of times.

    The history must have room for each, and for `added` of them together; None stands for all.
    """

    def __init__(
        self, objects: Iterable[object], history: History, noun: str, usage: str, added: int | None = 1
    ) -> None:
        given = listed(objects, usage)
        self._numbers: dict[Hashable, int] = {}
        self._kind: str | None = None

        def each(action: Callable[[Any], Any], values: list[Any]) -> Iterator[Any]:
            for i, value in enumerate(values):
                try:
                    yield action(value)
                except (TypeError, ValueError) as error:
                    name = f"the {noun}" if len(values) == 1 else f"{noun} {i}"
                    raise type(error)(f"{name}: {error}") from None

        self._objects: list[Object] = list(each(_sequence, given))
        self.sizes = list(map(len, self._objects))
        _check_room(history, max([*self.sizes, sum(sorted(self.sizes)[:added])]))  # before they take memory
        self.codes: list[Codes] = list(each(lambda x: self._encoded(x, history), self._objects))

    def __len__(self) -> int:
        return len(self.codes)

    def _encoded(self, x: Object, history: History) -> Codes:
        own = encode(x)
        symbols = Alphabet.of(x, own).tokens()
        self._kind = _common_kind(self._kind, _kind_of(x, symbols))
        return encode(x, history.coder) if history._keeps_ids else _numbered(symbols, self._numbers)[own]

    def gains(self, history: History, which: Sequence[int]) -> Floats:
        with self._coded(history, which) as codes:
            return history._model.gains(codes)

    def copy_shares(self, history: History, which: Sequence[int]) -> Floats:
        with self._coded(history, which) as codes:
            return history._model.copy_shares(codes)

    def add_to(self, history: History, i: int) -> Gain:
        x: Any = self._objects[i]
        own = encode(x)
        symbols = Alphabet.of(x, own).tokens()
        with history._held():
            known, items, kind = len(history._codes), len(history), history._kind
            _common_kind(kind, self._kind)
            _check_room(history, len(x))
            try:
                history._kind = kind or _kind_of(x, symbols)
                codes = self.codes[i] if history._keeps_ids else _numbered(symbols, history._codes)[own]
                found = history._model.add(codes)
            finally:
                if len(history) == items:
                    history._kind = kind
                    while len(history._codes) > known:
                        history._codes.popitem()
        gain = Gain(sum(bits for _, _, bits in found))
        costliest_first = sorted(found, key=lambda rule: -rule[2])
        gain.rules = tuple(NewRule(x[at : at + size], at, bits) for at, size, bits in costliest_first)
        return gain

    @contextmanager
    def _coded(self, history: History, which: Sequence[int]) -> Iterator[list[Codes]]:
        """These candidates in the history's codes, while it is held. New symbols get codes beyond its own."""
        with history._held():
            _common_kind(history._kind, self._kind)
            _check_room(history, max((self.sizes[i] for i in which), default=0))
            table = np.array([history._codes.get(symbol, -1) for symbol in self._numbers], np.int32)
            table[table < 0] = len(history._codes) + np.arange(np.count_nonzero(table < 0))
            yield [self.codes[i] if history._keeps_ids else table[self.codes[i]] for i in which]


def _numbered(symbols: list[Hashable], numbers: dict[Hashable, int]) -> Codes:
    """The number of each symbol. A new one is entered with the next."""
    return np.array([numbers.setdefault(symbol, len(numbers)) for symbol in symbols], np.int32)


def _check_room(history: History, symbols: int) -> None:
    """Refuse that many more symbols, if the history cannot hold them."""
    if history.size + symbols > (most := history._model.max_size):
        raise ValueError(
            f"a history holds up to {most:,} symbols; this one has {history.size:,}, and {symbols:,} more "
            "do not fit; give fewer or shorter items, or start a new history"
        )


def _sequence(given: object) -> Object:
    x = as_object(given)
    if len(shape_of(x)) != 1 or not len(x):
        raise ValueError("it is empty" if not len(x) else "a history takes sequences, not images")
    return x


def _kind_of(x: Object, symbols: list[Hashable]) -> str | None:
    """What its symbols are, or None for a list whose tokens may go with several kinds."""
    characters, words, numbers = _KINDS
    if not isinstance(x, list):
        return characters if isinstance(x, str) else numbers
    if all(isinstance(symbol, int | np.integer) for symbol in symbols):
        return numbers
    texts = [symbol for symbol in symbols if isinstance(symbol, str)]
    return words if len(texts) == len(symbols) and any(len(text) > 1 for text in texts) else None


def _common_kind(earlier: str | None, later: str | None) -> str | None:
    if earlier and later and earlier != later:
        raise ValueError(f"{later} cannot follow {earlier}, as they would share no symbol; give one kind")
    return earlier or later


def _name_of(coder: Coder[Any]) -> str:
    saved = coder_to_json(coder)
    return str(saved.get("class", saved.get("name")))


def _json_symbol(symbol: object) -> Any:
    """Unlike a grammar's, a history's tokens must come back equal, or later items would not find them."""
    if isinstance(symbol, np.generic):
        symbol = symbol.item()
    if isinstance(symbol, tuple):
        return list(map(_json_symbol, symbol))
    if isinstance(symbol, bytes):
        return {"bytes": symbol.hex()}
    if not isinstance(symbol, str | int | None):
        raise TypeError(f"cannot save the token {symbol!r}; use str, bytes, int, None, or tuples of those")
    return symbol


def _symbol(saved: Any) -> Hashable:
    if isinstance(saved, dict):
        return bytes.fromhex(saved["bytes"])
    if isinstance(saved, float):
        raise ValueError(f"{saved!r} is no symbol")
    return tuple(map(_symbol, saved)) if isinstance(saved, list) else saved
