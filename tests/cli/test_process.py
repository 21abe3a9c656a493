"""What only a real process shows: streams, signals and imports."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import compstruct as cs

COMMAND = [sys.executable, "-m", "compstruct"]
TEXT = "the cat sat on the mat, and the rat sat on the hat; " * 3
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_no_public_name_loads_a_heavy_library():
    heavy = {"rich", "typer", "PIL", "matplotlib", "torch", "numba", "neat", "distributed", "pygments"}
    assert not heavy & loaded_by("from compstruct import *; score(['abcdabcd'])")


def test_a_first_score_and_the_help_load_only_what_they_need():
    assert not {"compstruct.runs", "compstruct.io"} & loaded_by(
        "import compstruct as cs; cs.score(['abcdabcd'])"
    )
    assert "compstruct.api" not in loaded_by("from compstruct.cli import main; main(['--help'])")


def test_the_stubs_list_of_names_is_the_packages():
    stub = {"__package__": "compstruct", "__name__": "compstruct"}
    exec(Path(cs.__file__).with_suffix(".pyi").read_text(), stub)
    assert sorted(stub["__all__"]) == sorted(cs.__all__)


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
@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (1, 129)]
)  # 1: SIGHUP
def test_a_signal_saves_the_run_and_says_how_to_resume(tmp_path, number, status):
    with subprocess.Popen(
        [*COMMAND, "evolve", "strings", "--generations", "1000000", "--out", tmp_path],
        stderr=subprocess.PIPE,
        text=True,
        # A background job starts with Ctrl-C ignored, and its children would inherit that.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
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


@posix_only
def test_a_run_is_saved_when_its_terminal_closes(tmp_path):
    terminal, end = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "evolve", "strings", "--generations", "1000000", "--out", tmp_path],
        stderr=end,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        try:
            os.close(end)
            while b"best" not in os.read(terminal, 1024):
                pass
            os.close(terminal)
            process.send_signal(signal.SIGHUP)
            process.wait(60)
        finally:
            process.kill()
    assert cs.Run.load(tmp_path).stop_reason == "interrupt"


@posix_only
def test_a_closed_pipe_does_not_cost_the_page(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        arguments = ["measure", "--text", TEXT, "--text", TEXT[::-1], "--report", tmp_path / "page.html"]
        done = subprocess.run([*COMMAND, *arguments], stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, f"The page is {tmp_path / 'page.html'}\n")
    assert "2 inputs" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("library", ["typer", "numpy"])
def test_ctrl_c_while_the_libraries_load_is_no_traceback(library):
    script = f"""
import runpy, sys
def interrupt(event, details):
    if event == "import" and details[0] == {library!r}:
        raise KeyboardInterrupt
sys.addaudithook(interrupt)
runpy.run_module("compstruct", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "measure", "--text", TEXT], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
