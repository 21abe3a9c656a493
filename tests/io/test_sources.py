import bz2
import gzip
import lzma
import os
from random import Random

import pytest

import compstruct as cs
from compstruct.io import sources
from compstruct.io.options import ReadOptions

CONTENT = b"a text of some length " * 20
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
NOTES = {".gz": "gzipped", ".bz2": "unpacked from bzip2", ".xz": "unpacked from xz"}


@pytest.fixture(params=PACKERS)
def suffix(request):
    return request.param


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [("a.fa", ">x\nACGT", {}), ("a.csv", "n\n1\n2", {}), ("a.py", "a **= 2", {"unit": "token"})],
)
def test_a_packed_file_reads_as_its_content_and_inner_name_say(record, suffix, name, content, options):
    plain = record(name, content, **options)
    packed = record(name + suffix, PACKERS[suffix](content.encode()), **options)
    assert list(packed.sequence) == list(plain.sequence)
    assert (packed.name, packed.format) == (plain.name, plain.format)
    assert packed.notes == (NOTES[suffix], *plain.notes)


def test_every_stream_of_a_packed_file_is_read(record, suffix):
    assert record("a", PACKERS[suffix](b"one ") + PACKERS[suffix](b"two"), unit="byte").sequence == b"one two"


def test_a_broken_packed_file_is_refused(record, suffix):
    data = PACKERS[suffix](CONTENT)
    for broken in data[:-3], data[:20]:
        with pytest.raises(ValueError, match="cut short"):
            record("a", broken)
    later = PACKERS[suffix](Random(0).randbytes(100_000))
    for broken in data[:-8] + bytes(b ^ 0xF0 for b in data[-8:]), data + b"?" + later[1:]:
        with pytest.raises(ValueError, match="damaged"):
            record("a", broken)


def test_unpacking_is_bounded(record, suffix, monkeypatch):
    monkeypatch.setattr(sources, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match="unpacks to more"):
        record("a", PACKERS[suffix](CONTENT))


def test_what_tools_leave_in_a_folder_is_skipped_with_one_note(saved_as, tmp_path):
    generated = ["__pycache__/a.pyc", "js/node_modules/b.js", "env/pyvenv.cfg", "env/c.py", "old.pyc"]
    for name in ["a.py", "js/d.js", *generated]:
        saved_as(f"src/{name}", "some code")
    saved_as("src/__init__.py", "")
    saved_as("src/js/blank.js", "\r\n")
    notes = []
    files = sources.list_files([str(tmp_path / "src")], ReadOptions(), notes.append)
    assert [os.path.split(file)[1] for file in files] == ["a.py", "d.js"]
    assert [note.split(":")[0] for note in notes] == ["Skipped 6 empty, generated or excluded paths"]
    assert len(cs.read(tmp_path / "src/js/node_modules")) == 1


@pytest.mark.parametrize(
    ("exclude", "kept"),
    [("*.md", "a c"), (["tests"], "a b"), (["tests/"], "a b"), (["./tests/*.py", "b.*"], "a"), ([], "a b c")],
)
def test_a_glob_excludes_by_name_or_by_path(saved_as, tmp_path, exclude, kept):
    for name in ["a.py", "b.md", "tests/c.py"]:
        saved_as(name, "some text")
    assert [each.name[0] for each in cs.read(tmp_path, exclude=exclude)] == kept.split()


def test_folders_are_read_in_order_without_hidden_files(saved_as, tmp_path):
    for name in ["d/z", "d/b/c", "d/a", "d/.hidden", "d/.git/config", "first"]:
        saved_as(name, name)
    if os.name == "posix":
        os.mkfifo(tmp_path / "d/pipe")
        (tmp_path / "d/loop").symlink_to(tmp_path / "d")
    found = cs.read([tmp_path / "first", str(tmp_path / "d")])
    assert [each.sequence for each in found] == ["first", "d/a", "d/b/c", "d/z"]


def test_reading_stops_at_the_size_limit(record, monkeypatch):
    monkeypatch.setattr(sources, "MOST_BYTES", 10)
    assert record("a", b"a" * 10).sequence == "a" * 10
    with pytest.raises(ValueError, match="excerpt"):
        record("a", b"a" * 11)


@pytest.mark.parametrize("place", [0, 3, 12, -6])
def test_a_short_last_stream_that_is_damaged_is_refused(record, suffix, place):
    last = bytearray(PACKERS[suffix](CONTENT))
    last[place] ^= 0xF0
    with pytest.raises(ValueError, match=r"damaged|cut short"):
        record("a", PACKERS[suffix](CONTENT) + last)


def test_padding_between_and_after_streams_is_passed_over(record, suffix):
    streams = [PACKERS[suffix](part) for part in (b"one ", b"", b"two")]
    assert record("a", bytes(8).join([*streams, b""]), unit="byte").sequence == b"one two"
