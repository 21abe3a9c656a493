"""Turn a file's bytes into text."""

import codecs
import re
import unicodedata
from typing import NamedTuple

_MOST_BYTES = 256 * 2**20  # room for the longest human chromosome
_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's, so it comes first
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
# Control characters that no layout or terminal colouring explains. Old texts hold a stray NUL or
# Ctrl-Z, while in compressed data one byte in ten is among these.
_CONTROL = bytes([*range(0x00, 0x07), *range(0x0E, 0x1B), *range(0x1C, 0x20)])
_MOST_CONTROL = 0.03
_MOST_ACCENTED = 0.4  # other scripts fill far more of their bytes than this, and Western languages far fewer
_HIGH_BYTE = re.compile(rb"[\x80-\xff]")
# In Windows-1252 a word's last letter and the punctuation after it can form a UTF-8 character. These are
# the ones that would be out of place there: a small letter after capitals, or another script after Latin.
_CLOSING = rb"[\x85\x91-\x94\x96\x97\x99\x8b\x9b\xa0\xab\xae\xbb]"  # quotes, dashes, … ™ ®, no-break space
_BY_CHANCE = re.compile(
    rb"(?<=[A-Z]{2})[\xc7-\xcb\xcd\xd2-\xdc]%b(?![A-Za-z]{2})"  # CAFÉ”
    rb"|(?<=[A-Za-z])\xdf%b"  # Spaß…
    rb"|(?<=[a-z])(?!\xe1\xbb)[\xe0\xe1\xe8-\xed]%b{2}"  # café…”, but not Vietnamese
    % (_CLOSING, _CLOSING, _CLOSING)
)


class Text(NamedTuple):
    """Normalised characters, and the encoding they were read in (None if they never were bytes)."""

    characters: str
    encoding: str | None


def decode_text(data: bytes, encoding: str | None = None) -> Text:
    """The text in a file's bytes. A byte-order mark overrules `encoding`; without either, it is inferred."""
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB; give an excerpt")
    known = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    encoding = known or _likely_encoding(data)
    try:
        characters = data.decode(encoding)
    except UnicodeDecodeError as error:
        _refuse_binary(data.decode(encoding, errors="replace"))
        raise ValueError(
            f"byte {error.start:,} is not valid {encoding}; name its encoding with --encoding, "
            "or save the text again as UTF-8"
        ) from None
    _refuse_binary(characters)
    if not known and encoding == "windows-1252" and _non_ascii(characters) > _MOST_ACCENTED * len(data):
        raise ValueError(
            "it is neither Unicode nor Western European text; name its encoding, such as --encoding cp1251"
        )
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


def _likely_encoding(data: bytes) -> str:
    # Unmarked UTF-16 in a Latin script has a zero in most high bytes and in hardly any low one.
    if 0 in data:
        units, even, odd = len(data) // 2, data[0::2].count(0), data[1::2].count(0)
        if max(even, odd) > units / 2 and min(even, odd) < units / 16:
            return "utf-16-le" if odd > even else "utf-16-be"
    if data.isascii():
        return "utf-8"

    # Other encodings seldom form UTF-8's multi-byte characters by chance. Where those outnumber the
    # invalid bytes, this is damaged UTF-8, and reading it as anything else would garble it silently.
    valid = data.decode("utf-8", errors="ignore")
    invalid = len(data) - len(valid.encode())
    if not invalid:
        _refuse_chance(data)
        return "utf-8"
    if invalid > _non_ascii(valid):
        return "windows-1252"
    meant = _BY_CHANCE.sub(b" ", data).decode("utf-8", errors="ignore")
    return "utf-8" if invalid <= _non_ascii(meant) else "windows-1252"


def _refuse_chance(data: bytes) -> None:
    """Valid UTF-8 is in doubt if all of it that is not ASCII reads better as Windows-1252."""
    first, position = None, 0
    while high := _HIGH_BYTE.search(data, position):
        if not (chance := _BY_CHANCE.match(data, high.start())):
            return
        first, position = first or chance, chance.end()
    if first:
        raise ValueError(
            f"byte {first.start():,} starts {first[0].decode('cp1252')!r} in windows-1252, "
            f"but {first[0].decode()!r} in utf-8; name the one that is meant with --encoding"
        )


def _non_ascii(characters: str) -> int:
    return len(characters) - len(characters.encode("ascii", errors="ignore"))


def _refuse_binary(characters: str) -> None:
    latin = characters.encode("ascii", errors="ignore")
    if len(latin) - len(latin.translate(None, _CONTROL)) > _MOST_CONTROL * len(characters):
        raise ValueError(
            "this is binary data; unpack or export it, measure it with --unit byte, "
            "or if it is text, name its encoding with --encoding"
        )
