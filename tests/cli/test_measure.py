import json
from pathlib import Path

import compstruct as cs

TEXT = "the café cat sat on the mat,\nand the café rat sat on the hat"


def test_json_gives_the_numbers_of_the_library(command):
    Path("cat.txt").write_text(TEXT, encoding="utf-8")
    status, out, err = command("measure", "cat.txt", "--json")
    profile = cs.profile(TEXT)
    assert (status, err) == (0, "")
    assert json.loads(out) == {
        "format_version": 1,
        "source": "cat.txt",
        "name": "cat.txt",
        "format": "text",
        "unit": "char",
        "encoding": "utf-8",
        "notes": [],
        "method": "exact",
        "level_methods": ["exact"] * 3,
        "size": len(TEXT),
        "score": profile.score,
        "levels": profile.levels.tolist(),
        "level_widths": profile.tree.level_widths.tolist(),
        "model_bits": profile.model_bits,
        "data_bits": profile.data_bits,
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
    assert title == f"cat.txt: {len(TEXT)} characters, read as utf-16-be"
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
