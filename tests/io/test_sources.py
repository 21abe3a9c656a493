import gzip
import os

import pytest

import compstruct as cs
from compstruct.io import sources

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
    monkeypatch.setattr(sources, "_MOST_UNPACKED_BYTES", 100)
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


def test_reading_stops_at_the_size_limit(record, monkeypatch):
    monkeypatch.setattr(sources, "_MOST_BYTES", 10)
    assert record("a", b"a" * 10).sequence == "a" * 10
    with pytest.raises(ValueError, match="excerpt"):
        record("a", b"a" * 11)
