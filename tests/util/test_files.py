import errno
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import compstruct as cs
from compstruct._util.files import locked, write_output
from tests.cli.conftest import command  # noqa: F401

TEXT = "the cat sat on the mat, and the rat sat on the hat; " * 3
GENOME = cs.CPPN(nodes=[(key, "tanh", 0, 1) for key in range(3)], connections=[])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")


@pytest.fixture
def full_disk(monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fail)


@pytest.mark.parametrize(
    "arguments",
    [
        ["measure", "text.txt", "--grammar", "out.json"],
        ["measure", "text.txt", "--grammar", "out.dot"],
        ["measure", "text.txt", "--report", "out.html"],
        ["coders", "text.txt", "--coder", "grammar", "--figure", "out.svg"],
    ],
)
def test_a_commands_failed_write_keeps_the_earlier_file(command, full_disk, arguments):  # noqa: F811
    path, earlier = Path(arguments[-1]), b'<meta name="generator" content="compstruct'
    path.write_bytes(earlier)
    Path("text.txt").write_text(TEXT)
    status, _, err = command(*arguments)
    assert (status, path.read_bytes(), len(list(Path().iterdir()))) == (2, earlier, 2)
    assert f"No space left on device: '{path}'" in err


@pytest.mark.parametrize("write", [GENOME.save, lambda path: cs.write_tune(TEXT, path)])
def test_a_functions_failed_write_keeps_the_earlier_file(tmp_path, full_disk, write):
    (path := tmp_path / "out.wav").write_bytes(b"earlier")
    with pytest.raises(OSError, match=r"out\.wav"):
        write(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"earlier", [path])


@posix_only
def test_a_link_a_mode_and_a_pipe_stay_what_they_are(tmp_path):
    real, link, pipe = tmp_path / "real", tmp_path / "link", tmp_path / "pipe"
    real.touch(0o600)
    link.symlink_to(real)
    write_output(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)

    os.mkfifo(pipe)
    threading.Thread(target=write_output, args=[pipe, b"piped"]).start()
    assert (pipe.read_bytes(), pipe.is_fifo()) == (b"piped", True)


def test_a_file_that_is_held_for_a_moment_is_tried_again(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "in use")] * 2, os.replace

    def replacing(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr("os.replace", replacing)
    write_output(tmp_path / "out", b"new")
    assert ((tmp_path / "out").read_bytes(), refusals) == (b"new", [])


@posix_only
@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks_gets_a_warning(tmp_path, monkeypatch, number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", fail)
    with pytest.warns(UserWarning, match="cannot lock"), locked(tmp_path):
        pass


def test_the_next_write_removes_a_killed_writers_draft_of_that_file(tmp_path):
    killed = "import os, sys, compstruct as cs; os.fsync = os._exit; cs.History(['abc']).save(sys.argv[1])"
    subprocess.run([sys.executable, "-c", killed, tmp_path / "h"], check=False)
    [draft] = tmp_path.iterdir()
    write_output(tmp_path / "other", b"")
    assert draft.exists()
    write_output(tmp_path / "h", b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["h", "other"]


@posix_only
def test_a_writer_that_another_overtakes_succeeds(tmp_path, monkeypatch):
    def overtake(descriptor):
        monkeypatch.undo()
        write_output(tmp_path / "h", b"later")

    monkeypatch.setattr("os.fsync", overtake)
    write_output(tmp_path / "h", b"earlier")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"later"]
