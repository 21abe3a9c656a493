"""FASTA: records of a header line, which starts with ">", and lines of residues."""

import re
from collections.abc import Iterator

from .records import Parsed

SUFFIXES = frozenset({".fa", ".fasta", ".fas", ".fna", ".faa", ".ffn", ".frn", ".fsa", ".mfa"})

_SAMPLE = 2**14  # characters
_LEAST_RESIDUES = 8  # fewer are as likely a word, and too few to measure
_HEADER = re.compile(r">(.*)")
_COMMENT = re.compile(r"\n[ \t]*[;#].*")
_STRAY = re.compile(r"[^A-Za-z*.\- \t\n\ufeff\x1a\xa0]")
# Prose has spaces, and so do nucleotides or capitals that are set in blocks of ten.
_RESIDUE_LINE = re.compile(r"[A-Za-z*.-]+|[ACGTUNacgtun ]+|(?:[A-Z]{10} )+[A-Z]*")
_FOLD = {code: None if chr(code).isspace() else chr(code).upper() for code in range(128)} | dict.fromkeys(
    map(ord, "\ufeff\x1a\xa0")  # left by joining files, by DOS and by pasting
)


def looks_like_fasta(text: str) -> bool:
    """A quotation starts with ">" too, but what follows it is not mostly residues."""
    lines = _content_lines(text)
    body = [line for line in lines if not line.startswith(">")]
    return bool(lines) and lines[0].startswith(">") and _mostly_residues(body)


def read_records(text: str) -> Iterator[tuple[str, Parsed | ValueError]]:
    """Each record's id, with its residues in capitals or with what is wrong with it."""
    headers = (header for header in _HEADER.finditer(text) if _starts_line(text, header.start()))
    header = next(headers, None)
    if header is None:
        raise ValueError(
            "it has no FASTA header, a line that starts with '>'; add one, or give --format text"
        )
    if _mostly_residues(_content_lines(text[: header.start()])):  # anything else there is a title
        yield "0", ValueError("there are residues before the first header; give them a header")
    number, line, start = 0, 1, 0
    while header is not None:
        following, number = next(headers, None), number + 1
        name = (header[1].split(maxsplit=1) or [str(number)])[0]
        line, start = line + text.count("\n", start, header.end()), header.end()
        yield name, _residues(text[start : following.start() if following else len(text)], line)
        header = following


def _content_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text[:_SAMPLE].split("\n")) if line and line[0] not in ";#"]


def _mostly_residues(lines: list[str]) -> bool:
    residues = sum(len(line) for line in lines if _RESIDUE_LINE.fullmatch(line))
    return residues >= _LEAST_RESIDUES and residues > sum(map(len, lines)) / 2


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip(" \t\ufeff")


def _residues(body: str, header_line: int) -> Parsed | ValueError:
    body = _COMMENT.sub("\n", body)  # keeps the count of lines
    if stray := _STRAY.search(body):
        line = header_line + body.count("\n", 0, stray.start())
        return ValueError(
            f"line {line:,} holds {stray[0]!r}, which is no residue; correct it, or give --format text"
        )
    residues = body.translate(_FOLD)
    return Parsed(residues, "residue") if residues else ValueError("it has no residues; remove its header")
