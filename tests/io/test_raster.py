import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from PIL import Image

from compstruct.io.raster import binned_matches, dotplot, dotplot_png, kmer_ids, min_match_length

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


def naive_matches(codes, length, bins):
    found = np.zeros((bins, bins))
    starts = range(len(codes) - length + 1)
    for i in starts:
        for j in starts:
            if i != j and codes[i : i + length] == codes[j : j + length]:
                found[i * bins // len(codes), j * bins // len(codes)] += 1
    return found


@given(st.lists(st.integers(0, 2), min_size=8, max_size=60), st.integers(1, 8), st.integers(1, 8))
def test_binned_matches_are_the_pairs_of_equal_words(codes, length, bins):
    assert_array_equal(binned_matches(np.array(codes), length, bins), naive_matches(codes, length, bins))


def test_common_and_rare_words_add_up(monkeypatch):
    monkeypatch.setattr("compstruct.io.raster._ROWS", 2)
    codes = np.random.default_rng(0).choice(4, size=400, p=[0.5, 0.4, 0.08, 0.02])
    assert_array_equal(binned_matches(codes, 2, 40), naive_matches(codes.tolist(), 2, 40))


def test_long_words_do_not_collide_as_a_hash_of_thue_morse_would():
    thue_morse = np.array([n.bit_count() % 2 for n in range(4096)])
    numbers = kmer_ids(thue_morse, 2048)
    assert numbers[0] != numbers[2048]
    assert len(set(numbers.tolist())) == len({thue_morse[i : i + 2048].tobytes() for i in range(2049)})


def test_the_default_length_leaves_noise_nearly_blank_and_shows_a_planted_repeat():
    codes = np.random.default_rng(0).integers(4, size=20_000)
    codes[15_000:15_200] = codes[1_000:1_200]
    matches = binned_matches(codes, min_match_length(codes, 100), 100)
    assert np.unravel_index(matches.argmax(), matches.shape) == (5, 75)
    assert np.count_nonzero(matches) < 0.06 * matches.size
