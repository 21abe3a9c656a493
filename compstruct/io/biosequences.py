"""Sequences of residues: FASTA, FASTQ, GenBank and EMBL."""

import re
from collections.abc import Iterator
from itertools import chain

from .._util.units import plural
from .options import Missing
from .records import Named, Parsed
from .tokens import lines

_IS_PROTEIN = dict.fromkeys([".faa", ".pep", ".mpfa"], True) | dict.fromkeys([".fna", ".ffn", ".frn"], False)
SUFFIXES = {
    **dict.fromkeys([".fa", ".fasta", ".fas", ".fsa", ".mfa", *_IS_PROTEIN], "fasta"),
    **dict.fromkeys([".fq", ".fastq"], "fastq"),
    **dict.fromkeys([".gb", ".gbk", ".gbff", ".genbank"], "genbank"),
    ".embl": "embl",
}

_SAMPLE = 2**14  # characters
_MOST_TITLES = 3  # lines
_LEAST_RESIDUES = 8  # fewer are as likely a word, and too few to measure
_HEADER = re.compile(r">(.*)")
_COMMENT = re.compile(r"\n[ \t]*[;#].*")
_STRAY = re.compile(r"[^A-Za-z*.\- \t\n\ufeff\x1a\xa0]")
# Prose has spaces, and so do nucleotides or capitals that are set in blocks of ten.
_RESIDUE_LINE = re.compile(r"[A-Za-z*.-]+|[ACGTUNacgtun ]+|(?:[A-Z]{10} )+[A-Z]*")
_BLANKS = " \t\ufeff\x1a\xa0"  # the last three are left by joining files, by DOS and by pasting
_FOLD = {code: chr(code).upper() for code in range(128)} | dict.fromkeys(map(ord, _BLANKS + "\n"))
_FASTQ = re.compile(r"(?:.*+\n){0,9}?\s*+@.*+\s++(?:[A-Za-z.-]++\s++)++\+.*+\s++[!-~]++[^\S\n]*(?:\n|$)")
# For each flat file format: the line that opens a record, with its name and any length and unit, and the
# line after which its residues stand.
_FLAT_FILES = {
    "genbank": (r"LOCUS(?=  | \S+ +\d+ ) +(\S+)(?: +(\d+) *(aa|bp)?)?", r"\nORIGIN\b.*"),
    "embl": (r"ID   ([^\s;]+)(?:[ ;].*?(\d+) (BP|AA)\.|.*;)", r"\nSQ   .*"),
}


def format_by_content(text: str) -> str | None:
    """Which of these formats `text` has, if any."""
    if _FASTQ.match(text):
        return "fastq"
    for format, (opening, _) in _FLAT_FILES.items():
        # GenBank's own releases start with ten lines about the release.
        if re.match(rf"(?:.*+\n){{0,12}}?[ \t]*{opening}", text[:1024].replace("\xa0", " ")):
            return format
    # A quotation starts with ">" too, but what follows it is not mostly residues.
    top = _content_lines(text)
    first = next((n for n, line in enumerate(top[: _MOST_TITLES + 1]) if line[0] == ">"), len(top))
    return "fasta" if _mostly_residues([line for line in top[first:] if line[0] != ">"]) else None


def read_records(text: str, format: str, suffix: str, missing: Missing | None) -> Iterator[Named]:
    """Each record's id, with its residues in capitals or with what is wrong with it."""
    if format in _FLAT_FILES:
        records = _flat_file_records(text, format)
    else:
        plain = _fasta_records(text) if format == "fasta" else _fastq_records(text)
        records = ((*record, _IS_PROTEIN.get(suffix)) for record in plain)
    for name, found, is_protein in records:
        yield name, _with_placeholders(found, is_protein, missing) if isinstance(found, str) else found


def _with_placeholders(residues: str, is_protein: bool | None, missing: Missing | None) -> Parsed:
    """N is an unknown base, but in a protein it is asparagine. Unless the file says, the other letters do."""
    counts = {symbol: residues.count(symbol) for symbol in "NX-."}
    if counts["N"] and is_protein is None:
        bases, others = sum(map(residues.count, "ACGTU")), len(residues) - sum(counts.values())
        if any(letter in residues for letter in "EFILPQ"):  # no base has these codes
            is_protein = bases < 0.9 * others
        else:
            is_protein = bases + counts["N"] < 0.6 * (others + counts["N"])
    if is_protein:
        counts["N"] = 0
    found = "".join(symbol for symbol, count in counts.items() if count)
    if not found or missing == "keep":
        return Parsed(residues, "residue")
    note = f"{plural(sum(counts.values()), 'placeholder')} ({' '.join(found)})"
    if missing == "skip":
        kept = residues.translate(dict.fromkeys(map(ord, found)))
        return Parsed(kept, "residue", (f"{note} skipped",), text=residues)
    return Parsed(residues, "residue", (note,), found)


def _fasta_records(text: str) -> Iterator[tuple[str, str | ValueError]]:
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
        line, start = line + text.count("\n", start, header.end()), header.end()
        body = _COMMENT.sub("\n", text[start : following.start() if following else len(text)])
        yield _name(header[1], number), _residues(body, line)
        header = following


def _fastq_records(text: str) -> Iterator[tuple[str, str | ValueError]]:
    """Qualities may start with "@" or "+" too, so only their number shows where a record ends."""
    stripped = (line.strip(_BLANKS) for line in chain.from_iterable(lines(text)))
    rows = ((n, line) for n, line in enumerate(stripped, 1) if line)
    count = 0
    for first, header in rows:
        if header[0] != "@":
            if count or header[0] == "+":
                raise ValueError(f"line {first:,} should start a FASTQ record with '@'; correct the file")
            continue  # a title
        count += 1
        wrapped, qualities = [], -1
        for _, line in rows:
            if line[0] == "+":
                qualities = 0
                break
            wrapped.append(line)
        length = sum(map(len, wrapped))
        while qualities < length and (row := next(rows, None)):
            qualities += len(row[1])
        if qualities != length:
            raise ValueError(
                f"the FASTQ record at line {first:,} lacks one quality for each residue, so the file is "
                "damaged or cut short; get it again"
            )
        yield _name(header[1:], count), _residues("\n".join(wrapped), first + 1)
    if not count:
        raise ValueError("it has no FASTQ record, which starts with '@'; name its format with --format")


def _flat_file_records(text: str, format: str) -> Iterator[tuple[str, str | ValueError, bool | None]]:
    """Each record, and whether its first line calls it a protein."""
    opening, origin = _FLAT_FILES[format]
    text = text.replace("\xa0", " ")
    starts = list(re.finditer(rf"^[{_BLANKS}]*+(?=.{{0,200}}$){opening}", text, re.MULTILINE))
    word = opening[:5].strip()
    if not starts:
        raise ValueError(f"it has no {word} line; name its format with --format")
    if re.search(origin, text[: starts[0].start()]):
        yield "0", ValueError(f"there is a sequence before the first {word} line; give it one"), None
    line = 1 + text.count("\n", 0, starts[0].start())
    for start, stop in zip(starts, [*(each.start() for each in starts[1:]), len(text)], strict=True):
        entry = text[start.start() : stop]
        version = re.search(r"\nVERSION +(\S+)", entry)  # NCBI names the FASTA record by this
        found: str | ValueError = ValueError("it holds no sequence; download it with its sequence")
        if above := re.search(origin, entry):
            body, closed, rest = entry[above.end() :].partition("//")
            body = body.translate(dict.fromkeys(b"0123456789"))
            found = _residues(body, line + entry.count("\n", 0, above.end()))
            if isinstance(found, str) and str(size := len(found)) != start[2]:
                if not closed:
                    found = ValueError("it is cut short, with no closing '//'; get it again")
                elif start[2]:
                    problem = f"it has {plural(size, 'residue')}, but its {word} line says {start[2]}"
                    found = ValueError(f"{problem}; get it again, or correct that line")
        yield (version or start)[1], found, start[3].lower() == "aa" if start[3] else None
        if above and re.search(origin, rest):
            yield f"after {(version or start)[1]}", ValueError(f"it has no {word} line; give it one"), None
        line += entry.count("\n")


def _name(header: str, number: int) -> str:
    return (header.split(maxsplit=1) or [str(number)])[0]


def _content_lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text[:_SAMPLE].split("\n")) if line and line[0] not in ";#"]


def _mostly_residues(lines: list[str]) -> bool:
    residues = sum(len(line) for line in lines if _RESIDUE_LINE.fullmatch(line))
    return residues >= _LEAST_RESIDUES and residues > sum(map(len, lines)) / 2


def _starts_line(text: str, position: int) -> bool:
    return not text[text.rfind("\n", 0, position) + 1 : position].strip(" \t\ufeff")


def _residues(body: str, first_line: int) -> str | ValueError:
    if stray := _STRAY.search(body):
        line = first_line + body.count("\n", 0, stray.start())
        return ValueError(f"line {line:,} holds {stray[0]!r}, which is no residue; correct it")
    return body.translate(_FOLD) or ValueError("it has no residues; remove its header")
