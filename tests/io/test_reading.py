import gzip
import io
import os

import pytest

import compstruct as cs
from compstruct.io import sources as compression

from .files import RGB, saved

PACKED = gzip.compress(b"a text of some length " * 20)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [("a.fa", ">x\nACGT", {}), ("a.csv", "n\n1\n2", {}), ("a.py", "a **= 2", {"unit": "token"})],
)
def test_a_gzipped_file_reads_as_its_content_and_inner_name_say(record, name, content, options):
    plain, packed = (
        record(name, content, **options),
        record(f"{name}.gz", gzip.compress(content.encode()), **options),
    )
    assert list(packed.sequence) == list(plain.sequence)
    assert (packed.name, packed.format, packed.notes) == (plain.name, plain.format, ("gzipped", *plain.notes))


def test_every_member_of_a_gzip_file_is_read(record):
    assert record("a", gzip.compress(b"one ") + gzip.compress(b"two")).sequence == "one two"


@pytest.mark.parametrize(
    ("data", "message"),
    [(PACKED[:-3], "cut short"), (PACKED[:20], "cut short"), (PACKED[:-8] + bytes(8), "damaged")],
)
def test_a_broken_gzip_file_is_refused(record, data, message):
    with pytest.raises(ValueError, match=message):
        record("a.gz", data)


def test_unpacking_is_bounded(record, monkeypatch):
    monkeypatch.setattr(compression, "_MOST_UNPACKED_BYTES", 100)
    with pytest.raises(ValueError, match="unpacks to more"):
        record("a.gz", PACKED)


def test_folders_are_read_in_order_without_hidden_files(saved_as, tmp_path):
    for name in ["d/z", "d/b/c", "d/a", "d/.hidden", "d/.git/config", "first"]:
        saved_as(name, name)
    if os.name == "posix":
        os.mkfifo(tmp_path / "d/pipe")
        (tmp_path / "d/loop").symlink_to(tmp_path / "d")
    found = cs.read([tmp_path / "first", str(tmp_path / "d")])
    assert [each.sequence for each in found] == ["first", "d/a", "d/b/c", "d/z"]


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
        ({"unit": "word", "column": 1}, "do not go together"),
        ({"unit": "byte", "encoding": "utf-8"}, "do not go together"),
        ({"format": "fasta", "bins": 4}, "bins= and format='fasta' do not"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_opened(options, message):
    with pytest.raises(ValueError, match=message):
        cs.read("absent", **options)
