import json
import tracemalloc
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

import compstruct as cs

TEXT = "the café cat sat on the mat,\nand the café rat sat on the hat"


def test_json_gives_the_numbers_of_the_library(command):
    Path("cat.txt").write_text(TEXT, encoding="utf-8")
    status, out, err = command("measure", "cat.txt", "--json")
    profile = cs.profile(TEXT)
    assert (status, err, profile.tree.is_cut, len(profile.patterns) > 0) == (0, "", False, True)
    assert json.loads(out) == {
        "format_version": 1,
        "source": "cat.txt",
        "name": "cat.txt",
        "format": "text",
        "unit": "char",
        "encoding": "utf-8",
        "notes": [],
        "coder": "growth",
        "method": "exact",
        "level_methods": ["exact"] * 3,
        "size": len(TEXT),
        "score": profile.score,
        "levels": profile.levels.tolist(),
        "level_widths": profile.tree.level_widths.tolist(),
        "model_bits": profile.model_bits,
        "data_bits": profile.data_bits,
        "pattern_count": len(profile.patterns),
        "patterns": [
            {name: getattr(pattern, name) for name in ("text", "length", "scale", "bits", "saved_bits")}
            | {"places": pattern.places.tolist()}
            for pattern in profile.patterns
        ],
        "settings": cs.Objective().settings(TEXT),
    }


def test_a_file_and_the_same_literal_agree(command):
    Path("cat.txt").write_text(TEXT + "\n", encoding="windows-1252", newline="\r\n")
    file, literal = map(json.loads, command("measure", "cat.txt", "--text", TEXT, "--json").out.splitlines())
    assert file["encoding"] == "windows-1252"
    assert literal == file | {"source": "--text", "name": "--text", "encoding": None}


def test_the_table_says_how_the_file_was_read(command):
    Path("cat.txt").write_text("\ufeff" + TEXT, encoding="utf-16-be")
    title, summary, *_ = command("measure", "cat.txt").out.splitlines()
    assert title == f"cat.txt: {len(TEXT)} characters, read as utf-16"
    assert f"{cs.profile(TEXT).score:.4f}" in summary


def test_a_bad_file_is_reported_and_the_rest_are_measured(command):
    for name, content in {"first": TEXT, "empty": "", "last": TEXT}.items():
        Path(name).write_text(content, encoding="utf-8")
    status, out, err = command("measure", "first", "empty", "last", "--json")
    assert status == 2
    assert [json.loads(line)["source"] for line in out.splitlines()] == ["first", "last"]
    assert err == "compstruct: empty: it is empty; give some text\n"


def test_names_are_neither_markup_nor_terminal_commands(command):
    Path("[bold]{x}.txt").write_text(TEXT, encoding="utf-8")
    _, out, err = command("measure", "[bold]{x}.txt", "two\nlines\x1b[2J\u202e")
    assert out.startswith("[bold]{x}.txt: ")
    assert err.startswith(r"compstruct: two\nlines\x1b[2J\u202e: ")


def test_wildcards_are_expanded_where_the_shell_did_not(command):
    for name in ("b[1].txt", "a.txt", "c.dat"):
        Path(name).write_text("abcdabcd" * 4)

    def sources(*arguments):
        return [
            json.loads(line)["source"] for line in command("measure", "--json", *arguments).out.splitlines()
        ]

    assert (sources("*.txt"), sources("b[1].t?t")) == (["a.txt", "b[1].txt"], ["b[1].txt"])
    assert "*.fa" in command("measure", "*.fa").err


@pytest.mark.parametrize("form", ["--json", "--csv"])
def test_windows_are_printed_without_holding_them_all_as_text(command, monkeypatch, form):
    Path("long.txt").write_text("abcdabce" * 1250)
    peaks = []
    for step in (8, 1):
        with Path("out").open("w") as file, monkeypatch.context() as patched:
            patched.setattr("sys.stdout", file)
            tracemalloc.start()
            status = command("measure", "long.txt", "--window=8", f"--step={step}", form).status
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    lines = Path("out").read_text().splitlines()
    assert (status, len(json.loads(lines[0])["windows"] if form == "--json" else lines[1:])) == (0, 9993)
    assert peaks[1] - peaks[0] < 9993 * 300  # a window takes over 700 bytes as Python's objects


def test_rows_that_wait_for_the_last_input_show_progress(command, monkeypatch):
    monkeypatch.setattr("compstruct._util.progress.time", SimpleNamespace(monotonic=count(0, 60).__next__))
    assert "2 inputs done" in command("measure", "--text=abcdabcd", "--text=abababab", "--csv").err
