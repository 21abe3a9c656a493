"""The decodable coder: what it writes reads back, in the bits that it charges."""

import zlib
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_allclose

import compstruct as cs
from compstruct.coders.grammar.decodable.coder import _write_join
from tests.naive.messages import Meter, grammar_bits

from . import texts
from .test_joining import split
from .test_long import prose
from .test_walk import Unfused, assert_identical

CODER = cs.DecodableCoder()
FRAME_BYTES = 16


def fitted(*sequences):
    return CODER.fit([np.array(sequence) for sequence in sequences])


def price(whole, parts):
    return CODER.join([whole], [[cs.Part(part, ()) for part in parts]])[0]


def assert_round_trips(text, count):
    whole, *parts = fitted(text, *split(text, count))
    data = CODER.encode(whole)
    read = CODER.decode(data)
    assert read.expand().tolist() == text
    for name in ("rules", "residual", "model_bits", "data_bits", "method"):
        assert getattr(read, name) == getattr(whole, name)
    assert_allclose(read.gains, whole.gains, atol=1e-6)
    assert 0 <= len(data) - (whole.model_bits + whole.data_bits) / 8 <= FRAME_BYTES

    data = CODER.encode_join(whole, parts)
    assert CODER.decode_join(data, parts) == whole.rules
    assert 0 <= len(data) - price(whole, parts) / 8 <= FRAME_BYTES


@pytest.mark.parametrize("kind", texts.KINDS)
def test_both_messages_decode_exactly_and_take_the_bits_charged(kind):
    for i, text in enumerate(texts.samples([kind], [3, 9, 64, 200, 600])):
        assert_round_trips(text, 2 + i % 2)


def test_so_do_those_of_a_long_sequence():
    assert_round_trips(prose(12_000), 2)


def assert_priced_as_written(whole, parts):
    meter = Meter()
    _write_join(meter, whole, parts)
    assert price(whole, parts) == meter.bits
    assert (whole.model_bits, whole.data_bits) == grammar_bits(whole._bodies, whole._residual.tolist())


@pytest.mark.parametrize("kind", texts.KINDS)
def test_the_kernel_counts_each_choice_of_the_writer(kind):
    for i, text in enumerate(texts.samples([kind], [3, 9, 64, 128, 200, 600], 3)):
        whole, *parts = fitted(text, *split(text, 2 + i % 2))
        assert_priced_as_written(whole, parts)
        assert_priced_as_written(parts[0], [whole, whole])


def test_so_it_does_under_a_sparse_alignment():
    whole, *parts = fitted(text := prose(30_000), *split(text, 2))
    assert len(whole.rules) > 256
    assert_priced_as_written(whole, parts)


@pytest.mark.parametrize("length", [70, 1_023, 1_100])
@pytest.mark.parametrize("changed", [0.05, 0.5, 0.95])
def test_so_it_does_for_edits_of_long_bodies(length, changed):
    rng = np.random.default_rng(length)
    body = rng.permutation(length)
    edited = np.where(rng.random(length) < changed, length + body, body)
    whole, part = fitted(np.tile(body, 2), np.tile(edited, 2))
    assert_priced_as_written(whole, [part])


def test_its_own_walk_gives_the_bits_of_fit_and_join():
    batch = texts.samples(texts.KINDS, [128], 3)
    assert_identical(cs.profiles(batch, coder=CODER), cs.profiles(batch, coder=Unfused(CODER)))
    text, boundaries = prose(9_000), [100, 4_500, 7_777]
    own, plain = (cs.profile(text, coder=coder, boundaries=boundaries) for coder in (CODER, Unfused(CODER)))
    assert_identical(own, plain)


def test_boundaries_reach_the_grammar():
    [grammar] = CODER.fit([np.tile(np.arange(10), 2)], boundaries=[[5]])
    assert list(map(len, CODER.decode(CODER.encode(grammar)).rules)) == [5, 5]


def test_copies_cost_less_than_edits_and_edits_less_than_new_rules():
    body = list(range(30))
    others = [body, [*body[2:15], 0, *body[16:]], body[::-1]]
    whole, *parts = fitted(body * 2, *(other * 2 for other in others))
    copied, edited, new = (price(whole, [part]) for part in parts)
    assert 0 < copied < 10 < edited < new / 3
    assert CODER.decode_join(CODER.encode_join(whole, parts[1:2]), parts[1:2]) == whole.rules


def test_a_grammar_given_itself_costs_the_stated_overhead():
    for grammar in fitted(prose(12_000), *texts.samples(texts.STRUCTURED, [128, 900])):
        assert price(grammar, [grammar]) <= 3.5 * np.log2(len(grammar.rules) + 1) + 5


def test_a_sequence_without_rules_has_no_structure():
    profile = cs.profile(list(range(64)), coder=CODER)
    assert (profile.score, profile.model_bits) == (0, 0)


SPOKEN = list(b"the cat sat on the mat; the cat sat on the hat; " * 2 + b"a bat sat on the hat; " * 3)
FORMAT_1 = [
    "0147cb3dfbbc9d16b05688c0b663ead89c79769861e69142d447050c4f53f557137b27b4fa98c8007a5c65ec4bf006000000"
    "5efc607a",
    "014752e76499c4d105e331192a0bd80f431df1f5b9a0eb72f8700c6371b309c8affab88144170ee0b88c8d2a14e06a2e0000"
    "d8e805ef",
    "014acd86abb9e17173b933632300776f4a1b",
]


def test_bytes_of_format_1_decode_for_ever():
    """Never rewrite these."""
    grammar, part, join = map(bytes.fromhex, FORMAT_1)
    whole = CODER.decode(grammar)
    assert whole.expand().tolist() == SPOKEN
    assert CODER.decode_join(join, [CODER.decode(part)]) == whole.rules


@pytest.fixture(params=["grammar", "join"])
def message(request):
    whole, *parts = fitted(SPOKEN, *split(SPOKEN, 2))
    if request.param == "grammar":
        return CODER.encode(whole), CODER.decode
    return CODER.encode_join(whole, parts), lambda data: CODER.decode_join(data, parts)


def test_any_flipped_bit_or_lost_end_is_an_error(message):
    data, decode = message
    flipped = [(int.from_bytes(data) ^ 1 << bit).to_bytes(len(data)) for bit in range(8 * len(data))]
    for damaged in [*flipped, *(data[:size] for size in range(len(data))), data + b"\0"]:
        with pytest.raises(ValueError, match=r"cannot decode.*damaged"):
            decode(damaged)


@pytest.mark.parametrize("kind", [b"G", b"J"])
def test_nonsense_under_a_right_checksum_is_an_error(kind):
    rng, parts = Random(0), fitted([0, 1, 2, 3] * 4)
    given = b"[[0, 1, 2, 3]]" if kind == b"J" else b""
    decode = CODER.decode if kind == b"G" else lambda data: CODER.decode_join(data, parts)

    def sealed(content):
        return content + zlib.crc32(given + content).to_bytes(4, "little")

    good = CODER.encode(parts[0]) if kind == b"G" else CODER.encode_join(parts[0], parts)
    assert sealed(good[:-4]) == good
    for words in [bytes(8), b"\xff" * 64, bytes(60) + b"\1" * 4, *(rng.randbytes(24) for _ in range(200))]:
        with pytest.raises(ValueError, match="damaged"):
            decode(sealed(b"\1" + kind + words))


def test_errors_name_the_remedy():
    whole, *parts = fitted(SPOKEN, *split(SPOKEN, 2))
    data = CODER.encode_join(whole, parts)
    with pytest.raises(ValueError, match="other parts"):
        CODER.decode_join(data, parts[::-1])
    with pytest.raises(ValueError, match="call decode_join"):
        CODER.decode(data)
    with pytest.raises(ValueError, match="format 2; upgrade"):
        CODER.decode_join(b"\2" + data[1:], parts)
    with pytest.raises(TypeError, match="takes bytes"):
        CODER.decode(data.hex())
    with pytest.raises(TypeError, match="its own fit"):
        CODER.encode(cs.fit("abcabcabc", coder="grammar"))
