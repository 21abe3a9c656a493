import pytest

from compstruct._version import __version__

EVOLVE = "evolve strings --out run"


def test_version(command):
    assert command("--version") == (0, f"compstruct {__version__}\n", "")


@pytest.mark.parametrize("path", ["", "measure", "evolve", "evolve strings", "demo"])
def test_every_command_has_help(command, path):
    status, out, err = command(*path.split(), "--help")
    assert (status, err) == (0, "")
    assert out.startswith(f"Usage: compstruct {path}")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Missing command"),
        ("mesure", "mesure"),
        ("measure", "there is no input"),
        ("measure --jsno", "--jsno"),
        ("measure --text", "--text"),
        ("measure --text short", "8"),
        ("measure absent.txt", "absent.txt: no such file"),
        ("measure .", "folder"),
        ("measure a b --workers 0", "workers"),
        ("evolve", "Missing command"),
        ("evolve strings", "--out"),
        (f"{EVOLVE} --preset slow", "quick"),
        (f"{EVOLVE} --objective beauty", "structure"),
        (f"{EVOLVE} --generations many", "--generations"),
        (f"{EVOLVE} --generations -1", "generations"),
        (f"{EVOLVE} --population 0", "population"),
        (f"{EVOLVE} --p 0", "p must"),
        (f"{EVOLVE} --p nan", "p must"),
        (f"{EVOLVE} --length 7", "8"),
        (f"{EVOLVE} --length 8 --symbols 2 --preset paper", "only 256 strings"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(command, tmp_path, arguments, cause):
    status, out, err = command(*arguments.split())
    assert (status, out) == (2, "")
    (line,) = err.splitlines()
    assert line.startswith("compstruct: ")
    assert cause in line
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "argument"), [("measure", "FILE..."), ("report", "DIR..."), ("resume", "DIR")]
)
def test_help_lists_arguments_without_their_python_types(command, name, argument):
    assert f"Arguments:\n  {argument}  " in command(name, "--help").out
