"""However a picture was saved, it reads as a viewer shows it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, ImageOps

from compstruct.io.quantize import Quantizer

from .files import GREY, RGB, png, saved

DEEP = GREY.astype(np.uint16) * 257
PALETTE = Image.fromarray(RGB).quantize(64)
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def read(data, size=None):
    return next(Quantizer(size=size, intensities=256).of_file(data))


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


@pytest.mark.parametrize(
    ("image", "kind", "options"),
    [
        (RGB, "PNG", {}),
        (RGB, "TIFF", {"compression": "tiff_lzw"}),
        (RGB, "WEBP", {"lossless": True}),
        (PALETTE, "PNG", {}),
        (PALETTE, "GIF", {}),
        (Image.fromarray(RGB).convert("RGBA"), "PNG", {}),
        (Image.fromarray(RGB).convert("CMYK"), "TIFF", {}),
        (RGB, "PNG", {"icc_profile": SRGB}),
        (RGB, "PNG", {"icc_profile": b"damaged"}),
        (RGB, "PNG", {"exif": b"Exif\0\0damaged"}),
    ],
)
def test_colour_is_the_same_however_it_was_saved(image, kind, options):
    assert_array_equal(read(saved(image, kind, **options)).pixels, RGB)


@pytest.mark.parametrize("size", [None, 16])
@pytest.mark.parametrize(
    "data",
    [
        saved(GREY),
        saved(Image.fromarray(GREY).convert("LA")),
        saved(DEEP),
        saved(DEEP.astype(">u2"), "TIFF"),
        saved(~DEEP, "TIFF", tiffinfo={262: 0}),  # white is zero
        png(width=28, rows=[row.repeat(3).tobytes() for row in DEEP], bits=16, colour_type=2),
    ],
    ids=["8", "alpha", "16", "big-endian", "inverted", "48"],
)
def test_grey_is_the_same_however_it_was_saved(data, size):
    assert_array_equal(read(data, size).pixels, read(saved(np.dstack([GREY] * 3)), size).pixels)


def test_one_bit_and_float_pixels_span_black_to_white():
    assert_array_equal(read(saved(GREY > 99)).pixels[:, :, 0], (GREY > 99) * 255)
    assert_array_equal(read(saved(GREY / np.float32(255), "TIFF")).pixels[:, :, 0], GREY)


@pytest.mark.parametrize(("dtype", "message"), [(np.float32, "0 to 1"), (np.int32, "which value is white")])
def test_a_file_without_a_known_white_is_refused(dtype, message):
    with pytest.raises(ValueError, match=message):
        read(saved(GREY.astype(dtype), "TIFF"))


@pytest.mark.parametrize(
    "data",
    [
        saved(np.array([[[9, 99, 9, 0], [0, 0, 0, 255]]], np.uint8)),
        saved(np.array([[[9, 0], [0, 255]]], np.uint8)),
        saved(Image.fromarray(np.array([[9, 0]], np.uint8)).convert("P"), "GIF", transparency=9),
        png(width=2, rows=[b"\x09\0"], bits=8, colour_type=0, key=[9]),
        png(width=2, rows=[b"\x40"], bits=2, colour_type=0, key=[1]),
        png(width=2, rows=[b"\x90"], bits=4, colour_type=0, key=[9]),
        png(width=2, rows=[b"\x09\x01\0\0"], bits=16, colour_type=0, key=[0x901]),
        png(width=2, rows=[b"\1\2\3\0\0\0"], bits=8, colour_type=2, key=[1, 2, 3]),
        png(width=2, rows=[b"\1\0\2\0\3\0" + bytes(6)], bits=16, colour_type=2, key=[256, 512, 768]),
    ],
    ids=["RGBA", "LA", "GIF", "key 8", "key 2", "key 4", "key 16", "key 24", "key 48"],
)
def test_what_is_transparent_shows_white(data):
    image = read(data)
    assert image.pixels.tolist() == [[[255] * 3, [0] * 3]]
    assert image.notes == ("laid on white",)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_turns_the_picture_once(kind, orientation):
    unturned = Image.fromarray(read(saved(RGB, kind)).pixels.astype(np.uint8))
    unturned.getexif()[0x0112] = orientation
    image = read(saved(RGB, kind, exif=exif(orientation)))
    assert_array_equal(image.pixels, ImageOps.exif_transpose(unturned))
    assert image.notes == ("turned upright",) * (orientation > 1)


def test_a_colour_profile_is_applied():
    swapped = SRGB.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    image = read(saved(RGB[:, :, ::-1], icc_profile=swapped))
    assert_allclose(image.pixels, RGB, atol=1)  # the profile's numbers are rounded
    assert image.notes == ("colour profile applied",)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "TIFF", "WEBP"])
def test_an_animation_gives_each_frame(kind):
    data = saved(RGB, kind, save_all=True, append_images=[Image.fromarray(~RGB)], lossless=True)
    frames = list(Quantizer(size=None, intensities=256).of_file(data))
    assert_array_equal([frame.pixels for frame in frames], [RGB, ~RGB])
    assert [frame.notes for frame in frames] == [("frame 1 of 2",), ("frame 2 of 2",)]


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "TIFF", "WEBP"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_truncated_file_is_refused_quietly(kind, share, capfd):
    data = saved(RGB, kind)
    with pytest.raises(ValueError, match="cut short"):
        read(data[: int(len(data) * share)])
    assert capfd.readouterr().err == ""


def test_no_flipped_bit_changes_a_png_unseen():
    pixels = RGB.repeat(3, 0).repeat(3, 1)
    data = saved(pixels)
    for place in range(data.index(b"IDAT"), len(data) - 12, 5):
        with pytest.raises(ValueError, match="damaged"):
            read(data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :])


@pytest.mark.parametrize("side", [9_000, 10_000, 100_000])  # Pillow is silent, warns, and raises
def test_an_enormous_file_is_refused_before_it_is_decoded(side):
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(ValueError, match="too many pixels"):
        read(png(width=side, height=side, rows=[b""], bits=8, colour_type=0))
    assert limit == Image.MAX_IMAGE_PIXELS
