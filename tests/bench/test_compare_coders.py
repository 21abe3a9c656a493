"""Comparisons of coders, and their figure."""

import csv
import zlib
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import spearmanr, ttest_1samp

import compstruct as cs
from compstruct.bench.compare_coders import compressed_bits
from compstruct.bench.suites import image_suite, sequence_suite
from compstruct.report.figures.comparison import write_figure
from tests.toy import PairCoder

TEXTS = ["abcabcabcabc" * 2, "the cat sat on the mat; " * 3, "abcdefgh" * 3]


class Blind(PairCoder):
    def join(self, wholes, parts):
        return np.zeros(len(wholes))


class Jumpy(PairCoder):
    def join(self, wholes, parts):
        return [whole.content.size**2 for whole in wholes]


@pytest.fixture(scope="module")
def comparison():
    return cs.compare_coders(
        {"grammar": cs.GrammarCoder(), "context": cs.ContextCoder(), "blind": Blind(), "jumpy": Jumpy()},
        predictions=False,
    )


def test_the_known_answers_tell_good_coders_from_bad(comparison):
    grammar, _, blind, jumpy = comparison.summaries.values()
    assert grammar.false_alarms < 0.01
    assert (blind.false_alarms, blind.found, jumpy.false_alarms, jumpy.found) == (0, 0, 1, 0)
    planted = [trial for trial in comparison.trials["grammar"] if trial.planted_width]
    assert all(trial.found for trial in planted if trial.noise == 0)
    assert grammar.found == np.mean([trial.found for trial in planted]) < 1


def test_the_default_coder_finds_every_clean_planted_scale_and_nothing_in_noise():
    found = cs.compare_coders(["growth"], seed=7_001)
    assert found.summaries["growth"].false_alarms < 0.01
    assert [t.found for t in found.trials["growth"] if t.planted_width and not t.noise] == [True] * 18


def test_clean_nested_inputs_have_structure_at_every_wide_level(comparison):
    nested = [t.profile.levels for t in comparison.trials["grammar"] if (t.family, t.noise) == ("nested", 0)]
    assert np.mean(nested, axis=0)[2:].min() > 0.1


def test_agreement_is_spearmans(comparison):
    scores = [[trial.profile.score for trial in comparison.trials[name]] for name in ("grammar", "context")]
    assert len(set(scores[1])) < len(scores[1])  # there are ties
    assert_allclose(comparison.agreement[0, :2], [1, spearmanr(*scores).statistic])
    assert np.isnan(comparison.agreement[2]).all()


def test_own_objects_keep_their_order_and_their_numbers():
    comparison = cs.compare_coders(["grammar"], TEXTS, predictions=False)
    trials, summary = comparison.trials["grammar"], comparison.summaries["grammar"]
    assert [trial.profile.score for trial in trials] == cs.score(TEXTS, coder="grammar").tolist()
    grammars = [cs.fit(text, coder="grammar") for text in TEXTS]
    bits = sum(grammar.model_bits + grammar.data_bits for grammar in grammars)
    assert summary.code_length == pytest.approx(bits / 120)
    assert (summary.false_alarms, summary.found) == (None, None)
    assert trials[2].zlib_bits == 8 * (len(zlib.compress(bytes(range(8)) * 3, 9)) - 6)


def test_compressors_see_all_of_a_large_alphabet():
    codes = np.random.default_rng(0).integers(2**16, size=5000)
    assert_allclose(compressed_bits(codes), 16 * 5000, rtol=0.01)


@pytest.mark.parametrize("suite", [sequence_suite, image_suite])
def test_a_suite_follows_its_seed(suite):
    first, again, other = ([case.codes for case in suite(seed)] for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"coders": "grammar"}, "list of names"),
        ({"coders": [cs.GrammarCoder()]}, "name is a str"),
        ({"coders": {"a": None}}, "got None"),
        ({"coders": []}, "no coders"),
        ({"objects": []}, "no inputs"),
        ({"objects": {"brief": "abc"}}, "brief: too short"),
        ({"objects": [TEXTS[0], np.zeros((16, 16, 3), int)]}, "each kind apart"),
        ({"objects": TEXTS, "images": True}, "give one, or objects"),
        ({"coders": ["patch"]}, "PatchCoder takes"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cs.compare_coders(**arguments)


def test_users_text_stays_text_in_the_figure(tmp_path):
    names = [r"$\nope$ <b>&", "_猫", "two\nlines\0\udcff"]
    coders = {"$x^2$": cs.GrammarCoder(), "_hidden": cs.ContextCoder()}
    write_figure(
        cs.compare_coders(coders, dict(zip(names, TEXTS, strict=True)), predictions=False),
        tmp_path / "figure.svg",
    )
    shown = [text.text for text in ElementTree.parse(tmp_path / "figure.svg").iterfind(".//{*}text")]
    assert {*names[:2], r"two\nlines\x00\udcff"} < set(shown)
    assert shown.count("$x^2$") == shown.count("_hidden") == 4


def test_an_image_coder_may_charge_for_chance_frequencies_but_no_more():
    pytest.importorskip("torch")
    coders = {"patch": cs.PatchCoder(width=4, layers=1, steps=5), "jumpy": Jumpy()}
    found = cs.compare_coders(coders, images=True, predictions=False)
    assert found.trials["patch"][0].profile.bits.min() > 1
    assert found.summaries["patch"].false_alarms < 0.2
    assert found.summaries["jumpy"].false_alarms == 1


def test_a_summary_says_that_a_coder_fails_its_check_and_finds_structure_in_noise():
    found = cs.compare_coders({"a|b": Jumpy(), "growth": "growth", "bytes": "decodable"}, TEXTS)
    assert [summary.failure is None for summary in found.summaries.values()] == [False, True, True]
    assert (found.summaries["growth"].predictions_met, found.summaries["growth"].intervals) == (21, {})
    text, markdown = (cs.summary_table(found, format) for format in ("text", "markdown"))
    assert "a|b fails check_coder: Jumpy.join charges" in text
    assert "a|b gives noise" in text
    assert "growth finds" not in text
    assert markdown.splitlines()[2].startswith(r"| a\|b | FAILS |")


def test_seeds_give_students_interval_of_each_mean():
    found = cs.compare_coders(["growth"], seed=5, seeds=4, predictions=False)
    alone = [cs.compare_coders(["growth"], seed=seed, predictions=False) for seed in range(5, 9)]
    lengths, summary = [own.summaries["growth"].code_length for own in alone], found.summaries["growth"]
    assert summary.code_length == pytest.approx(np.mean(lengths))
    assert_allclose(
        summary.intervals["code_length"], ttest_1samp(lengths, 0).confidence_interval(), rtol=1e-5
    )
    assert (found.predictions, summary.predictions_met) == ({}, None)
    [row] = csv.DictReader(cs.summary_table(found, "csv").splitlines())
    assert (float(row["code_length_low"]), row["passes_check"]) == (summary.intervals["code_length"][0], "1")
