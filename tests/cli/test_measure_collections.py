import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs

PHRASE = "the quick brown fox jumps over the lazy dog"
TEXTS = {"a.txt": f"one\ntwo {PHRASE}", "b.txt": f"{PHRASE} !\nend", "c.txt": f"x\ny\n  {PHRASE} ?"}
ROUTES = [["open", "check", "pay", "pack", "ship", "close"], ["open", "ask", "wait", "ask", "deny", "file"]]
CASES = {f"c{n}": ROUTES[n % 3 == 0] for n in range(30)}


@pytest.fixture
def texts(command):
    for name, text in TEXTS.items():
        Path(name).write_text(text)
    return list(TEXTS)


def interleaved():
    turns = [case for case, route in CASES.items() for _ in route]
    random.Random(0).shuffle(turns)
    left = {case: iter(route) for case, route in CASES.items()}
    return [(case, next(left[case])) for case in turns]


def test_together_is_one_collection_in_any_order(command, texts):
    found = [
        json.loads(command("measure", *names, "--together", "--json").out) for names in (texts, texts[::-1])
    ]
    assert found[0]["score"] == found[1]["score"] == cs.profile(cs.Collection(TEXTS)).score > 0
    assert {item["item"]: item["size"] for item in found[0]["items"]} == {k: len(v) for k, v in TEXTS.items()}
    for pattern in found[0]["patterns"]:
        for item, (start, stop) in zip(pattern["items"], pattern["places"], strict=True):
            assert TEXTS[item][start:stop] == pattern["text"]


@pytest.mark.parametrize("unit", ["char", "word", "token"])
def test_places_name_their_item_with_line_and_column(command, texts, unit):
    out = command("measure", *texts, "--together", "--explain", "--unit", unit).out
    assert "3 inputs: a collection of 3 items" in out
    assert PHRASE in out
    assert "a.txt:2:5; b.txt:1:1; c.txt:3:3" in out


def test_the_papers_rules_name_their_items(command, texts):
    call = "measure", *texts, "--together", "--explain", "--coder", "paper"
    rules = [rule for join in json.loads(command(*call, "--json").out)["joins"] for rule in join["rules"]]
    assert rules
    for rule in rules:
        for item, start in zip(rule["items"], rule["positions"], strict=True):
            assert TEXTS[item].startswith(rule["text"], start)
    assert "uses at " in command(*call).out
    assert "b.txt:1:" in command(*call).out


def test_a_collection_is_one_row_and_takes_shuffles(command, texts):
    [row] = csv.DictReader(command("measure", *texts, "--together", "--null", "19", "--csv").out.splitlines())
    assert (int(row["size"]), float(row["score_p_value"])) == (sum(map(len, TEXTS.values())), 0.05)


def test_records_are_items_even_under_one_name_and_keep_their_placeholders(command):
    gene = "ACGGTCATTGCAAGTCCGATAGCTTAGGCA"
    Path("x.fa").write_text(f">a\n{gene}\n>a\nNNN{gene}\n>b\n{gene}\n")
    found = json.loads(command("measure", "x.fa", "--together", "--json").out)
    assert found["score"] == cs.profile(cs.Collection([gene] * 3)).score
    assert found["patterns"][0]["items"] == ["x.fa, record a", "x.fa, record a (2)", "x.fa, record b"]
    assert found["patterns"][0]["places"][1] == [3, 33]


@pytest.mark.parametrize("name", ["log.csv", "log.jsonl", "log.json"])
def test_group_gathers_the_cases_however_they_interleave(command, name):
    objects = [{"case": case, "step": step} for case, step in interleaved()]
    Path("log.csv").write_text("\n".join(map(",".join, [("case", "step"), *interleaved()])))
    Path("log.jsonl").write_text("\n".join(map(json.dumps, objects)))
    Path("log.json").write_text(json.dumps(objects, indent=1))
    [log] = cs.read(name, column="step", group="case")
    assert {case: item.sequence for case, item in log.items.items()} == CASES
    call = "measure", name, "--column", "step", "--group", "case"
    expected = cs.profile(cs.Collection(CASES)).score
    assert json.loads(command(*call, "--json").out)["score"] == cs.profile(log.sequence).score == expected > 0
    assert " at 0; c" in command(*call, "--explain").out
    assert "a collection of 60 items" in command(*call, name, "--together").out


def test_a_missing_event_or_case_is_an_error_unless_it_is_skipped(command):
    Path("log.csv").write_text("case,code\na,1\nb,NA\na,2\n,3\nb,4\n")
    with pytest.raises(ValueError, match="line 5 holds no value for its case"):
        cs.read("log.csv", column="code", group="case")
    [log] = cs.read("log.csv", column="code", group="case", missing="skip")
    assert {case: item.sequence for case, item in log.items.items()} == {"a": [1, 2], "b": [4]}
    assert log.notes[-1] == "2 missing values skipped"


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--together", "--window", "8"], "do not go together"),
        (["--together", "--robustness"], "do not go together"),
        (["--together", "ids.npy"], "so they share no symbol"),
        (["--group", "case"], "--group needs --column"),
    ],
)
def test_what_cannot_apply_is_refused_in_one_line(command, texts, options, problem):
    np.save("ids.npy", np.arange(20))
    status, out, err = command("measure", *texts, *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert problem in err


@pytest.mark.parametrize("name", ["measure", "decompose", "pairwise", "curriculum"])
def test_the_coder_paper_is_the_papers_coder(command, texts, name):
    found = command(name, *texts, "--coder", "paper", "--json")
    assert found.status == 0
    assert found.out == command(name, *texts, "--coder", "grammar", "--json").out


def test_the_coder_paper_is_compared_bred_for_and_resumed(command, texts):
    trial = command("coders", *texts, "--coder", "paper", "--no-predictions", "--json").out.splitlines()[1]
    assert json.loads(trial)["settings"]["coder"]["name"] == "grammar"
    assert command("evolve", "strings", "--coder", "paper", "--generations", "2", "--out", "run").status == 0
    assert command("resume", "run", "--coder", "paper", "--generations", "4").status == 0


def test_byte_strings_are_text(command):
    np.save("words.npy", np.array([b"to", b"be", b"or", b"not", b"\xff"] * 9))
    text = json.loads(command("measure", "words.npy", "--json").out)["patterns"][0]["text"]
    assert set(text) == {"to", "be", "or", "not", "\\xff"}


def test_long_lines_that_all_differ_get_one_plain_note(command):
    Path("soup.txt").write_text("\n".join(f"{PHRASE} {n}" for n in range(20)))
    status, _, err = command("measure", "soup.txt", "soup.txt", "--unit", "line", "--null", "3")
    assert (status, err.count("\n")) == (0, 1)
    assert "--unit word" in err
    assert "cs." not in err


def test_events_that_recur_get_a_note_on_how_to_read_them_as_one_sequence(command):
    Path("log.jsonl").write_text("\n".join(json.dumps({"event": f"{step} ticket"}) for step in ROUTES[0] * 9))
    assert "--format table" in command("measure", "log.jsonl", "--column", "event").err
    status, out, err = command("measure", "log.jsonl", "--column", "event", "--format", "table", "--json")
    assert (status, err, json.loads(out)["size"]) == (0, "", 54)


def test_a_stray_cell_leaves_two_columns_alike_in_pairs_and_in_a_history(command):
    cells = "\n".join(map(str, random.Random(0).choices(range(9), k=200)))
    Path("a.csv").write_text(f"code\n{cells}\n99")
    Path("b.csv").write_text(f"code\n{cells}\n?")
    Path("c.csv").write_text(f"code\n{cells}\n98")

    def last(field, *arguments):
        return json.loads(command(*arguments, "--column", "code", "--json").out.splitlines()[-1])[field]

    shared = [last("shared_bits", "pairwise", "a.csv", other)[0] for other in ("b.csv", "c.csv")]
    assert shared[0] == shared[1] > 0
    last("bits", "curriculum", "a.csv", "--history", "h")
    assert last("copy_share", "curriculum", "--next", "b.csv", "--history", "h") > 0.9
