import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import compstruct as cs

from .files import GREY, RGB, saved


def test_paths_pil_images_and_arrays_agree(tmp_path):
    path = tmp_path / "picture"
    path.write_bytes(saved(RGB))
    expected = cs.quantize(RGB, size=16)
    assert (expected.shape, expected.dtype, expected.flags.writeable) == ((16, 22, 3), np.int32, True)
    with Image.open(path) as image:
        for form in [path, str(path), image, RGB.astype(np.uint16) * 257, RGB / 255]:
            assert_array_equal(cs.quantize(form, size=16), expected)


def test_tensors_agree_with_arrays():
    torch = pytest.importorskip("torch")
    for tensor in [torch.tensor(RGB), torch.tensor(RGB / 255, dtype=torch.bfloat16, requires_grad=True)]:
        assert_array_equal(cs.quantize(tensor), RGB // 85)


def test_grey_gives_three_equal_channels():
    for form in [GREY, GREY[:, :, None]]:
        assert_array_equal(cs.quantize(form), cs.quantize(np.dstack([GREY] * 3)))


def test_intensities_are_rounded_to_the_nearest():
    values = np.random.default_rng(0).random((40, 40, 3))
    assert_array_equal(cs.quantize(values, intensities=7), np.rint(values * 6))


def test_a_saved_quantised_image_reads_back_exactly():
    for intensities in [*range(2, 33), 100, 171, 255, 256]:
        q = np.arange(intensities).repeat(3).reshape(1, -1, 3)
        image = np.rint(255 * q / (intensities - 1)).astype(np.uint8)
        assert_array_equal(cs.quantize(image, size=None, intensities=intensities), q)


def test_half_transparent_black_is_grey():
    assert cs.quantize(np.array([[[0, 0, 0, 0.4]]]), intensities=11).tolist() == [[[6, 6, 6]]]


@pytest.mark.parametrize(
    ("shape", "size", "shrunk"),
    [
        ((360, 480), 64, (64, 85)),
        ((480, 360), 64, (85, 64)),
        ((100, 400), 64, (64, 256)),
        ((100, 1600), 64, (32, 512)),
        ((20, 1280), 64, (16, 1024)),
        ((100, 800), 16, (16, 128)),
        ((32, 40), 64, (32, 40)),
        ((5, 90), 64, (5, 90)),
        ((3, 700), None, (3, 700)),
    ],
)
def test_size_is_the_shorter_side_but_for_small_pictures_and_panoramas(shape, size, shrunk):
    assert cs.quantize(np.zeros(shape, bool), size=size).shape == (*shrunk, 3)


def test_each_pixel_is_the_mean_of_its_area():
    fine = (GREY / 255).repeat(16, axis=0).repeat(22, axis=1)
    means = fine.reshape(16, 20, 22, 28).mean(axis=(1, 3))
    assert_array_equal(cs.quantize(GREY, size=16, intensities=16)[:, :, 0], np.rint(means * 15))


def test_a_flat_picture_between_two_intensities_stays_flat():
    assert np.unique(cs.quantize(np.full((101, 137), 0.5))).tolist() == [2]


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (RGB.astype(np.int64), {}, TypeError, "which value is white"),
        (RGB.astype(float), {}, ValueError, "0 to 1"),
        (np.full((2, 2), np.nan), {}, ValueError, "0 to 1"),
        (np.ma.masked_equal(RGB, 0), {}, ValueError, "masked"),
        (RGB.transpose(2, 0, 1), {}, ValueError, "channels last"),
        (RGB[None], {}, ValueError, "not one picture"),
        (RGB[:0], {}, ValueError, "not one picture"),
        (np.zeros((16, 1025), bool), {}, ValueError, "crop"),
        (RGB.tolist(), {}, TypeError, "give a path"),
        ("absent.png", {}, ValueError, "absent.png: no such file"),
        (__file__, {}, ValueError, "not an image"),
        (RGB, {"size": 15}, ValueError, "size"),
        (RGB, {"size": (16, 16)}, TypeError, "size"),
        (RGB, {"intensities": 1}, ValueError, "intensities"),
        (RGB, {"intensities": 257}, ValueError, "intensities"),
    ],
)
def test_nothing_is_guessed(image, options, error, message):
    with pytest.raises(error, match=message):
        cs.quantize(image, **options)
