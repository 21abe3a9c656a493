"""Cases for the readers of people's files. Each takes a random generator and an empty folder."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import textwrap
import unicodedata
import warnings
from functools import cache, partial

import numpy as np
from PIL import Image, ImageCms

import compstruct as cs
from compstruct.core.program import codes_with_arities
from compstruct.core.syntax.sexprs import write
from tests.fuzz.contract import command
from tests.fuzz.mutations import mutated_bytes
from tests.io.files import GREY, RGB, saved
from tests.io.test_biosequences import EMBL, FASTQ, GENBANK

PROSE = "Le café d'à côté, “Spaß” für 5 €.\nthe cat sat on the mat; the cat sat on the hat\n" * 2
CODE = 'def f(x):\n    """Twice."""\n    return [x, "a\\n", 0x1F]  # done\nint g() { /* c */ return 1; }\n'
SEXPRS = '(define (f x) ; twice\n  (do (g x "a (\\"b") () (h)))\n(+ 1 2 3 4 5 6 7 #\\() nil\n'
FASTA = ">one first\nACGTACGTAC\nacgtnn-*\n;note\n>two\nMKVLAAGIVG LLLAQ\n"
ROWS = [("2024-01-02", "open", "1.5", "7"), ("2024-01-03", "pay, late", "-2", "1"), ("", "close", "3e2", "7")]
TABLE = "day,event,amount,n\n" + "".join('{},"{}",{},{}\n'.format(*row) for row in ROWS * 4)
TABLES = [TABLE, "Shop log\n\n" + TABLE.replace(",", ";").replace(".", ","), TABLE.replace(",", "\t")]
TABLES += ["n\n" + "1\n20\n3\n" * 4, "sep=|\nevent|n\n" + "a|$1,200\nb|(3)\n" * 5 + "Total|9\n"]
NUMBERS = ["# counts\n" + "1 2 30\n" * 4, "Height\n" + "1,5\n2,25\n-3\n" * 4, f"{2**64} 1 {2**53} 7.0\n" * 3]
NUMBERS += ["1,2,30," * 4, "tensor([" + "1, 2,\n30, " * 4 + "5])", "# t n\n" + "0.5  2\n" * 9]
VALUES = {"bins": [2, 5], "missing": ["skip", "keep"]}
WRITTEN = VALUES | {"decimal": ["point", "comma"], "skip": [0, 1, 2, 50]}
COLUMNS = {"header": [True, False], "delimiter": [",", ";", "tab", "space"]}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
UNMARKED = {"utf-16-le", "utf-16-be", "cp1252"}  # chardet may mistake a short or mutated text in these
STRETCH = [300, 20_000]


def _some(rng, choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.25}


def _named(encoding):
    return {"encoding": encoding} if encoding in UNMARKED else {}


def _read(rng, path, data, **options):
    """The sequences, as lists, if there are no errors. Now and then the command must agree."""
    path.write_bytes(data)
    errors = []
    records = cs.read(path, on_error=errors.append, **options)
    for error in errors:
        assert "; " in str(error) or ", or " in str(error), f"no remedy: {error}"
    if rng.random() < 0.02 and len(data) < 2_000:
        if isinstance(options.get("column"), int):  # on the command line, digits may also be a name
            options["column"] = f"#{options['column']}"
        flags = [f"--{name}={value}" for name, value in options.items() if name != "header"]
        flags += {True: ["--header"], False: ["--no-header"], None: []}[options.get("header")]
        out = command("measure", path, "--json", "--workers=1", *flags)
        sizes = [len(record.sequence) for record in records]
        assert (out is None) == bool(errors or min(sizes) < 8), "the command disagrees"
        assert out is None or [json.loads(line)["size"] for line in out.splitlines()] == sizes
    return None if errors else [list(record.sequence) for record in records]


def text(rng, folder):
    options = _some(rng, {"unit": ["char", "word", "line"], "encoding": ["utf-16", "shift_jis", "utf-7"]})
    data = mutated_bytes(rng, PROSE.encode(rng.choice(ENCODINGS)), STRETCH)
    _read(rng, folder / "a.txt", data, **options)


def saved_text(rng, folder):
    """However a text is saved, it is read as it was written, or refused."""
    written = mutated_bytes(rng, PROSE.encode()).decode(errors="ignore").replace("\r", "").lstrip("\ufeff")
    encoding = rng.choice(ENCODINGS)
    written = written.encode(encoding, "ignore").decode(encoding)
    data = written.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding)
    options = {"encoding": encoding} if "\0" in written else _named(encoding)  # zeros suggest UTF-16
    found = _read(rng, folder / "a.txt", data, format="text", **options)
    expected = list(unicodedata.normalize("NFC", written.rstrip("\n")))
    assert found in (None, [expected]) or len(written) < 8, "misread"


def _xz(content):
    return lzma.compress(content, preset=0)


def packed(rng, folder):
    content = rng.choice([PROSE.encode(), rng.randbytes(50)])
    pack = rng.choice([partial(gzip.compress, compresslevel=rng.choice([0, 9]), mtime=0), bz2.compress, _xz])
    data = pack(content)
    assert _read(rng, folder / "a.gz", data, unit="byte") == [list(content)]
    data = mutated_bytes(rng, data, STRETCH)
    assert _read(rng, folder / "a.gz", data, unit="byte") in (None, [list(content)], [list(data)]), "misread"


def code(rng, folder):
    name = "a." + rng.choice(["py", "c", "js", "rs", "html", "sh", "json", "md", "unknown"])
    _read(rng, folder / name, mutated_bytes(rng, CODE.encode(), [300]), unit="token")


def biosequences(rng, folder):
    suffix, content = rng.choice([("fa", FASTA), ("fq", FASTQ), ("gb", GENBANK), ("embl", EMBL)])
    for residues in _read(rng, folder / f"a.{suffix}", mutated_bytes(rng, content.encode(), STRETCH)) or ():
        assert set(residues) <= set("ABCDEFGHIJKLMNOPQRSTUVWXYZ*-."), "misread"


def saved_reads(rng, folder):
    """Whatever the qualities are, FASTQ gives the residues that were written."""
    reads = ["".join(rng.choices("ACGT", k=rng.randint(8, 40))) for _ in range(rng.randint(1, 5))]
    width = rng.choice([7, 99])
    lines = []
    for read in reads:
        qualities = "".join(rng.choices("@+>#;IA", k=len(read)))
        lines += ["@read", *textwrap.wrap(read, width), "+", *textwrap.wrap(qualities, width)]
    found = _read(rng, folder / "a", "\n".join(lines).encode(rng.choice(ENCODINGS)))
    assert found == list(map(list, reads)), "misread"


def json_records(rng, folder):
    rows = [{"n": n, "text": PROSE[n : n + 20], "ids": [n, 2, 3.0, 4] * 2} for n in range(8)]
    content = rng.choice(["\n".join(map(json.dumps, rows)), json.dumps(rows, indent=1), json.dumps(rows[0])])
    options = _some(rng, VALUES) | {"column": rng.choice(["n", "text", "ids", 3])}
    name = rng.choice(["a.json", "a.jsonl", "a.txt"])
    _read(rng, folder / name, mutated_bytes(rng, content.encode(), STRETCH), **options)


def saved_numbers(rng, folder):
    """One row of numbers is read as it was written, and rows of equal width are never read as one."""
    width, separator = rng.randint(2, 6), rng.choice([" ", "\t", ",", ", ", ";", "|"])
    rows = [[rng.randint(-9, 1200) for _ in range(width)] for _ in range(rng.randint(8, 12))]
    lines, path = [separator.join(map(str, row)) for row in rows], folder / "a.txt"
    listed = rng.choice(["{}", "[{}]", "array([{}])", "Counts\n{}"]).format(separator.join(lines))
    assert _read(rng, path, listed.encode()) == [[n for row in rows for n in row]], "misread"
    assert _read(rng, path, "\n".join(lines).encode()) is None, "misread"
    assert _read(rng, path, "\n".join(lines).encode(), column=2) == [[row[1] for row in rows]], "misread"


def table(rng, folder):
    column = rng.choice([None, "event", "amount", "N", 1, 3, "#2"])
    options = _some(rng, WRITTEN | COLUMNS) | ({"column": column} if column else {})
    _read(rng, folder / "a.csv", mutated_bytes(rng, rng.choice(TABLES).encode(), STRETCH), **options)


def saved_table(rng, folder):
    """A column that the csv module wrote has its cells equal in the same places, or is refused."""
    words = ["open", "pay, late", 'a "b"', "x;y", "two\nlines", "a|b", "5'", "Total", "né", "a\tb", "#1"]
    pools = [rng.sample(rng.choice([words, range(-5, 2_000)]), 3) for _ in range(rng.randint(1, 4))]
    rows = [[rng.choice(pool) for pool in pools] for _ in range(rng.randint(8, 30))]
    names, index = ["id", "event", "amount", "note"][: len(pools)], rng.randrange(len(pools))
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(file, delimiter=rng.choice(",;\t|") if names[1:] else ",", quoting=quoting)
    writer.writerows([["Shop log"]] * rng.randrange(2) + [names, *rows])
    encoding = rng.choice(ENCODINGS)
    data = file.getvalue().encode(encoding)
    found = _read(rng, folder / "a.csv", data, column=names[index], **_named(encoding))
    expected = [row[index] for row in rows]
    assert found in (None, [expected]), "misread"


def numbers(rng, folder):
    options = _some(rng, WRITTEN | rng.choice([{"format": ["numbers"]}, {"column": [1, "n"]}]))
    _read(rng, folder / "a.txt", mutated_bytes(rng, rng.choice(NUMBERS).encode(), STRETCH), **options)


def npy(rng, folder):
    """Only what NumPy loads is read, and as NumPy reads it."""
    values = np.arange(24) % 5
    array = values.astype(rng.choice(["<i8", ">u2", "?", "<f2", ">f8", "<U2", "S3", "<c8", "<M8[D]"]))
    kind, column = array.dtype.kind, rng.choice([None, None, 2, "n", "é", "数"])
    if column == 2:
        array = array.reshape(12, 2, order=rng.choice("CF"))
    elif column:
        array = np.rec.fromarrays([values, array], names=["first", column])
    file, options = io.BytesIO(), _some(rng, VALUES) | ({"column": column} if column else {})
    np.lib.format.write_array(file, array, (3, 0) if column == "数" else rng.choice([(1, 0), (2, 0), (3, 0)]))
    sound = rng.random() < 0.1
    data = file.getvalue() if sound else mutated_bytes(rng, file.getvalue())
    found = _read(rng, folder / "a.npy", data, **options)
    assert found or not sound or kind != "i", "refused"
    if found and options.keys() <= {"column"}:
        with warnings.catch_warnings(action="ignore"):
            loaded = np.load(io.BytesIO(data))
        if column and not loaded.dtype.names:
            loaded = loaded[:, 1]
        elif column:
            loaded = loaded[loaded.dtype.names[-1]]
        assert found == [loaded.ravel().tolist()], "misread"


def sexprs(rng, folder):
    """A text is read as whole trees, which are written and read back as they were; or its line is named."""
    written = mutated_bytes(rng, SEXPRS.encode(), STRETCH).decode(errors="ignore")
    refusal = None
    try:
        program = cs.Program.from_sexprs(written)
    except ValueError as error:
        refusal = str(error)
    if refusal:
        assert re.match(r"(line \d+: |the program has more).*; ", refusal), f"no line or remedy: {refusal}"
        return
    assert len(codes_with_arities(program)) == len(program)
    start = 0
    while start < len(program) and not written.endswith("\\"):  # which would escape whatever is written next
        tree = program[start : (start := program.subtree_ends[start])]
        assert cs.Program.from_sexprs(write(tree)) == tree, "misread"


@cache
def _pictures():
    exif, colour = Image.Exif(), Image.fromarray(RGB)
    exif[0x0112] = 6
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    profile[24:36] = bytes(12)  # its date
    tagged = {"exif": exif.tobytes(), "icc_profile": bytes(profile)}
    frames = {"save_all": True, "append_images": [Image.fromarray(RGB[::-1])]}
    return [
        *(saved(colour, kind, **more) for kind in ("PNG", "TIFF", "WEBP") for more in (tagged, frames)),
        *(saved(GREY.astype(np.uint16) * 257, kind) for kind in ("PNG", "TIFF")),
        *(saved(colour.convert("P"), kind, transparency=0) for kind in ("PNG", "GIF")),
        *(saved(colour.convert(mode), "JPEG", **tagged) for mode in ("RGB", "CMYK")),
        *(saved(colour.convert(mode), "TIFF") for mode in ("1", "LA", "P", "CMYK", "LAB", "YCbCr")),
        saved(GREY, "PNG", transparency=7, compress_level=0),
        saved(RGB.repeat(3, 0).repeat(3, 1), "PNG"),
        saved(GREY / np.float32(255), "TIFF"),
        saved(colour, "TIFF", compression="tiff_lzw"),
        saved(colour, "GIF", **frames),
    ]


def image(rng, folder):
    """Only PNG has checksums, so only there must damage to the pixels be seen."""

    def quantized(data):
        (folder / "a").write_bytes(data)
        return cs.quantize(folder / "a", size=16)

    data = rng.choice(_pictures())
    damaged, refusal = mutated_bytes(rng, data), None
    try:
        found = quantized(damaged)
    except ValueError as error:
        refusal = str(error)
    if refusal:
        assert "; " in refusal, f"no remedy: {refusal}"
    else:
        assert found.shape[2] == 3
        assert 0 <= found.min() <= found.max() <= 3
        assert not data.startswith(b"\x89PNG") or np.array_equal(found, quantized(data)), "misread"


CASES = [text, saved_text, packed, code, sexprs, biosequences, saved_reads, json_records]
CASES += [table, saved_table, numbers, saved_numbers, npy, image]
