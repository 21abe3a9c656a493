"""Turn a file's bytes into text. chardet is slow to import, so it is imported only when a file is decoded."""

import unicodedata

MOST_BYTES = 256 * 2**20  # room for the longest human chromosome


def decode_text(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The normalised text in a file's bytes, and its encoding, which is given or detected by chardet."""
    if len(data) > MOST_BYTES:
        raise ValueError(f"it is larger than {MOST_BYTES // 2**20} MiB; give an excerpt")
    remedy = "name its encoding with --encoding, or if it is not text, measure it with --unit byte"
    if encoding is None:
        import chardet

        era = chardet.EncodingEra.MODERN_WEB  # or a short French text may pass for DOS Hebrew or EBCDIC
        found = chardet.detect(data, max_bytes=len(data) or 1, encoding_era=era)["encoding"]
        if found is None and 0 in data:  # it gives None for a log with colour codes too
            raise ValueError(f"this is binary data; {remedy}")
        encoding = "utf-8" if found in (None, "ascii") else str(found).lower()
    try:
        return normalized(data.decode(encoding)), encoding
    except UnicodeDecodeError as error:
        raise ValueError(f"byte {error.start:,} is not valid {encoding}; {remedy}") from None


def normalized(characters: str) -> str:
    """The text with LF line ends, and without a byte-order mark or final newlines."""
    characters = characters.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if not characters:
        raise ValueError("it is empty; give some text")
    return characters


def composed(characters: str) -> str:
    """Accents joined to their letters (NFC). JSON is parsed first, or a tilde would join the n of \\n."""
    return unicodedata.normalize("NFC", characters)
