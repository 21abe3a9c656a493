"""What the commands make of folders, placeholders and excerpts of chromosomes."""

import json
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from tests.cli.test_report import page_facts

DNA = "".join(np.random.default_rng(0).choice(list("ACGT"), 1024))
REPEATS = "GATTACAGGC" * 13


def fasta(**records):
    Path("a.fa").write_text("".join(f">{name}\n{residues}\n" for name, residues in records.items()))
    return "a.fa"


def fields(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize("coder", ["grammar", "context"])
def test_unknown_bases_are_no_structure_unless_they_are_counted(command, coder):
    measure = "measure", fasta(a=DNA[:100] + "N" * 300 + DNA[400:]), "--coder", coder, "--null=19", "--json"
    [found], [counted] = fields(command(*measure)), fields(command(*measure, "--missing=keep"))
    assert (found["size"], found["notes"]) == (1024, ["300 placeholders (N)"])
    assert found["null"]["score_p_value"] > 0.05 == counted["null"]["score_p_value"]


def test_no_command_makes_a_rule_of_them(command):
    path = fasta(a="N" * 90 + REPEATS + "-" * 40 + REPEATS)
    [found] = fields(command("measure", path, "--explain", "--json", "--grammar=g.json", "--report=p.html"))
    assert found["patterns"]
    assert all(set(own["text"]) <= set("ACGT") and own["places"][0][0] >= 90 for own in found["patterns"])
    [paper] = fields(command("measure", path, "--explain", "--json", "--coder=grammar"))
    rules = [rule for join in paper["joins"] for rule in join["rules"]]
    assert rules
    assert all(set(rule["text"]) <= set("ACGT") and min(rule["positions"]) >= 90 for rule in rules)
    assert cs.Grammar.from_json(Path("g.json").read_text()).expand() == REPEATS * 2
    [facts] = page_facts("p.html")
    assert min(own["starts"][0][0] for own in facts["patterns"]) == 90

    [best] = fields(command("decompose", path, "--grain=20", "--json"))
    tree = cs.Tree.from_cuts(best["cuts"])
    leaves = tree.layout.spans[np.diff(tree.layout.first_part) == 0, 0].tolist()
    assert (tree.shape, min(leaves)) == ((390,), [0, 110])

    gapped = command("pairwise", fasta(a=DNA[:64] + "N" * 64, b="N" * 64 + DNA[64:128]))
    plain = command("pairwise", fasta(a=DNA[:64], b=DNA[64:128]))
    assert gapped.out.split("new bits")[1] == plain.out.split("new bits")[1]


@pytest.mark.parametrize(
    ("step", "intervals"), [(64, [(0, 64), (256, 320)]), (32, [(0, 48), (48, 96), (224, 272), (272, 320)])]
)
def test_windows_of_placeholders_leave_a_gap_in_the_track(command, step, intervals):
    path = fasta(a=DNA[:64] + "N" * 192 + DNA[:64] + "N" * 5)
    status, out, err = command("measure", path, "--window=64", f"--step={step}", "--bedgraph")
    assert [tuple(map(int, line.split("\t")[1:3])) for line in out.splitlines()] == intervals
    assert status == 0
    assert f"5 residues at the end; no score for {3 if step == 64 else 5} windows of placeholders" in err


@pytest.mark.parametrize(
    ("name", "chromosome", "start"),
    [
        ("chr2:5001-5128", "chr2", 5000),
        ("chr2:5,001-5,128", "chr2", 5000),
        ("gene::chr2:5000-5128(+)", "chr2", 5000),
        ("chr2:5000-5128(-)", "chr2:5000-5128(-)", 0),
        ("run:1-2", "run:1-2", 0),
    ],
)
def test_an_excerpt_has_its_place_on_the_chromosome(command, name, chromosome, start):
    path = fasta(**{name: DNA[:128], "chr2:1-64": DNA[:64]})
    status, out, _ = command("measure", path, "--window=64", "--bedgraph", "--track", 'my "x"')
    header, first, _, other = out.splitlines()
    assert (status, header) == (0, 'track type=bedGraph name="my  x "')
    assert first.split("\t")[:3] == [chromosome, str(start), str(start + 64)]
    assert other.startswith("chr2\t0\t64\t")


@pytest.mark.parametrize("name", ["measure", "pairwise"])
def test_a_folder_of_source_code_is_read_without_what_tools_left(command, name):
    Path("src/__pycache__").mkdir(parents=True)
    Path("src/__pycache__/a.pyc").write_bytes(bytes(99))
    for file, text in [("__init__.py", ""), ("a.py", REPEATS), ("b.py", DNA[:200]), ("c.md", "x")]:
        Path("src", file).write_text(text)
    outcome = command(name, "src", "--exclude", "*.md", "--json")
    assert [found["name"] for found in fields(outcome)] == ["a.py", "b.py"]
    assert [line.split(":")[0] for line in outcome.err.splitlines()] == [
        "Skipped 3 empty, generated or excluded paths"
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--column=1", "--column=2"], "more than once"),
        (["--unit=token", "--cut-before=^(def|class) "], "matches one whole token"),
        (["--tree", "[" * 5000 + "0,8" + "]" * 5000], "nested too deeply"),
    ],
    ids=range(3),
)
def test_a_refusal_names_its_cause(command, options, message):
    status, _, err = command("measure", "--text", "def f(): pass\ndef g(): pass", *options)
    assert status == 2
    assert message in err
