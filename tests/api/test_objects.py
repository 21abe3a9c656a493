import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs

TEXT = "the cat sat on the mat; the cat sat on the hat; a cat, a mat, a hat"
CODES = np.array([ord(c) for c in TEXT])
FORMS = {
    "bytes": TEXT.encode(),
    "list": list(TEXT),
    "tuples as tokens": [(c, None) for c in TEXT],
    "astral and surrogate characters": TEXT.replace("a", "\U0001f600").replace("t", "\ud800"),
    "uint8": CODES.astype(np.uint8),
    "negative": -CODES,
    "64-bit": CODES.astype(np.uint64) << np.uint64(57),
    "big-endian": CODES.astype(">i4"),
    "strided": np.repeat(CODES, 2)[::2],
    "read-only": np.frombuffer(CODES.tobytes(), CODES.dtype),
}


@pytest.mark.parametrize("x", FORMS.values(), ids=FORMS)
def test_every_form_of_a_sequence_measures_alike_and_expands_to_its_own_type(x):
    assert_array_equal(cs.profile(x).bits, cs.profile(TEXT).bits)
    assert cs.score([x])[0] == cs.profile(TEXT).score > 0
    expanded = cs.fit(x).expand()
    assert type(expanded) is type(x)
    assert list(expanded) == list(x)


def test_score_keeps_the_order_of_a_ragged_batch():
    batch = [TEXT, TEXT[:30], TEXT[::-1], list(TEXT[5:35])]
    expected = [cs.profile(x).score for x in batch]
    assert cs.score(batch).tolist() == cs.score(iter(batch)).tolist() == expected
    assert cs.score(np.array(batch[:3])).tolist() == expected[:3]
    assert cs.score(batch, objective="structure").tolist() == [cs.fit(x).model_bits for x in batch]


@pytest.mark.parametrize("batch", [[], np.empty((0, 16), int), np.array([])])
def test_an_empty_batch_gives_an_empty_result(batch):
    assert cs.score(batch).shape == cs.score(batch, objective="structure").shape == (0,)
    assert list(cs.profiles(batch)) == []


@pytest.mark.parametrize("workers", [1, 3])
def test_many_lengths_share_the_threads(workers):
    batch = [TEXT * 40 + "!" * i for i in range(8)] + [TEXT] * 3
    assert cs.score(batch, workers=workers).tolist() == [cs.profile(x).score for x in batch]


def test_profiles_index_like_a_list():
    profiles = cs.profiles([TEXT, TEXT[::-1]])
    assert (profiles.bits.shape, profiles.levels.shape) == ((2, 15), (2, 4))
    assert profiles[-1].score == cs.profile(TEXT[::-1]).score
    with pytest.raises(IndexError):
        profiles[2]


@pytest.mark.parametrize("coder", ["grammar", "growth,distinct=false"])
def test_join_bits_of_two_halves_is_the_root_join(coder):
    root = cs.profile(TEXT, coder=coder, tree=cs.BalancedTree()).bits[-1]
    assert cs.join_bits([TEXT[:33], TEXT[33:]], coder=coder) == root > 0


def test_separate_parts_lose_a_repeat_that_spans_them():
    parts = ["abcdefXabc", "defY"]
    assert cs.join_bits(parts) > 0 == cs.join_bits(parts, separate=True)


def test_results_print_readably():
    grammar = cs.fit("abcdabcd!", coder="grammar")
    assert repr(grammar).splitlines()[1:] == ["  R0 = 'abcd'", "  residual = R0 R0 '!'"]
    assert grammar.expand(grammar.residual[0]) == "abcd"
    assert repr(cs.profile("abcdabcd", coder="grammar")).splitlines()[-1].split() == ["8", "1", "1.1610"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cs.profile("short"), "got 5 symbols.*at least 8"),
        (lambda: cs.profile(""), "got 0 symbols"),
        (lambda: cs.fit([]), "empty"),
        (lambda: cs.fit("a" * (2**24 + 1)), "too long"),
        (lambda: cs.profile(np.zeros((2, 16), int)), "got 16×2 pixels"),
        (lambda: cs.profile(np.zeros(16)), "integers, not float64"),
        (lambda: cs.profile([1] * 15 + [1.0]), "floats"),
        (lambda: cs.profile([float("nan")] * 16), "NaN"),
        (lambda: cs.profile([[1, 2]] * 16), "hashable"),
        (lambda: cs.profile(np.ma.masked_equal(CODES, 32)), "masked"),
        (lambda: cs.profile(None), "cannot take a NoneType"),
        (lambda: cs.profile(TEXT, p=0), "p must be"),
        (lambda: cs.profile(TEXT, p=float("nan")), "p must be"),
        (lambda: cs.profile(TEXT, tree=[4, 4]), "tree must be"),
        (lambda: cs.profile(TEXT, coder=7), "a name such as .* a method fit"),
        (lambda: cs.profile(TEXT, coder="gramar"), "unknown coder"),
        (lambda: cs.profile(TEXT, coder="tiles"), "TileCoder takes"),
        (lambda: cs.profile(TEXT, coder=cs.GrammarCoder), "instance"),
        (lambda: cs.profile(TEXT, boundaries=[99]), "boundary 99"),
        (lambda: cs.fit(TEXT, boundaries=[1.5]), "whole-number"),
        (lambda: cs.profiles([TEXT, TEXT[1:]]), "one shape"),
        (lambda: cs.score(TEXT), r"pass a list"),
        (lambda: cs.score(CODES), r"for one object \[x\]"),
        (lambda: cs.score([TEXT, None]), "item 1 of the batch: cannot take"),
        (lambda: cs.score([TEXT, "a" * (2**24 + 1)]), "item 1 .* too long"),
        (lambda: cs.join_bits({"abc", "def"}), "not a set"),
        (lambda: cs.profile(TEXT, p=10**400), "p must be"),
        (lambda: cs.fit(TEXT, boundaries=[1, [2, 3]]), "whole-number"),
        (lambda: cs.score([TEXT, 7]), "item 1 .* int"),
        (lambda: cs.score(np.full((2, 16), np.nan)), "integers"),
        (lambda: cs.score([TEXT], workers=0), "workers"),
        (lambda: cs.score([TEXT], objective="beauty"), "unknown objective"),
        (lambda: cs.join_bits([TEXT]), "two parts"),
        (lambda: cs.join_bits([TEXT, ""]), "part 1 is empty"),
        (lambda: cs.join_bits([TEXT, b"abc"]), "one kind"),
        (lambda: cs.join_bits(TEXT), "list of parts"),
        (lambda: cs.fit(TEXT).expand(99), "no rule 99"),
        (lambda: cs.GrammarCoder(exhaustive=10), "exhaustive must be at most 9"),
        (lambda: cs.GrammarCoder().fit([-CODES]), "integer codes"),
        (lambda: cs.GrammarCoder().join([cs.fit(TEXT)], [[]]), "cs.join_bits"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_scoring_strings_loads_no_heavy_library():
    script = "import sys, compstruct as cs; cs.score(['abcdabcd']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "compstruct.core" in loaded
    assert not loaded & {
        "constriction",
        "torch",
        "numba",
        "neat",
        "matplotlib",
        "dask",
        "scipy",
        "PIL",
        "rich",
        "typer",
    }
