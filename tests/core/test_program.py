"""Programs are read from each language, and any subtree with holes is written back as code."""

import ast
import copy
import ipaddress
import pickle
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from compstruct.core.functions import Use
from compstruct.core.objects import as_object
from compstruct.core.program import NIL, SEQ, Symbol, codes_with_arities
from compstruct.core.syntax.symbols import LIMITS

sexprs, python, source = cs.Program.from_sexprs, cs.Program.from_python, cs.Program.from_source
DEEPEST = LIMITS["levels of nesting"]


def labels(program):
    return [symbol.label for symbol in program]


def use(program, *holes, start=0, rest_at=None):
    """The subtree at `start`, with a parameter for each label in `holes` and for the `rest_at`-th SEQ."""
    expansion, at, numbers = [], start, {}
    rest = None if rest_at is None else [i for i, s in enumerate(program) if s in (SEQ, NIL)][rest_at]
    while at < program.subtree_ends[start]:
        if program[at].label in holes or at == rest:
            expansion.append(~numbers.setdefault(program[at], len(numbers)))
            at = program.subtree_ends[at]
        else:
            expansion.append(program[at])
            at += 1
    return Use(program, start, expansion)


def test_an_atom_with_up_to_six_arguments_is_an_operator_and_other_lists_are_sequences():
    a, b = Symbol("a", 0), Symbol("b", 0)
    assert sexprs("(f a (g b)) a") == [Symbol("f", 2), a, Symbol("g", 1), b, a]
    assert sexprs("(f a a a a a a)")[0] == Symbol("f", 6)
    assert sexprs("(b a a a a a a a)") == [SEQ, b, *[SEQ, a] * 7, NIL]
    assert sexprs("(do a b)") == sexprs("(progn a b)") == [SEQ, a, SEQ, b, NIL]
    assert sexprs("(() a)") == [SEQ, NIL, SEQ, a, NIL]


def test_words_are_not_mistaken_for_calls_or_for_the_ends_of_sequences():
    assert sexprs("(f)") != sexprs("f")
    assert not {SEQ, NIL} & set(sexprs("(seq nil nil)"))
    assert labels(sexprs('(f "a ) \\" b" #\\( ; (no\n c)')) == ["f", '"a ) \\" b"', "#\\(", "c"]


def test_text_tuples_and_lists_of_them_agree():
    tree = ("+", ("*", "x", 2.5), 1)
    assert sexprs(tree) == sexprs("(+ (* x 2.5) 1)") == sexprs([["+", ["*", "x", 2.5], 1]])
    assert sexprs([tree, "(f x)"]) == sexprs(tree) + sexprs("(f x)")
    assert isinstance(sexprs(tree) + sexprs(tree), cs.Program)


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (lambda: sexprs("(a)\n(b\n(c)"), r"line 2: this \( is never closed"),
        (lambda: sexprs('"a\nb"\n)'), r"line 3: this \) closes nothing"),
        (lambda: sexprs(["a", '\n(a "b)']), "entry 2, line 2: this string never ends"),
        (lambda: python("x = 1\ndef f(:\n"), "line 2: "),
        (lambda: python("x = '\0'"), "null bytes"),
        (lambda: python("x = " + "1 + " * 200_000 + "1"), "nested too deeply"),
        (lambda: source("int a;\n\nint f( { return; }", "c"), "line 3: this does not parse as c"),
        (lambda: source("let a = 1;\nf(a;", "javascript"), "line 2: this does not parse as javascript"),
        (lambda: source("x", "klingon"), "pip install tree-sitter-klingon"),
        (lambda: sexprs(" " * (LIMITS["characters"] + 1)), "more than 10,000,000 characters"),
        (lambda: python(" " * (LIMITS["characters"] + 1)), "more than 10,000,000 characters"),
        (lambda: sexprs("(f " * (DEEPEST + 1)), "more than 100,000 levels"),
    ],
)
def test_source_that_cannot_be_read_is_refused_with_its_line(read, message):
    with pytest.raises(ValueError, match=message):
        read()


@pytest.mark.parametrize(
    "read",
    [lambda: sexprs(3), lambda: sexprs(("f", None)), lambda: python(Path()), lambda: source("x", None)],
)
def test_what_is_no_source_is_refused(read):
    with pytest.raises(TypeError):
        read()


def test_trees_that_share_their_parts_or_hold_themselves_are_refused(monkeypatch):
    loop = ["f"]
    loop.append(loop)
    with pytest.raises(ValueError, match="levels of nesting"):
        sexprs([loop])
    tree = "x"
    for _ in range(100):
        tree = ("f", tree, tree)
    monkeypatch.setitem(LIMITS, "nodes", 1_000)
    with pytest.raises(ValueError, match="more than 1,000 nodes"):
        sexprs(tree)


def test_the_deepest_tree_is_read_copied_and_written():
    text, tree = "(f " * DEEPEST + "x" + ")" * DEEPEST, "x"
    for _ in range(DEEPEST):
        tree = ("f", tree)
    program = sexprs(text)
    assert program == sexprs(tree) == pickle.loads(pickle.dumps(program)) == copy.deepcopy(program)
    assert repr(program) == "<Program of 100,001 nodes>"
    assert len(set(program)) == 2
    assert use(program, "x").function("R") == f"(define (R p1)\n  {text.replace('x', 'p1')})"


def test_deep_trees_of_other_languages_are_read_and_written():
    node = ast.Name("x")
    for _ in range(20_000):
        node = ast.UnaryOp(ast.USub(), node)
    assert use(python(node), "x").function("R").count("USub") == 20_000
    text = "a = " + "(" * 20_000 + "x" + ")" * 20_000 + ";"
    assert use(source(text, "javascript"), "x").function("R") == f"R(p1):\n    {text.replace('x', 'p1')}"


def test_codes_hold_arities_and_ignore_names():
    codes = codes_with_arities(sexprs("(f a (do a b))"))
    assert codes.dtype == np.int32
    assert codes.tolist() == [2 << 8 | 2, 3 << 8, 2, 3 << 8, 2, 4 << 8, 1 << 8]
    assert codes.tolist() == codes_with_arities(sexprs("(g y (begin y x))")).tolist()


def test_a_program_that_was_changed_is_checked_and_loses_its_lines():
    program = sexprs("a (f b c)")
    program.pop()
    with pytest.raises(ValueError, match="stops within a tree"):
        codes_with_arities(program)
    assert as_object(program).spans is None
    program.append("c")
    with pytest.raises(TypeError, match="holds Symbols"):
        codes_with_arities(program)


def test_python_drops_docstrings_annotations_of_signatures_and_outer_imports():
    plain = "def f(x):\n    return x\nclass A:\n    y = 1"
    full = '"Doc."\nimport os\ndef f(x: int) -> int:\n    "Doc."\n    return x\n'
    full += 'class A:\n    "\\d"\n    y = 1'
    assert python(full) == python(plain) == python(plain.encode()) == source(plain, "Python")
    assert python("import os") == []


def test_each_function_method_class_header_and_run_of_statements_is_a_tree():
    module = ast.parse("a\nb\nclass A(B):\n    c = 1\n    def f(): pass\nd")
    before, program = ast.dump(module), python(module)
    assert ast.dump(module) == before
    roots = [0]
    while (end := program.subtree_ends[roots[-1]]) < len(program):
        roots.append(end)
    assert [use(program, start=root).lines() for root in roots] == [(1, 2), (3, 3), (4, 4), (5, 5), (6, 6)]


def test_names_and_constants_that_look_alike_differ():
    assert (
        len({tuple(python(ast.parse(word, mode="eval"))) for word in ["1", "1.0", "True", "'1'", "x"]}) == 5
    )
    assert python("def f(): pass") != python("def f(): Pass")
    assert labels(python(f"x = {hex(7**9000)}"))[3] == hex(7**9000)


SYNTAX = """\
@outer(1, key=2, **more)
async def f(a, /, b=1, *c, d, e=2, **g):
    global h, i
    from . import j as k
    import m.n
    x: int = [u async for u in v if u < 1 <= w]
    y = {1: 2, **z}
    y += f'{a!r:>{b}} and {c}'
    del y[1:2, ::3]
    try:
        raise E from None
    except (E, F) as error:
        pass
    finally:
        assert not a, b'b'
    async with a as b, c:
        await (lambda q=1: q if q else ...)(1, 2, 3, 4, 5, 6, 7)
    match a:
        case [1, *others] | {'k': None, **rest} | A(1, z=True) if b:
            return
    class A(B, metaclass=M):
        pass"""


def test_every_kind_of_python_node_is_written_as_it_was_read():
    [written] = ast.parse(use(python(SYNTAX)).function("R")).body[0].body
    assert ast.dump(written) == ast.dump(ast.parse(SYNTAX).body[0])


def test_the_functions_of_a_real_module_are_written_as_they_were_read():
    nodes = ast.walk(ast.parse(Path(ipaddress.__file__).read_bytes()))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and len(node.body) > 1]
    assert len(functions) > 50
    for program in map(python, functions):
        assert python(ast.parse(use(program).function("R")).body[0].body[0]) == program


def test_a_parameter_may_stand_for_any_node_of_python():
    program = python(SYNTAX)
    for at in range(1, len(program)):
        expansion = [*program[:at], ~0, *program[program.subtree_ends[at] :]]
        text = Use(program, 0, expansion).function("R")
        assert text.startswith("def R(p1):\n")
        assert text.count("p1") == 2


def test_any_node_of_python_may_be_a_rule():
    program = python(SYNTAX)
    for at, symbol in enumerate(program):
        if symbol.arity:
            found = use(program, start=at)
            assert found.function("R").startswith("def R():\n")
            assert 1 <= found.lines()[0] <= found.lines()[1] <= 22


def test_a_rule_takes_the_rest_of_its_block_as_a_parameter_and_keeps_clear_of_the_source_s_names():
    program = python("\nif a:\n    f(a.b)\np1 = 2\nlast()")
    found = use(program, "a", "b", rest_at=4)
    assert (
        found.function("R")
        == "def R(p1_, p2_, rest_):\n    if p1_:\n        f(p1_.p2_)\n    p1 = 2\n    rest_"
    )
    assert found.lines() == (2, 4)


def test_s_expressions_are_written_as_definitions():
    found = use(sexprs("\n(do (f x\n x)\n (g (h))\n (k))"), "x", rest_at=2)
    assert found.function("R") == "(define (R p1 rest)\n  (do (f p1 p1) (g (h)) . rest))"
    assert found.lines() == (2, 4)
    assert use(sexprs(["a", ("f", "b")]), start=1).lines() == (2, 2)


def test_tree_sitter_ignores_layout_and_comments_but_not_signs():
    assert source("int f(){return a+1;}", "c") == source("int f( ) { /* é */\n return a + 1; } // x", "c")
    assert source("for (a;;) {}", "javascript") != source("for (;a;) {}", "javascript")
    assert source("a + b", "javascript") != source("a - b", "javascript")


def test_tree_sitter_s_rules_are_source_with_holes():
    program = source('// é\nvoid f() {\n  if (n) {\n    g("é", n);\n  }\n  h();\n  k();\n}\n', "c")
    found = use(program, "n", start=program.index(SEQ), rest_at=4)
    assert found.function("R") == 'R(p1, rest):\n    if (p1) {\n      g("é", p1);\n    }\n    h();\n    rest'
    assert found.lines() == (3, 6)
    assert use(source("{ a(); }", "javascript"), rest_at=1).function("R") == "R(p1):\n    { a(); p1 }"


def test_a_collection_of_programs_is_a_program_whatever_their_order():
    items = [sexprs("(f a b)"), sexprs("(f b a)"), sexprs("(g a c)"), python("x = 1"), sexprs("")]
    symbols = cs.Collection(items).symbols
    assert isinstance(symbols, cs.Program)
    assert symbols == cs.Collection(items[::-1]).symbols
    with pytest.raises(TypeError, match="mix programs with other sequences"):
        cs.Collection([items[0], "text"])


def test_any_other_coder_sees_a_plain_sequence():
    program = sexprs("(f a (g b c))" * 9)
    assert cs.profile(program, coder="growth").score == cs.profile(labels(program)).score > 0
