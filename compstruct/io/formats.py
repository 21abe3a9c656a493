"""Recognise a file's format from its name, its content and the options given."""

import re
from pathlib import PurePath

from . import fasta
from .numbers import look_like_numbers
from .options import Format, ReadOptions

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}

IMAGE_FORMATS = "PNG, JPEG, GIF, TIFF or WebP"
IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp"})

# Words can begin like a GIF, a JPEG or a WebP, but they hold no zero byte, and these files always do.
_IMAGES = {
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff[^\0]*\0",
    "GIF": rb"GIF8[79]a[^\0]*\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBPVP8[^\0]*\0",
}
# Named so that the refusal helps, and because bare pixels can pass for Windows-1252 text.
_REFUSED_IMAGES = {
    "AVIF": rb"\0...ftypavi[fs]",
    "BMP": rb"BM....\0\0\0\0",
    "HEIF": rb"\0...ftyp(?:hei[cx]|mif1)",
    "Netpbm": rb"P[56]\n(?:#[^\n]*\n)*\d+ \d+\n(?:255|65535)\n",
}


def image_format(data: bytes) -> str | None:
    """The name of the image format that `data` has, if any. One that cannot be read is an error."""
    for name, signature in (_IMAGES | _REFUSED_IMAGES).items():
        if re.match(signature, data, re.DOTALL):
            if name in _REFUSED_IMAGES:
                raise ValueError(f"{name} images are not read; save it as {IMAGE_FORMATS}")
            return name
    return None


def text_format(text: str, name: PurePath, options: ReadOptions) -> Format:
    """How to read this text. Options count before the file's name, and the name before the content."""
    suffix = name.suffix.lower()
    if options.format is not None:
        return options.format
    if options.unit not in (None, "char"):
        return "text"
    if options.column is not None or (suffix in _TABLE_SUFFIXES and options.unit is None):
        return "table"
    if options.bins is not None:
        return "numbers"
    if suffix in fasta.SUFFIXES or fasta.looks_like_fasta(text):
        return "fasta"
    if options.unit is None and look_like_numbers(text, options):
        return "numbers"
    return "text"
