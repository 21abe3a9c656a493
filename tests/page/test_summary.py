from dataclasses import replace

import numpy as np
import pytest

import compstruct as cs
from compstruct.page.summary import apart, profile_summary, track_summary

GROWTH = cs.GrowthCoder()
NOISE = "".join(np.random.default_rng(1).choice(list("ACGT"), 4096))
PHRASES = "".join(np.random.default_rng(0).choice(["the cat ", "the rat ", "sat on ", "a mat ", "and "], 99))


def summary(x, shuffles):
    tested = cs.significance(x, surrogates=shuffles, coder=GROWTH) if shuffles else None
    return profile_summary(cs.profile(x, coder=GROWTH), tested, unit="base", coder="growth coder")


@pytest.mark.parametrize(
    ("x", "shuffles", "words"),
    [
        pytest.param(PHRASES, 19, "is far beyond chance: it scores", id="clear"),
        pytest.param(PHRASES, 0, "and most at the scale of about", id="a scale is no place"),
        pytest.param(PHRASES, 3, "and the best of 3 shuffles 0.0", id="clear with few shuffles"),
        pytest.param(PHRASES, 0, "not tested against chance; for that, add --null", id="untested"),
        pytest.param(
            NOISE[:-40] + NOISE[:40], 19, "one scale only, in pieces of about 4,100 bases", id="copy"
        ),
        pytest.param("abcdefghijklmnop", 19, "no structure at any scale", id="nothing"),
    ],
)
def test_the_summary_says_where_structure_is_and_whether_it_beats_chance(x, shuffles, words):
    said = summary(x, shuffles)
    assert said.startswith("The growth coder ")
    assert words in said


def test_the_chance_repeats_of_noise_are_not_called_structure():
    tested = cs.significance(NOISE, surrogates=19, coder="grammar")
    said = profile_summary(tested.profile, tested, unit="base", coder="paper's coder")
    assert "no more structure than chance gives" in said


def test_one_scale_is_not_called_the_only_one_if_others_show():
    tested = cs.significance(NOISE[:-40] + NOISE[:40], surrogates=3, coder=GROWTH)
    levels, null = tested.profile.levels.copy(), tested.null_levels.copy()
    levels[-2] = null[0, -2] = levels[-1] / 2  # a second level, which a shuffle reaches too
    profile = replace(tested.profile, levels=levels)
    tested = replace(tested, profile=profile, null_levels=null)
    said = profile_summary(profile, tested, unit="base", coder="growth coder")
    assert "structure most clearly in pieces of about 4,100 bases" in said


@pytest.mark.parametrize(
    ("scores", "shown"),
    [
        ((0.5, 0), ("0.5000", "0.0000")),
        ((0.012341, 0.012338), ("0.012341", "0.012338")),
        ((0.000031, 0), ("0.000031", "0.000000")),
        ((0, 0), ("0.0000", "0.0000")),
    ],
)
def test_two_scores_get_the_digits_that_tell_them_apart(scores, shown):
    assert apart(*scores) == shown


def test_the_summary_of_windows_names_the_best():
    found = cs.windows(NOISE[:1024] + PHRASES[:512] + NOISE[1024:], 512, coder=GROWTH)
    assert "most structure from 1,024 to 1,535" in track_summary(found, unit="base", coder="growth coder")
