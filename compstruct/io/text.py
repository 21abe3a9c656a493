"""Turn a file's bytes into text. charset-normalizer is slow to import, and plain UTF-8 does not need it."""

import codecs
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


class Text(NamedTuple):
    """Normalised characters, and the encoding they were read in (None if they never were bytes)."""

    characters: str
    encoding: str | None


def decode_text(data: bytes, encoding: str | None = None) -> Text:
    """The text in a file's bytes. A byte-order mark overrules `encoding`; without either, it is detected."""
    if len(data) > _MOST_BYTES:
        raise ValueError(f"it is larger than {_MOST_BYTES // 2**20} MiB; give an excerpt")
    known = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    encoding = known or _detected_encoding(data)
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
    return Text(normalized(characters), encoding)


def normalized(characters: str) -> str:
    """Composed characters (NFC) and LF line ends, without a byte-order mark or final newlines."""
    characters = characters.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not characters:
        raise ValueError("it is empty; give some text")
    return unicodedata.normalize("NFC", characters)


def _detected_encoding(data: bytes) -> str:
    # The library takes coloured logs for unmarked UTF-16, so that is on offer only where zero bytes abound.
    wide = 4 * data.count(0) > len(data)
    if not wide:
        valid = data.decode(errors="ignore")
        if len(data) - len(valid.encode()) <= _non_ascii(valid) // 2:
            return "utf-8"  # perhaps damaged, which must be an error: any other reading would garble it

    from charset_normalizer import from_bytes

    choices = ["utf-16-le", "utf-16-be"] if wide else ["utf-8", "windows-1252"]
    match = from_bytes(data, cp_isolation=choices, threshold=10, preemptive_behaviour=False).best()
    return "utf-8" if match is None else match.encoding.replace("_", "-").replace("cp", "windows-")


def _non_ascii(characters: str) -> int:
    return len(characters) - len(characters.encode("ascii", errors="ignore"))


def _refuse_binary(characters: str) -> None:
    latin = characters.encode("ascii", errors="ignore")
    if len(latin) - len(latin.translate(None, _CONTROL)) > _MOST_CONTROL * len(characters):
        raise ValueError(
            "this is binary data; unpack or export it, measure it with --unit byte, "
            "or if it is text, name its encoding with --encoding"
        )
