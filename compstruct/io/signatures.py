"""Recognise image files by their content."""

import re

READABLE = "PNG, JPEG, GIF, TIFF or WebP"
SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp"})

# Words can begin like a GIF, a JPEG or a WebP, but they hold no zero byte, and these files always do.
_SIGNATURES = {
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "JPEG": rb"\xff\xd8\xff[^\0]*\0",
    "GIF": rb"GIF8[79]a[^\0]*\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WebP": rb"RIFF....WEBPVP8[^\0]*\0",
}
# Named so that the refusal helps, and because bare pixels can pass for Windows-1252 text.
_UNREADABLE = {
    "AVIF": rb"\0...ftypavi[fs]",
    "BMP": rb"BM....\0\0\0\0",
    "HEIF": rb"\0...ftyp(?:hei[cx]|mif1)",
    "Netpbm": rb"P[56]\n(?:#[^\n]*\n)*\d+ \d+\n(?:255|65535)\n",
}


def image_format(data: bytes) -> str | None:
    """The name of the image format that `data` has, if any. One that cannot be read is an error."""
    for name, signature in (_SIGNATURES | _UNREADABLE).items():
        if re.match(signature, data, re.DOTALL):
            if name in _UNREADABLE:
                raise ValueError(f"{name} images are not read; save it as {READABLE}")
            return name
    return None
