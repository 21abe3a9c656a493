"""Read text so that the same content gives the same string, however it was saved."""

import codecs
import re
import unicodedata
from typing import NamedTuple

from .signatures import READABLE

_MOST_BYTES = 64 * 2**20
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


def decode_text(data: bytes) -> Text:
    """The text in a file's bytes."""
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB; give an excerpt")
    encoding = _encoding_of(data)
    if _is_binary(data.decode(encoding, errors="replace")):
        raise ValueError(f"this is binary data; unpack it, or export it as plain text or as {READABLE}")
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
