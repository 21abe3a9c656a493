import csv
import json
import os
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs

RNG = np.random.default_rng(0)
DNA = "".join(RNG.choice(["GATTACA", "CCGT", "TATAAT", "G"], 100))[:330]


@pytest.fixture
def measure(command):
    Path("two.fa").write_text(f">chr1 first\n{DNA.lower()}\n>007\n{DNA[:100]}\n")
    Path("one.txt").write_text(DNA)
    return lambda line: command("measure", *line.split())


def table(out):
    return list(csv.DictReader(out.splitlines()))


def test_csv_has_a_row_per_record_and_goes_on_after_a_bad_one(measure):
    Path("bad.fa").write_text(f">short\nAC\n>=fine\n{DNA}")
    status, out, err = measure("two.fa absent bad.fa --csv")
    long, short, _ = rows = table(out)
    assert (status, [row["name"] for row in rows]) == (2, ["chr1", "'007", "'=fine"])
    assert [line.split(": ")[1] for line in err.splitlines()] == ["absent", "bad.fa, record short"]
    profile = cs.profile(DNA)
    assert (float(long["score"]), long["method"], long["unit"]) == (profile.score, "exact", "residue")
    assert [float(long[f"level_{i}"]) for i in range(1, 7)] == profile.levels.tolist()
    assert (short["width_4"], short["level_5"]) == ("100.0", "")


def test_reading_options_reach_the_reader_and_the_heading(measure):
    Path("t.dat").write_text("é\n" + "".join(f"{i}:{i % 5},500\n" for i in range(40)) + "9:\n", "cp850")
    options = "--column 2 --bins 9 --delimiter : --decimal comma --no-header --skip 1 --missing skip"
    status, out, err = measure(f"t.dat {options} --format table --encoding cp850")
    assert (status, err) == (0, "")
    assert out.startswith(
        "t.dat: 40 binned values, read as cp850 table, column 2, separated by ':', no header"
    )
    assert f"score {cs.profile([i % 5 for i in range(40)]).score:.4f}" in out


def test_the_method_is_named_and_can_be_forced(measure):
    Path("long.txt").write_text(DNA * 13)
    default, exact = (
        json.loads(measure(f"long.txt --json {flag}").out) for flag in ["--preset paper", "--exact"]
    )
    assert (default["method"], default["level_methods"][-2:]) == ("fast", ["exact", "fast"])
    assert (exact["method"], set(exact["level_methods"])) == ("exact", {"exact"})
    assert "fast method" in measure("long.txt --coder grammar").out


def test_null_gives_the_library_s_numbers_in_every_form(measure):
    line, tested = "one.txt --null 19 --kmer 2 --seed 4", cs.significance(DNA, surrogates=19, k=2, seed=4)
    _, out, err = measure(f"{line} --json")
    null, [row] = json.loads(out)["null"], table(measure(f"{line} --csv").out)
    assert (null["excess"], null["p_values"], err) == (tested.excess.tolist(), tested.p_values.tolist(), "")
    assert float(row["score_excess"]) == null["score_excess"] == tested.score_excess
    assert [float(row[f"p_value_{i}"]) for i in range(1, 7)] == null["p_values"]
    text = measure(line).out
    assert f"2-mer counts, seed 4: excess {tested.score_excess:+.4f}, p = {tested.score_p_value:.3g}" in text
    assert all(f"{excess:+.4f}" in text for excess in tested.excess)


@pytest.mark.parametrize(("unit", "spell"), [("char", str), ("byte", lambda text: bytes(text).decode())])
def test_explain_gives_rules_where_they_stand_in_the_input(measure, unit, spell):
    line = f"one.txt --coder grammar --explain --unit {unit}"
    joins = json.loads(measure(f"{line} --top 2 --json").out)["joins"]
    expected = cs.profile(DNA, coder="grammar").joins.top(2)
    assert [tuple(join["span"]) for join in joins] == [join.span for join in expected]
    rule = joins[0]["rules"][0]
    assert {DNA[start : start + rule["length"]] for start in rule["positions"]} == {spell(rule["text"])}
    assert repr(spell(rule["text"])) in measure(line).out


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("", "growth"),
        ("--coder growth,distinct=false", "growth,distinct=false"),
        ("--coder grammar", "grammar"),
        ("--preset paper", "grammar"),
        ("--exact", "grammar"),
        ("--coder refined", "grammar,refine=true"),
        ("--coder tests.toy:PairCoder", "tests.toy:PairCoder"),
    ],
)
def test_every_output_names_its_one_coder(measure, options, name):
    score = cs.profile(DNA, coder=name).score
    assert re.findall(r"score (\d\S+)", measure(f"one.txt {options}").out) == [f"{score:.4f}"]
    assert json.loads(measure(f"one.txt {options} --json").out)["score"] == score
    for line in (f"one.txt {options} {more}" for more in ["", "--null 3", "--window 128"]):
        assert f"coder {name}" in measure(line).out
        assert json.loads(measure(f"{line} --json").out)["coder"] == name
        assert {row["coder"] for row in table(measure(f"{line} --csv").out)} == {name}
    assert f"coder {name}" in measure(f"one.txt {options} --window 128 --bedgraph").err


@pytest.mark.parametrize(
    ("options", "tree"),
    [("", None), ("--tree balanced", cs.BalancedTree()), ("--leaf 8", cs.BalancedTree(leaf=8))],
)
def test_nothing_is_cut_unless_a_tree_is_asked_for(measure, options, tree):
    fields = json.loads(measure(f"one.txt {options} --explain --json").out)
    assert fields["levels"] == cs.profile(DNA, tree=tree).levels.tolist()
    assert "patterns" in fields
    assert ("joins" in fields) == ("join" in measure(f"one.txt {options} --explain").out) == bool(tree)


@pytest.mark.parametrize(("unit", "spell"), [("char", str), ("byte", lambda text: bytes(text).decode())])
def test_json_lists_the_leading_patterns_or_all_with_all_their_places(measure, unit, spell):
    words = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (30, 8))
    text = "".join(np.random.default_rng(1).choice(["".join(word) for word in words], 300))
    Path("words.txt").write_text(text)
    leading, few, every = (
        json.loads(measure(f"words.txt --unit {unit} --json {top}").out)
        for top in ["", "--top 3", "--top all"]
    )
    patterns = every["patterns"]
    assert leading["pattern_count"] == len(patterns) > 10
    assert (leading["patterns"], few["patterns"]) == (patterns[:10], patterns[:3])
    for shown, pattern in zip(patterns, cs.profile(text).patterns, strict=True):
        assert shown["places"] == pattern.places.tolist()
        assert {text[start:stop] for start, stop in shown["places"]} == {spell(shown["text"])}


def test_explain_gives_each_pattern_s_numbers_text_and_places(measure):
    out, patterns = measure("one.txt --explain --top 2").out, cs.profile(DNA).patterns
    assert f"{len(patterns)} patterns, by the bits saved; this shows 2, and" in out
    rows = out.splitlines()[-4:]
    for pattern, row, places in zip(patterns[:2], rows[::2], rows[1::2], strict=True):
        numbers = f"{pattern.saved_bits:.1f} {pattern.bits:.1f} {pattern.scale} {pattern.length}"
        assert row.split() == [*numbers.split(), repr(pattern.text)]
        assert places.split()[:3] == [str(len(pattern.places)), "places:", f"1:{pattern.places[0, 0] + 1}"]
    assert "no pattern to show" in measure("--text abcdefghijk --explain").out


def test_a_long_repeat_in_dna_is_found(measure):
    noise = "".join(np.random.default_rng(1).choice(list("ACGT"), 8000))
    Path("dot.fa").write_text(f">dot\n{noise[:6000]}{noise[1000:1036]}{noise[6000:]}")
    assert noise[1000:1036] in measure("dot.fa --explain").out
    assert measure("dot.fa").err == ""


@pytest.mark.parametrize("unit", ["char", "word", "token"])
def test_explain_gives_lines_and_columns_and_the_costliest_rules_first(measure, unit):
    lines = [f"{' ' * (n % 3)}total{n % 4} = add ( one , two , {n % 5} ) + three ;" for n in range(24)]
    Path("code.c").write_bytes("\r\n".join(["", *lines]).encode())
    out = measure(f"code.c --unit {unit} --explain --coder grammar").out
    rules = re.findall(r"bits  '?(\w+).*\n(?:.* from .*\n)?.* at ([\d: ]+)", out)
    assert rules
    for start, places in rules:
        for line, column in (map(int, place.split(":")) for place in places.split()):
            assert lines[line - 2][column - 1 :].startswith(start)
    for join in out.split("  join ")[1:]:
        bits = [float(price) for price in re.findall(r"^    \w+ +([\d.]+) bits", join, re.MULTILINE)]
        assert bits == sorted(bits, reverse=True) != []


@pytest.mark.parametrize("options", ["--null 1000000", "--window 100000 --step 1"])
def test_days_of_work_are_refused_at_once(measure, options):
    Path("long.txt").write_text(DNA * 1000)
    status, out, err = measure(f"long.txt --coder grammar {options}")
    assert (status, out) == (2, "")
    assert "days of CPU time, and the budget is 86,400 s" in err


def test_the_budget_can_be_set_for_shuffles_and_windows(measure):
    for options in "--null 9", "--window 64":
        assert "or raise the budget" in measure(f"one.txt {options} --budget 1e-6").err
        assert measure(f"one.txt {options} --budget 10").status == 0
    for call in partial(cs.significance, DNA), partial(cs.windows, DNA, 64):
        with pytest.raises(ValueError, match="or raise the budget"):
            call(budget=1e-6)


@pytest.mark.parametrize("coder", ["growth", "grammar"])
def test_explain_tells_tokens_with_spaces_apart(measure, coder):
    Path("log.txt").write_text("log in\nlog out\nwait\n" * 20)
    assert "log in | log out" in measure(f"log.txt --unit line --explain --coder {coder}").out
    assert "log in log out" in measure(f"log.txt --unit word --explain --coder {coder}").out


def test_windows_give_the_library_s_numbers_in_every_form(measure):
    line, found = "one.txt --window 64 --step 50", cs.windows(DNA, 64, step=50)
    expected = list(zip(found.starts.tolist(), found.stops.tolist(), found.score.tolist(), strict=True))
    fields = json.loads(measure(f"{line} --json").out)
    assert [(each["start"], each["stop"], each["score"]) for each in fields["windows"]] == expected
    assert (fields["size"], fields["trailing"], fields["score"]) == (330, 16, found.score.mean())
    _, out, err = measure(f"{line} one.txt --csv")
    assert [(int(row["start"]), int(row["stop"]), float(row["score"])) for row in table(out)] == expected * 2
    assert "16 characters at the end" in err
    assert re.findall(r"\d\.\d{4}", measure(line).out) == [f"{score:.4f}" for score in found.score]


@pytest.mark.parametrize("step", [1, 25, 64, 90])
def test_bedgraph_intervals_never_overlap_and_lie_in_their_windows(measure, step):
    status, out, _ = measure(f"two.fa --window 64 --step {step} --bedgraph")
    rows, found = [line.split("\t") for line in out.splitlines()], cs.windows(DNA, 64, step=step)
    assert (status, {row[0] for row in rows}) == (0, {"chr1", "007"})
    starts, stops, scores = np.array([row[1:] for row in rows if row[0] == "chr1"], float).T
    assert ((found.starts <= starts) & (starts < stops) & (stops <= found.stops)).all()
    assert (starts[1:] - stops[:-1] == max(0, step - 64)).all()
    assert (starts[0], stops[-1]) == (0, found.stops[-1])
    assert scores == pytest.approx(found.score, rel=1e-5)


def test_bedgraph_refuses_a_chromosome_twice(measure):
    status, out, err = measure("one.txt one.txt --window 100 --bedgraph")
    assert (status, len(out.splitlines())) == (2, 3)
    assert "already has a chromosome one.txt" in err


def test_the_grammar_is_written_as_its_name_says(measure):
    assert (
        measure("one.txt --grammar g.json").status == measure("one.txt --grammar g.dot --rules 1").status == 0
    )
    assert cs.Grammar.from_json(Path("g.json").read_text()).expand() == DNA
    assert Path("g.dot").read_text() == cs.fit(DNA).to_dot(top=1)


@pytest.mark.parametrize("line", ["d/in.json --grammar d/../d/in.json", "d --grammar link.json"])
def test_the_grammar_never_replaces_an_input(measure, line):
    Path("d").mkdir()
    Path("d/in.json").write_text(DNA)
    os.link("d/in.json", "link.json")
    status, _, err = measure(line)
    assert (status, Path("d/in.json").read_text()) == (2, DNA)
    assert "is an input" in err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--json --csv", "--json and --csv"),
        ("--explain --csv", "--explain and --csv"),
        ("--window 16 --null 9", "--window and --null"),
        ("--unit word --column a", "do not go together"),
        ("--preset paper --coder growth", "--preset and --coder"),
        ("--coder growth --exact", "give --coder grammar"),
        ("--top 3", "without --explain"),
        ("--top many --json", "a count or all"),
        ("--top 0 --json", "top must be"),
        ("--step 4", "without --window"),
        ("--bedgraph", "without --window"),
        ("--kmer 2", "without --null"),
        ("--rules 2", "without --explain or --grammar"),
        ("--null 0", "null must be"),
        ("--window 4", "window must be"),
        ("--grammar g.png", "end its name in"),
        ("--grammar absent/g.json", "folder that exists"),
        ("--grammar g.json", "several inputs"),
    ],
)
def test_bad_options_are_refused_once_and_before_any_result(measure, options, cause):
    status, out, err = measure(f"two.fa {options}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_options_that_bore_on_no_input_get_a_note(measure):
    status, _, err = measure("one.txt --missing skip --encoding ascii")
    assert status == 0
    assert err == "compstruct: --missing applied to none of the inputs, and so changed nothing\n"


@pytest.mark.parametrize("options", ["", "--window 64"])
def test_a_method_is_named_only_for_a_coder_that_has_several(measure, options):
    assert "exact method" in measure(f"one.txt --coder grammar {options}").out
    assert "method" not in measure(f"one.txt --coder growth {options}").out


def shown_rules(out):
    return re.findall(r"^ +(?:\w+ +[\d,.]+ bits|from)  (.*)", out, re.MULTILINE)


def test_explain_quotes_code_as_it_stands_in_the_file(measure):
    code = "".join(f'if self.x{n % 3}:\n\tlog("no such key", a[{n % 7}])\n' for n in range(40))
    Path("code.py").write_text(code)
    out = measure("code.py --unit token --coder grammar --explain --top 20").out
    assert " from  " in out
    for rule in shown_rules(out):
        assert all(piece.strip() in " ".join(code.split()) for piece in rule.split("..."))


def test_explain_parts_the_tokens_of_all_rules_alike(measure):
    Path("log.txt").write_text("log in\nlog out\n" * 8 + "wait\nstop\n" * 8)
    rules = shown_rules(measure("log.txt --unit line --coder grammar --explain --top 20").out)
    assert {"log in | log out", "wait | stop"} <= set(rules)


def test_a_small_score_is_not_shown_as_zero(command):
    noise = "".join(np.random.default_rng(0).choice(list("abcd"), 50_000))
    text = noise + noise[:60]
    assert 0 < (score := cs.profile(text).score) < 1e-4
    assert f"score {score:.6f} " in command("measure", "--text", text).out
