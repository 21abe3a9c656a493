import errno
import io
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from compstruct.io.npy import array_in
from compstruct.runs import checkpoint
from tests.runs.helpers import contents, outcome, small_search, stop_at


def evolve(folder, **options):
    return cs.evolve(small_search(), cs.Objective(), generations=12, out=folder, **options)


@pytest.fixture
def folder(tmp_path):
    """A run that is to reach generation 12, with checkpoints at 0 and 9."""
    evolve(tmp_path / "run", callback=stop_at(9))
    return tmp_path / "run"


@pytest.fixture
def whole(tmp_path):
    evolve(tmp_path / "whole")
    return outcome(tmp_path / "whole")


def flip(path, place=-100):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize("harm", [flip, truncate, Path.unlink])
@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("checkpoint.npz", "checkpoint-previous.npz, at generation 0"),
        ("run.json", "checkpoint.npz, at generation 9"),
        ("history/000000004.npy", "history.csv"),
    ],
)
def test_a_damaged_file_is_named_and_made_good(folder, whole, harm, name, remedy):
    harm(folder / name, *([-20] if harm is flip else []))
    with pytest.warns(UserWarning, match=f"{Path(name).name} is (damaged|missing).*{remedy}"):
        cs.resume(folder)
    assert outcome(folder) == whole


@pytest.mark.parametrize(
    ("old", "new"),
    [(b"}", b" "), (b"(4,), }  ", b"(2, 2), }"), (b"(4,), }" + b" " * 14, b"(4%b,), }" % (b"0" * 14))],
)
def test_a_block_of_history_with_a_damaged_header_is_made_good(folder, whole, old, new):
    path = folder / "history/000000004.npy"
    path.write_bytes(path.read_bytes().replace(old, new, 1))
    with pytest.warns(UserWarning, match=r"4\.npy is damaged.*history\.csv"):
        cs.resume(folder)
    assert outcome(folder) == whole


@pytest.mark.parametrize(
    "edit",
    [
        lambda values, arrays: arrays["strings"].fill(4),
        lambda values, arrays: values["plan"]["objective"].pop("coder"),
        lambda values, arrays: values["record"]["environments"][0].pop("versions"),
        lambda values, arrays: values["history_blocks"][0].update(rows="4"),
    ],
)
def test_an_impossible_state_is_damage_whatever_its_checksum(folder, edit):
    state = checkpoint.read_sealed_archive(folder / "checkpoint.npz")
    edit(*state)
    (folder / "checkpoint.npz").write_bytes(checkpoint.sealed_archive(*state))
    with pytest.warns(UserWarning, match=r"checkpoint\.npz is damaged.*falling back"):
        assert cs.Run.load(folder).generation == 0


def test_a_flipped_bit_anywhere_in_a_checkpoint_is_seen(folder):
    for place in range(0, (folder / "checkpoint.npz").stat().st_size, 37):
        flip(folder / "checkpoint.npz", place)
        with pytest.warns(UserWarning, match="checksum"):
            assert cs.Run.load(folder).generation == 0
        flip(folder / "checkpoint.npz", place)


def test_a_damaged_checkpoint_never_replaces_the_sound_one(folder):
    truncate(folder / "checkpoint.npz")
    sound = (folder / "checkpoint-previous.npz").read_bytes()
    with pytest.warns(UserWarning, match="falling back"):
        cs.resume(folder, generations=0)
    assert (folder / "checkpoint-previous.npz").read_bytes() == sound


def refused(folder, message):
    before = contents(folder)
    for call in (cs.resume, cs.Run.load):
        with pytest.raises(ValueError, match=message):
            call(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("harm", [truncate, Path.unlink])
def test_without_a_sound_checkpoint_nothing_is_overwritten(folder, harm):
    harm(folder / "checkpoint.npz")
    harm(folder / "checkpoint-previous.npz")
    refused(folder, "checkpoint.npz is .*previous.npz is .*new folder")


@pytest.mark.parametrize("name", ["run.json", "checkpoint.npz"])
def test_a_newer_format_is_refused_not_taken_for_damage(folder, tmp_path, monkeypatch, name):
    with monkeypatch.context() as later:
        later.setattr(checkpoint, "FORMAT_VERSION", 3)
        evolve(tmp_path / "newer")
    shutil.copy(tmp_path / "newer" / name, folder)
    refused(folder, "format 3.*upgrade")


def test_another_runs_checkpoint_is_refused(folder, tmp_path):
    cs.evolve(small_search(), cs.Objective("structure"), generations=1, out=tmp_path / "other")
    shutil.copy(tmp_path / "other" / "checkpoint.npz", folder)
    refused(folder, "another run")


def test_a_pickled_array_is_not_loaded():
    file = io.BytesIO()
    np.save(file, np.array([{}]), allow_pickle=True)
    with pytest.raises(ValueError, match="pickled"):
        array_in(file.getvalue())


def test_windows_line_ends_are_no_damage(folder, whole):
    for path in (folder / "run.json", folder / "history.csv"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    cs.resume(folder)
    assert contents(folder)["history.csv"] == whole["history.csv"]


@pytest.mark.filterwarnings("ignore:cannot write .*No space")
@pytest.mark.parametrize("writes", range(8))
def test_a_disk_that_fills_at_any_write_loses_nothing_saved(folder, whole, monkeypatch, writes):
    count = itertools.count()

    def filling(descriptor):
        if not os.path.isdir(descriptor) and next(count) >= writes:  # noqa: PTH112
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr("os.fsync", filling)
        with pytest.raises(OSError, match=r"(?s)No space.*generation \d+ is saved.*compstruct resume"):
            cs.resume(folder, checkpoint_every=0)
    assert cs.Run.load(folder).generation >= 9
    cs.resume(folder, checkpoint_every=60)
    assert outcome(folder) == whole
