"""What only a real process shows: streams, signals and imports."""

import json
import os
import signal
import subprocess
import sys

import pytest

import compstruct as cs

COMMAND = [sys.executable, "-m", "compstruct"]
TEXT = "the cat sat on the mat, and the rat sat on the hat; " * 3
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_importing_the_package_loads_no_display_library():
    code = "import sys, compstruct; print(*{'rich', 'typer', 'PIL', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_standard_input_and_an_ascii_only_output(tmp_path):
    (tmp_path / "café.txt").write_text(TEXT)
    out = subprocess.check_output(
        [*COMMAND, "measure", "-", tmp_path / "café.txt"],
        input=TEXT.encode(),
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    ).decode("ascii")
    assert out.startswith(f"-: {len(TEXT)} characters")
    assert r"caf\xe9.txt" in out
    assert "#" in out


@posix_only
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = subprocess.run([*COMMAND, "measure", "--text", TEXT], stdout=pipe, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


@posix_only
@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_saves_the_run_and_says_how_to_resume(tmp_path, number, status):
    with subprocess.Popen(
        [*COMMAND, "evolve", "strings", "--generations", "1000000", "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        # A background job starts with Ctrl-C ignored, and its children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert process.stderr.readline().startswith("generation 0/")
            with pytest.raises(ValueError, match="in use"):
                cs.resume(tmp_path)
            process.send_signal(number)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    generation = json.loads((tmp_path / "result.json").read_text())["generation"]
    assert (process.returncode, err) == (
        status,
        f"Interrupted; generation {generation} is saved in {tmp_path}; "
        f"to continue, run: compstruct resume {tmp_path}\n",
    )
