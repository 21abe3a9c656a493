import io

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from compstruct.io.raster import dotplot, dotplot_png

STRING = np.array([0, 1, 2, 3, 4, 5, 6, 7, 1, 2, 3, 0])
BODY = np.s_[5:-2, 5:-2]


def test_equal_symbols_are_marked():
    assert_array_equal((dotplot(STRING)[BODY] != 255).any(axis=2), STRING[:, None] == STRING)


def test_repeats_have_their_symbols_colours_and_lone_matches_are_faint():
    cells = dotplot(STRING)[BODY]
    assert len({tuple(cells[i, i]) for i in range(8)}) == 8
    assert_array_equal(cells[[1, 2, 3], [8, 9, 10]], cells[[1, 2, 3], [1, 2, 3]])
    assert (cells[0, 11] > cells[0, 0]).all()


def test_each_cell_is_a_square_of_whole_pixels():
    cells, pixels = dotplot(STRING), np.asarray(Image.open(io.BytesIO(dotplot_png(STRING))))
    scale = len(pixels) // len(cells)
    assert_array_equal(pixels, cells.repeat(scale, axis=0).repeat(scale, axis=1))


@pytest.mark.parametrize(("length", "symbols"), [(2, 1), (5, 2), (300, 1000), (100_000, 8)])
def test_any_string_gives_a_picture_of_moderate_size(length, symbols):
    picture = Image.open(io.BytesIO(dotplot_png(np.arange(length) % symbols)))
    assert 600 <= picture.width == picture.height <= 2200
