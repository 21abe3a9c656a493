"""Recognise image files, and refuse by name the formats that are not read."""

import re

IMAGE_FORMATS = "PNG, JPEG, GIF, TIFF or WebP"
IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp"})

_HEAD = 2**16  # bytes or characters in which a signature is sought
_IMAGES = {"png": "PNG", "apng": "PNG", "jpg": "JPEG", "gif": "GIF", "tif": "TIFF", "webp": "WebP"}
# Words and proteins can begin like many a binary format, but they hold no zero byte. Of the formats
# that are refused, only these may hold none either.
_DOCUMENTS = re.compile(rb"%PDF-\d|%!PS|\{\\rtf\d")
# Formats of science that the filetype library does not know, or knows only as zip.
_SCIENTIFIC = {
    "Parquet": rb"PAR1\x15",
    "Arrow": rb"ARROW1\0|FEA1\0",
    "HDF5": rb"\x89HDF\r\n",
    "MATLAB": rb"MATLAB \d\.\d MAT-file[^\0]*\0",
    "BAM": rb"BAM\x01",
    "CRAM": rb"CRAM[\x01-\x04]",
    "2bit": rb"\x43\x27\x41\x1a",
    "pickle": rb"\x80(?:[\x02\x03][c(}\]]|[\x04\x05]\x95)",
    "npz": rb"PK\x03\x04.{26}[^\0]{1,200}?\.npy",
    "PyTorch": rb"PK\x03\x04.{26}[^\0]{1,200}?/data\.pkl",
    "Netpbm": rb"P[56]\s(?:#[^\n]*\n)*\d+\s\d+\s(?:255|65535)\s",
    "tif": rb"II\+\0|MM\0\+",  # BigTIFF
}
_NAMES = {"pdf": "PDF", "ps": "PostScript", "midi": "MIDI", "wav": "WAV", "zst": "Zstandard", "gz": "gzip"}
_REMEDIES = {
    "zip tar rar 7z cab ar deb rpm gz bz2 xz zst lz4 lz lzo Z br": "unpack it, and name the files in it",
    "pdf ps rtf doc docx odt ppt pptx odp epub": "export its text as a .txt file",
    "xls xlsx ods sqlite Parquet Arrow": "export the table as CSV",
    "npz HDF5 MATLAB pickle PyTorch": "save one of its arrays with numpy.save",
    "BAM CRAM 2bit": "export its sequences as FASTA",
    "midi": "export its notes as CSV, or as text in ABC notation",
    "wav mp3 m4a aac ogg flac aiff amr": "save its samples with numpy.save, and group them with --bins",
    "bmp avif heic jpx jxr psd xcf ico cr2 dcm Netpbm": f"save it as {IMAGE_FORMATS}",
}
_ANNOTATION = "export its sequences as FASTA, or a column as CSV"
_CELLS = "save its cells with numpy.save, or as a PNG image"
_EVENTS = "export its events as CSV, and give --column and --group"
_XML = r"(?:<!--[\s\S]*?-->\s*+|<[?!][^>]*+>\s*+)*+"  # what stands before the root
_TEXT_FORMATS = {
    "SAM": (
        r"@(?:HD|SQ|RG|PG)\t[A-Z]{2}:|\S+\t\d+\t\S+\t\d+\t\d+\t(?:\*|(?:\d+[MIDNSHP=X])+)\t",
        _ANNOTATION,
    ),
    "VCF": (r"##fileformat=VCF", _ANNOTATION),
    "GFF": (r"##gff-version", _ANNOTATION),
    "PDB": (r"HEADER {4}.{40}\d\d-[A-Z]{3}-\d\d|ATOM {2}[ \d]{5} ", _ANNOTATION),
    "Clustal": (r"(?:CLUSTAL|MUSCLE)\b.*alignment", "save it as FASTA"),
    "Stockholm": (r"# STOCKHOLM \d", "save it as FASTA"),
    "NEXUS": (r"#(?i:NEXUS)\s", "save it as FASTA"),
    "MAF": (r"##maf ", "save it as FASTA"),
    "MSF": (r"!![AN]A_MULTIPLE_ALIGNMENT|PileUp\n", "save it as FASTA"),
    "PHYLIP": (r"\d+ +\d+ *\n\S+ +[A-Z?-]{10}", "save it as FASTA"),
    "Python literal": (r"[\[{]+'[^'\n]*'(?:, '|: )", "save it as JSON"),
    "Life RLE": (
        r"(?:#.*\n\s*+)*+x *= *\d+ *, *y *= *\d+(?: *, *rule.*)? *\n\s*+[\d.$a-yA-X]++ *(?:!|\n|$)",
        _CELLS,
    ),
    "Life": (r"#Life 1\.0[56]|\[M2\]|!Name:.*\n(?:!.*\n|\n)*+[.O*]+\n", _CELLS),
    "XES": (rf"{_XML}<log\b(?:[^>]*xes|[\s\S]*?<trace>)", _EVENTS),
    "MXML": (rf"{_XML}<WorkflowLog\b", _EVENTS),
    "MusicXML": (rf"{_XML}<score-(?:part|time)wise\b", _REMEDIES["midi"]),
    "PIR": (r">(?:P1|F1|DL|DC|RL|RC);", "save it as FASTA"),
}


def image_format(data: bytes) -> str | None:
    """The name of the image format that `data` has, or None if it has no known binary format.

    An archive, a document, a recording or the like, whose layout would be measured, raises a ValueError.
    """
    kind = _binary_format(data)
    if kind is None or kind in _IMAGES:
        return kind and _IMAGES[kind]
    remedies = (remedy for kinds, remedy in _REMEDIES.items() if kind in kinds.split())
    remedy = next(remedies, "export what it holds, or measure its bytes with --unit byte")
    raise ValueError(f"{_NAMES.get(kind, kind)} files are not read; {remedy}")


def refuse_text_format(text: str) -> None:
    """Raise if `text` is an alignment, an annotation or the like, whose layout would be measured."""
    head = text[:_HEAD].lstrip()
    for name, (signature, remedy) in _TEXT_FORMATS.items():
        if re.match(signature, head):
            raise ValueError(f"{name} files are not read; {remedy}; --format text measures their markup")


def _binary_format(data: bytes) -> str | None:
    head = data[:_HEAD]
    for name, signature in _SCIENTIFIC.items():
        if re.match(signature, head, re.DOTALL):
            return name
    if 0 not in head and not _DOCUMENTS.match(head):
        return None

    import filetype

    kind: str | None = filetype.guess_extension(head)
    return kind
