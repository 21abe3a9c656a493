"""Programs under their default coder, whose rules are shown as code."""

import ipaddress
import pickle
from pathlib import Path

import pytest

import compstruct as cs

sexprs = cs.Program.from_sexprs

PYTHON = """
def {f}(items):
    {t} = 0
    for item in items:
        if item.{a} > limit:
            raise ValueError('too large')
        {t} += item.{a} * rate
    return {t}
"""
C = """
int {f}(struct item *items, int n) {{
  int {t} = 0;
  for (int i = 0; i < n; i++) {{
    {t} += items[i].{a} * rate;
  }}
  return {t};
}}
"""
JAVASCRIPT = """
function {f}(items) {{
  let {t} = 0;
  for (const item of items) {{
    {t} += item.{a} * rate;
  }}
  return {t};
}}
"""


def clone(template, n):
    return template.format(f=f"sum{n}", t=f"total{n}", a=f"field{n}")


@pytest.mark.parametrize(
    ("language", "template", "heading"),
    [("python", PYTHON, "def R{}"), ("c", C, "R{}"), ("javascript", JAVASCRIPT, "R{}")],
)
def test_clones_with_renamed_variables_are_one_function(language, template, heading):
    files = {"a": clone(template, 0) + clone(template, 1), "b": "\n\n" + clone(template, 2)}
    profile = cs.profile(cs.Collection({n: cs.Program.from_source(s, language) for n, s in files.items()}))
    assert profile.coder == cs.LibraryCoder()
    rule = profile.patterns[0]
    body = template.format(f="p1", t="p2", a="p3").rstrip().replace("\n", "\n    ")
    assert rule.text == f"{heading.format(rule.index)}(p1, p2, p3):{body}"
    assert (rule.items, rule.lines.tolist()) == (["a", "a", "b"], [[2, 8], [10, 16], [4, 10]])
    assert pickle.loads(pickle.dumps(profile)).patterns[0].text == rule.text
    assert rule.text in [own.text for join in profile.joins for own in join.rules]


def test_both_network_classes_of_ipaddress_share_one_init():
    source = Path(ipaddress.__file__).read_text(encoding="utf-8")
    patterns = cs.profile(cs.Program.from_python(source)).patterns
    rule = next(rule for rule in patterns[:3] if "def __init__(self, address, strict=True):" in rule.text)
    assert rule.text.startswith(f"def R{rule.index}(p1):")
    assert "self.network_address = p1(addr)" in rule.text
    assert rule.items is None
    firsts = [source.split("\n")[first - 1].strip() for first, _ in rule.lines]
    assert firsts == ["def __init__(self, address, strict=True):"] * 2
    per_use = [rule.saved_bits / len(rule.places) for rule in patterns]
    assert per_use == sorted(per_use, reverse=True)
    for rule in patterns:
        assert rule.text.startswith("def ")
        assert (rule.lines > 0).all()


def test_a_sequence_s_patterns_have_no_lines():
    assert cs.profile("abcdefgh" * 4).patterns[0].lines is None


def test_a_deep_rule_is_shown():
    deep = "".join(f"(f{n} " for n in range(3_000)) + "x" + ")" * 3_000
    patterns = cs.profile(sexprs([deep] * 3)).patterns
    assert patterns[0].text.count("(f") > 1_000
    assert "(define" in repr(patterns)


def test_a_batch_of_trees_scores_as_each_does_alone():
    trees = [("+", *[("f", ("g", "x", 1), ("h", "y", 2), i) for i in range(n)]) for n in (3, 4, 4, 6)]
    programs = list(map(sexprs, trees))
    alone = [cs.profile(program).score for program in programs]
    assert min(alone) > 0
    assert cs.score([*programs, sexprs("x"), sexprs("")]).tolist() == pytest.approx([*alone, 0, 0])
    assert cs.profiles(programs[1:3])[1].patterns[0].text.startswith("(define")
    with pytest.raises(TypeError, match="a batch cannot be one Program"):
        cs.score(programs[0])


def test_an_objective_stores_the_coder_of_programs():
    program, objective = cs.Program.from_python(clone(PYTHON, 0) + clone(PYTHON, 1)), cs.Objective()
    assert (
        objective.to_dict()["coder"]["program"] == objective.settings(program)["coder"]["name"] == "library"
    )
    for again in (cs.Objective.from_json(objective.to_json()), pickle.loads(pickle.dumps(objective))):
        assert again([program]) == cs.score([program], coder="library") > 0


def test_joining_two_programs_makes_their_function_worth_extracting():
    parts = [cs.Program.from_python(clone(PYTHON, n)) for n in range(2)]
    assert cs.join_bits(parts) == cs.join_bits(parts, coder="library") > 0
    assert cs.curriculum(parts).total == cs.curriculum(parts, coder="library").total


def test_the_library_coder_takes_only_whole_trees():
    program = sexprs("(f a (g b c))" * 9)
    for call in (
        lambda: cs.profile("abcdefgh" * 4, coder="library"),
        lambda: cs.score([program], offsets=[0, 1]),
        lambda: cs.significance(program, coder="library"),
    ):
        with pytest.raises(ValueError, match="only whole syntax trees"):
            call()
    for analysis in (cs.significance, cs.robustness):
        assert analysis(program).profile.coder == cs.GrowthCoder()


def test_a_program_and_a_list_of_its_length_each_get_their_own_coder_in_one_batch():
    program = sexprs(" ".join(f"(f (g x{i} (h y z)) (k (h y z) w))" for i in range(12)))
    tokens = [i % 7 for i in range(len(program))]
    alone = [cs.score([x])[0] for x in (program, tokens)]
    assert min(alone) > 0
    assert cs.score([program, tokens]).tolist() == cs.profiles([program, tokens]).score.tolist() == alone
    assert cs.score([tokens, program]).tolist() == alone[::-1]


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"(+ a{i} " for i in range(50)) + "z" + ")" * 50,
        f"(do {' '.join(f'(f a{i})' for i in range(900))})",
    ],
    ids=["chain", "list"],
)
def test_a_clone_that_looks_like_a_loop_costs_next_to_nothing(text):
    once, twice = (cs.fit(cs.Program.from_sexprs(text * n)) for n in (1, 2))
    assert twice.model_bits + twice.data_bits < 1.06 * (once.model_bits + once.data_bits)


def test_a_tree_that_is_no_program_yet_is_refused_and_a_copy_is_one():
    tree = ("+", ("sin", "x"), ("sin", "x"))
    program = cs.Program.from_sexprs(tree)
    for batch in [tree], list(program):
        with pytest.raises(TypeError, match=r"cs\.Program"):
            cs.score(batch)
    assert isinstance(program.copy(), cs.Program)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("(let ([x 1] [y 2]) x[0])", ("let", (("x", 1), ("y", 2)), "x[0]")),
        ("\ufeff(a #| (\n |# b)", ("a", "b")),
        ("'(a b)", ("'", "a", "b")),
    ],
)
def test_brackets_block_comments_and_quotes_are_read(text, plain):
    assert cs.Program.from_sexprs(text) == cs.Program.from_sexprs(plain)
