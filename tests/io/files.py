"""Image and array files made for the tests."""

import io
import struct
import zlib

import numpy as np
from PIL import Image

RGB = np.random.default_rng(0).integers(4, size=(20, 28, 3)).astype(np.uint8) * 85
GREY = np.random.default_rng(1).integers(256, size=(20, 28)).astype(np.uint8)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def png(*, width, rows, bits, colour_type, height=None, key=()):
    """A PNG of a kind that Pillow does not write, with `key` as its transparent colour."""
    chunks = [
        b"IHDR" + struct.pack(">2I5B", width, height or len(rows), bits, colour_type, 0, 0, 0),
        *([b"tRNS" + struct.pack(f">{len(key)}H", *key)] if key else []),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def npy(array, version=(1, 0)):
    np.lib.format.write_array(file := io.BytesIO(), np.asarray(array), version)
    return file.getvalue()
