"""`measure --unit tree`."""

import json
from pathlib import Path

import pytest

from tests.api.test_programs import JAVASCRIPT, PYTHON, C, clone
from tests.cli.test_report import page_facts

TREES = [f"(f (g x 1) (h y 2) {n})" for n in range(4)]


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def test_explain_shows_rules_as_code_with_their_lines(command):
    write("a.py", clone(PYTHON, 0) + clone(PYTHON, 1))
    for options in ([], ["--tree", "balanced"]):
        status, out, err = command("measure", "a.py", "--unit", "tree", "--explain", *options)
        assert (status, err) == (0, "")
        assert "nodes, read as utf-8, parsed as python" in out
        assert "coder library" in out
        assert "    lines 2-8\n    lines 10-16\n      def R0(p1, p2, p3):\n          def p1(items):\n" in out


@pytest.mark.parametrize(
    ("name", "text", "options", "code", "lines"),
    [
        ("a.c", clone(C, 0) + clone(C, 1), [], "int p1(struct item", [[2, 8], [10, 16]]),
        ("a.mjs", clone(JAVASCRIPT, 0) + clone(JAVASCRIPT, 1), [], "function p1(", [[2, 8], [10, 16]]),
        ("a.json", json.dumps(TREES), [], "(f (g x 1) (h y 2) p1)", [[1, 1], [2, 2], [3, 3], [4, 4]]),
        ("a.txt", "\n\n".join(TREES), ["--language", "sexpr"], "(define", [[1, 1], [3, 3], [5, 5], [7, 7]]),
    ],
)
def test_json_has_each_rule_s_code_and_lines(command, name, text, options, code, lines):
    write(name, text)
    record = json.loads(command("measure", name, "--unit", "tree", "--json", *options).out)
    assert (record["unit"], record["coder"]) == ("tree", "library")
    assert code in record["patterns"][0]["text"]
    assert record["patterns"][0]["lines"] == lines


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.py", "x = 1\ny = = 2", "a.py: line 2: invalid syntax"),
        ("a.c", "int a;\nint b c d = ;", "a.c: line 2: this does not parse as c"),
        ("a.lisp", "\n(a", "a.lisp: line 2: this ( is never closed"),
        ("a.json", '[\n"(a)",,]', "a.json: line 2 is not valid JSON"),
        ("a.json", '["a", "(b"]', "a.json: entry 2, line 1"),
        ("a.json", '{"a": 1}', "no list of s-expressions"),
        ("a.json", "[null]", "no atom of an s-expression"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.klingon", "x", "pip install tree-sitter-klingon"),
        ("a", "x", "give --language"),
    ],
    ids=range(10),
)
def test_a_file_that_does_not_parse_is_reported_and_the_others_are_measured(command, name, text, message):
    write(name, text)
    write("good.py", clone(PYTHON, 0))
    status, out, err = command("measure", name, "good.py", "--unit", "tree")
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert out.startswith("good.py: ")


def test_a_folder_gives_the_files_that_have_a_parser(command):
    for name, text in {
        "a.py": clone(PYTHON, 0),
        "b.c": clone(C, 0),
        "c.json": "{}",
        "README.md": "Hi.",
    }.items():
        write(f"src/{name}", text)
    status, out, err = command("measure", "src", "--unit", "tree", "--json")
    assert status == 0
    assert [json.loads(line)["name"] for line in out.splitlines()] == ["a.py", "b.c"]
    assert "Skipped 2" in err


def test_a_program_gets_a_page_and_no_grammar(command):
    write("a.py", clone(PYTHON, 0) + clone(PYTHON, 1))
    assert command("measure", "a.py", "--unit", "tree", "--report", "a.html").status == 0
    assert page_facts("a.html")[0]["patterns"][0]["code"].startswith(
        "def R0(p1, p2, p3):\n    def p1(items):"
    )
    status, _, err = command("measure", "a.py", "--unit", "tree", "--grammar", "a.json")
    assert status == 2
    assert "--grammar needs a coder that fits grammars" in err


def test_a_package_is_measured_together_without_the_file_that_does_not_parse(command):
    files = {
        "a.py": clone(PYTHON, 0),
        "b.py": "\n" + clone(PYTHON, 1),
        "bad.py": "def",
        "doc.py": '"A package."',
    }
    for name, text in files.items():
        write(f"src/{name}", text)
    a, b = str(Path("src/a.py")), str(Path("src/b.py"))
    status, out, err = command("measure", "src", "--unit", "tree", "--together", "--explain")
    assert (status, err.count("\n")) == (2, 1)
    assert "bad.py: line 1" in err
    assert f"    {a}:2-8\n    {b}:3-9\n      def R0(p1, p2, p3):\n" in out
    [rule] = json.loads(command("measure", "src", "--unit", "tree", "--together", "--json").out)["patterns"]
    assert (rule["items"], rule["lines"]) == ([a, b], [[2, 8], [3, 9]])


@pytest.mark.parametrize(("option", "coder"), [("--coder=growth", "growth"), ("--preset=paper", "grammar")])
def test_another_coder_can_be_chosen(command, option, coder):
    write("a.py", clone(PYTHON, 0) + clone(PYTHON, 1))
    assert json.loads(command("measure", "a.py", "--unit", "tree", "--json", option).out)["coder"] == coder
