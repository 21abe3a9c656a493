import io

import pytest

import compstruct as cs

from .files import RGB, saved


def test_errors_are_raised_or_handed_over(saved_as):
    paths, errors = [saved_as("empty", ""), saved_as("good", "text")], []
    with pytest.raises(ValueError, match="empty: it is empty"):
        cs.read(paths)
    assert [each.name for each in cs.read(paths, on_error=errors.append)] == ["good"]
    assert len(errors) == 1


def test_an_image_is_a_sequence_only_by_byte(record):
    with pytest.raises(ValueError, match=r"cs\.quantize, or give unit='byte'"):
        record("a.png", saved(RGB))
    assert record("a.png", saved(RGB), unit="byte").sequence == saved(RGB)


@pytest.mark.parametrize("source", [b"ACGT", io.StringIO("name"), None, [3]])
def test_only_paths_are_taken(source):
    with pytest.raises(TypeError, match="takes a path"):
        cs.read(source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"unit": "words"}, "choose among char"),
        ({"bins": 1}, "at least 2"),
        ({"column": 0}, "at least 1"),
        ({"encoding": "base64"}, "unknown encoding"),
        ({"delimiter": "ab"}, "one character"),
        ({"language": "c"}, "without unit='token'"),
        ({"language": "klingon", "unit": "token"}, "unknown language"),
        ({"unit": "word", "header": True}, "do not go together"),
        ({"unit": "word", "bins": 2}, "do not go together"),
        ({"unit": "byte", "encoding": "utf-8"}, "do not go together"),
        ({"format": "fasta", "bins": 4}, "bins= and format='fasta' do not"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_opened(options, message):
    with pytest.raises(ValueError, match=message):
        cs.read("absent", **options)


def test_records_are_not_taken_for_tokens(saved_as):
    with pytest.raises(TypeError, match="pass one record's sequence"):
        cs.profile(cs.read(saved_as("a.fa", ">a\nACGT\n" * 8)))


def test_tensors_within_tuples_are_not_taken_for_tokens():
    ids = pytest.importorskip("torch").arange(16) % 2
    with pytest.raises(TypeError, match="tensors are not tokens"):
        cs.profile(list(zip(ids, ids, strict=True)))
    assert cs.profile(list(zip(ids.tolist(), ids.tolist(), strict=True))).size == 16
