"""Read text so that the same content gives the same string, however it was saved.

Errors are ValueErrors that give the cause and the remedy; the caller knows which input it asked for.
"""

import codecs
import re
import sys
import unicodedata
from pathlib import Path
from typing import NamedTuple

STDIN = "-"

_MOST_BYTES = 64 * 2**20  # so that an endless stream is refused before it fills the memory
_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Control characters that no layout or terminal colouring explains. Old texts hold a stray NUL or
# Ctrl-Z, while in compressed data one byte in ten is among these.
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x1a\x1c-\x1f]")
_MOST_CONTROL = 0.03


class Text(NamedTuple):
    """Normalised characters, and the encoding they were read in (None if they never were bytes)."""

    characters: str
    encoding: str | None


def read_text(source: str) -> Text:
    """The text in the file named `source`, or on standard input if that is ``-``."""
    data = _read_bytes(source)
    encoding = _encoding_of(data)
    if _is_binary(data.decode(encoding, errors="replace")):
        raise ValueError("this is binary data, not text; unpack it or export it as plain text")
    try:
        characters = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise ValueError(
            f"byte {error.start:,} is not valid {encoding}; save the text again as UTF-8"
        ) from None
    return Text(_normalized(characters), encoding)


def literal_text(characters: str) -> Text:
    """Text that was typed or pasted, made equal to the same text read from a file."""
    return Text(_normalized(characters), None)


def _normalized(characters: str) -> str:
    """Composed characters (NFC) and LF line ends, without a byte-order mark or final newlines."""
    characters = characters.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not characters:
        raise ValueError("it is empty; give some text")
    return unicodedata.normalize("NFC", characters)


def _read_bytes(source: str) -> bytes:
    try:
        if source == STDIN:
            data = sys.stdin.buffer.read(_MOST_BYTES + 1) if sys.stdin else b""
        elif Path(source).is_dir():
            raise ValueError("this is a folder; name the files in it")
        else:
            with Path(source).open("rb") as file:
                data = file.read(_MOST_BYTES + 1)
    except FileNotFoundError:
        raise ValueError("no such file; check the path") from None
    except OSError as error:
        raise ValueError(f"cannot read it ({error.strerror}); check the path and its permissions") from None
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB; give an excerpt")
    return data


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding

    # Unmarked UTF-16 in a Latin script has a zero in most high bytes and in hardly any low one.
    units, even, odd = len(data) // 2, data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) > units / 2 and min(even, odd) < units / 16:
        return "utf-16-le" if odd > even else "utf-16-be"

    # Other encodings seldom form UTF-8's multi-byte characters by chance. Where those outnumber the
    # invalid bytes, this is damaged UTF-8, and reading it as anything else would garble it silently.
    valid = data.decode("utf-8", errors="ignore")
    invalid = len(data) - len(valid.encode())
    multibyte = len(valid) - len(valid.encode("ascii", errors="ignore"))
    return "utf-8" if invalid <= multibyte else "windows-1252"


def _is_binary(characters: str) -> bool:
    controls = len(characters) - len(_CONTROL.sub("", characters))
    return controls > _MOST_CONTROL * len(characters)
