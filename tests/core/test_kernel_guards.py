"""Bad arguments never reach a kernel's loops: Python or the kernel's entry refuses or repairs them."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import compstruct as cs
from compstruct._util.checks import packed
from compstruct.core.walk import walk
from tests.fuzz import kernel_calls as calls

HALVES = {
    "spans": [[[0, 4]], [[4, 8]], [[0, 8]]],
    "depths": [1, 1, 0],
    "first_part": [0, 0, 0, 2],
    "parts": [0, 1],
}


def tree_with(**changes):
    return cs.Tree(**{name: np.array(values) for name, values in (HALVES | changes).items()})


def test_a_tree_can_be_made_from_its_arrays():
    assert tree_with() == cs.Tree.from_sizes([4, 4])


@pytest.mark.parametrize(
    "change",
    [
        {"spans": [[[0, 2**28]], [[4, 8]], [[0, 8]]]},
        {"spans": [[[-1, 4]], [[4, 8]], [[0, 8]]]},
        {"spans": [[[0, 4]], [[4, 8]], [[-1, 8]]]},
        {"spans": [[[4, 4]], [[4, 8]], [[0, 8]]]},
        {"spans": [[0, 4], [4, 8], [0, 8]]},
        {"depths": [2, 1, 0]},
        {"depths": [1.0, 1.0, 0.0]},
        {"first_part": [0, 0, 0, 3]},
        {"first_part": [0, 1, 0, 2]},
        {"first_part": [0, 1, 1, 2]},
        {"parts": [0, 2]},
        {"parts": [1, 0]},
        {"parts": [0]},
    ],
    ids=str,
)
def test_arrays_that_are_no_tree_are_refused(change):
    with pytest.raises(ValueError, match="no tree"):
        tree_with(**change)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_misaligned_array_is_copied_and_an_aligned_one_is_not(dtype):
    x = np.array([0, 1, 2, 3] * 8, dtype)
    shifted = np.frombuffer(b"\0" + x.tobytes(), dtype, offset=1)
    assert not shifted.flags.aligned
    assert packed(shifted, dtype).flags.aligned
    assert packed(x, dtype) is x
    assert cs.profile(shifted, coder="grammar").score == cs.profile(x, coder="grammar").score
    assert cs.GrammarCoder().fit([shifted])[0].model_bits == cs.fit(x, coder="grammar").model_bits


def test_a_join_too_large_for_32_bits_is_refused():
    coder = cs.GrammarCoder()
    [grammar] = coder.fit([np.tile(np.arange(2_048), 2)])
    with pytest.raises(ValueError, match="fewer parts"):
        coder.join([grammar], [[cs.Part(grammar, ())] * 2**18])


# Its grammar has a rule that cites another, and its context tree has several contexts.
CODES = np.array(([0, 1, 2, 3] * 3 + [4, 5, 0, 6]) * 4 + [0, 1, 2, 3] * 4, np.int32)


def test_a_walk_refuses_a_code_beyond_the_length_of_its_sequence():
    codes = np.array([[0, 1, 2, 2**30] * 4], np.int32)
    with pytest.raises(ValueError, match="not below the alphabet's size"):
        walk(cs.GrammarCoder(), codes, cs.BalancedTree().tile((16,)), None, 1)


def test_the_residual_is_spelled_only_just_after_a_round():
    workspace = calls.grammar_workspace(CODES)
    for step in [lambda: None, lambda: workspace.load(CODES, None), workspace.finish]:
        step()
        with pytest.raises(RuntimeError, match=r"call round\(\)"):
            workspace.spelled()
        workspace.load(CODES, None)
        workspace.round(None, 0, len(CODES))
        assert len(workspace.spelled()[0]) == len(CODES)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [("round", (None, 0, 0)), ("round_without_sort", (0, 0)), ("finish", ()), ("grammar", ())],
)
def test_a_fit_must_be_loaded_first(method, arguments):
    with pytest.raises(RuntimeError, match=r"call load\(\)"):
        getattr(calls.grammar_workspace(CODES), method)(*arguments)


def test_a_workspace_that_was_cancelled_midway_refuses_further_calls():
    cancelled = np.ones(1, np.int32)
    grammar = calls.grammar_workspace(CODES, cancelled=cancelled)
    grammar.load(CODES, None)
    context = calls.context.Workspace(4, len(CODES), 7, cancelled)
    growth = calls.growth.Workspace(len(CODES), 7, cancelled)
    library = calls.library.Workspace(cancelled)
    fits = [
        lambda: context.fit(CODES, None),
        lambda: growth.fit(CODES, None),
        lambda: library.fit(CODES << 8),
    ]
    for call in [grammar.finish, *fits]:
        cancelled[0] = 1
        with pytest.raises(InterruptedError):
            call()
        cancelled[0] = 0
        with pytest.raises(RuntimeError, match="stopped midway"):
            call()


def test_a_workspace_stays_usable_after_it_refuses_a_sequence():
    workspace = calls.grammar_workspace(CODES)
    with pytest.raises(ValueError, match="alphabet"):
        workspace.load(CODES + 1, None)
    workspace.load(CODES, None)
    workspace.finish()
    assert workspace.grammar()[4] == cs.fit(CODES, coder="grammar").model_bits


def test_a_run_that_rules_have_shortened_is_priced_within_the_table_of_logarithms():
    """The pair's count of copies is then out of date. Only a sanitized build would see a stray read."""
    runs = np.repeat([1, 0] * 4, [227, 19, 33, 21, 12, 39, 12, 2])
    x = np.concatenate([runs, 100 + np.arange(4_200)])
    grammar = cs.fit(x, coder="grammar")
    assert grammar.method == "fast"
    assert np.array_equal(grammar.expand(), x)
    assert grammar.model_bits == pytest.approx(377.32900884994217)


def with_entry(place, value):
    def change(array):
        array = array.copy()
        array.flat[place] = value
        return array

    return change


def shorter(array):
    return array[:-1]


def narrower(array):
    return array[..., :-1].copy()


FAULTS = [
    ("grammar_fit", "codes", with_entry(3, 7), "alphabet"),
    ("grammar_fit", "codes", with_entry(3, -1), "alphabet"),
    ("grammar_fit", "codes", CODES[:0], "empty"),
    ("grammar_fit", "cuts", shorter, "one flag for each"),
    ("grammar_fit", "cuts", with_entry(3, 1), "outgrow"),
    ("grammar_fit", "length", len(CODES) - 1, "outgrow"),
    ("grammar_fit", "length", -1, "length must"),
    ("grammar_fit", "cancelled", CODES[:0], "one flag"),
    ("grammar_fit", "repeat_every", 0, "repeat_every"),
    ("grammar_fit", "exhaustive", 10, "exhaustive"),
    ("grammar_round", "suffix_order", with_entry(0, len(CODES)), "does not start with a pair"),
    ("grammar_round", "suffix_order", lambda order: order[::-1].copy(), "not sorted"),
    ("grammar_round", "suffix_order", lambda order: order[[0, 0, 1]], "not sorted"),
    ("grammar_round", "suffix_order", lambda order: order[order != 1], "missing"),
    ("grammar_join", "symbols", with_entry(0, -1), "earlier rules"),
    ("grammar_join", "part_symbols", with_entry(0, 7), "alphabet"),
    ("grammar_join", "symbols", shorter, "past the symbols"),
    ("grammar_join", "starts", with_entry(1, 0), "empty"),
    ("grammar_join", "starts", CODES[:0], "no rule starts"),
    ("grammar_message_bits", "residual", with_entry(0, 7), "alphabet"),
    ("grammar_message_bits", "residual", with_entry(0, -99), "and rules"),
    ("grammar_message_bits", "residual", CODES[:0], "empty"),
    ("grammar_walk", "codes", with_entry(-1, 7), "alphabet"),
    ("grammar_walk", "length", len(CODES) - 1, "outgrow"),
    ("grammar_walk", "spans", with_entry(1, len(CODES) + 1), "outside"),
    ("grammar_walk", "first_part", with_entry(-1, 7), "precede"),
    ("grammar_walk", "root", 7, "not a node"),
    ("grammar_walk", "bits", narrower, "column for each join"),
    ("grammar_walk", "root_data_bits", shorter, "row for each row"),
    ("grammar_records", "stops", with_entry(0, len(CODES) + 1), "outside"),
    ("grammar_records", "stops", shorter, "a start and a stop"),
    ("grammar_records", "length", len(CODES) - 1, "outgrow"),
    ("grammar_price_records", "joins", with_entry(2, 10**6), "outside the records"),
    ("grammar_price_records", "records", with_entry(0, 10**6), "outside the records"),
    ("grammar_price_records", "records", shorter, "past the symbols"),
    ("grammar_price_records", "bits", shorter, "entry for each join"),
    ("grammar_assign", "cost", with_entry(0, 1e308), "costs must"),
    ("context_fit", "codes", with_entry(3, 7), "alphabet"),
    ("context_fit", "length", len(CODES) - 1, "outgrows"),
    ("context_fit", "depth", 256, "depth"),
    ("context_join", "contexts", shorter, "cut short"),
    ("context_join", "part_contexts", with_entry(8, 7), "alphabet"),
    ("context_join", "contexts", with_entry(9, 10**6), "outside the tree"),
    ("context_join", "successors", shorter, "not among"),
    ("context_walk", "codes", with_entry(-1, 7), "alphabet"),
    ("context_walk", "parts", with_entry(0, 6), "precede"),
    ("context_walk", "spans", with_entry(1, len(CODES) + 1), "outside"),
    ("context_walk", "bits", narrower, "column for each join"),
    ("growth_fit", "codes", with_entry(3, 7), "alphabet"),
    ("growth_fit", "codes", with_entry(3, -1), "alphabet"),
    ("growth_fit", "codes", CODES[:0], "empty or too long"),
    ("growth_fit", "cuts", shorter, "one flag for each"),
    ("growth_fit", "length", len(CODES) - 1, "empty or too long"),
    ("growth_fit", "alphabet", 2**28 + 1, "size is out of range"),
    ("growth_fit", "cancelled", CODES[:0], "one flag"),
    ("growth_profile", "codes", with_entry(-1, 7), "alphabet"),
    ("growth_profile", "codes", shorter, "rows differ"),
    ("growth_profile", "cuts", shorter, "one flag for each"),
    ("growth_profile", "length", len(CODES) - 1, "empty or too long"),
    ("growth_profile", "bits", narrower, "not those of a balanced tree"),
    ("growth_profile", "data_bits", shorter, "rows differ"),
    ("growth_profile_on_a_tree", "bits", narrower, "no such join"),
    ("library_fit", "codes", with_entry(3, -1), "cannot be negative"),
    ("library_fit", "codes", with_entry(-1, 1), "lacks an argument"),
    ("library_fit", "codes", CODES[:0], "empty or too long"),
    ("library_fit", "cancelled", CODES[:0], "one flag"),
    ("library_profile", "codes", with_entry(-1, 1), "lacks an argument"),
    ("library_profile", "codes", shorter, "rows differ"),
    ("library_profile", "codes", lambda codes: codes[:, :0], "empty or too long"),
    ("library_profile", "bits", narrower, "not those of a balanced tree"),
    ("library_profile", "data_bits", shorter, "rows differ"),
    ("library_profile_on_a_tree", "bits", narrower, "no such join"),
    *(
        (function, *fault)
        for function in ("growth_profile_on_a_tree", "library_profile_on_a_tree", "discoveries_on_a_tree")
        for fault in [
            ("tree_cuts", shorter, "do not match"),
            ("tree_owners", shorter, "do not match"),
            ("tree_depths", shorter, "do not match"),
            ("tree_spans", narrower, "do not match"),
            ("tree_leaves", with_entry(0, -1), "no such node"),
            ("tree_leaves", with_entry(0, 15), "no such node"),
            ("tree_owners", with_entry(1, 15), "no such node"),
            ("tree_join_of", with_entry(-1, 7), "no such join"),
            ("tree_depths", with_entry(0, -1), "no such join"),
        ]
    ),
    ("grammar_uses", "symbols", with_entry(0, -1), "no earlier rule"),
    ("grammar_uses", "symbols", with_entry(-1, -99), "no earlier rule"),
    ("grammar_uses", "symbols", with_entry(0, 2**28), "no terminal"),
    ("grammar_uses", "symbols", shorter, "do not cover"),
    ("grammar_uses", "starts", with_entry(0, 1), "do not cover"),
    ("grammar_uses", "starts", with_entry(1, 0), "a line is empty"),
    ("grammar_uses", "starts", with_entry(1, 10**6), "a line is empty"),
    ("grammar_uses", "starts", CODES[:1], "needs a residual"),
    ("shortest_witnesses", "bits", with_entry(0, np.nan), "finite and not negative"),
    ("shortest_witnesses", "bits", with_entry(0, -1), "finite and not negative"),
    ("shortest_witnesses", "needed", with_entry(0, 0), "one site or more"),
    ("shortest_witnesses", "needed", shorter, "do not match"),
    ("shortest_witnesses", "first", with_entry(1, 10**6), "uses are missing"),
    ("shortest_witnesses", "uses", shorter, "do not match"),
    ("shortest_witnesses", "uses", narrower, "do not match"),
    ("shortest_witnesses", "uses", with_entry(0, -1), "outside the object"),
    ("shortest_witnesses", "uses", with_entry(2, 10**6), "site is out of range"),
    ("shortest_witnesses", "uses", with_entry(1, len(CODES)), "reading order"),
    ("shortest_witnesses", "length", len(CODES) - 1, "outside the object"),
    ("shortest_witnesses", "citations", with_entry(1, -1), "names no rule"),
    ("shortest_witnesses", "citations", with_entry(0, 99), "names no rule"),
    ("shortest_witnesses", "citations", narrower, "two rules"),
    ("shortest_witnesses", "name_bits", shorter, "bits of its name"),
    ("shortest_witnesses", "name_bits", with_entry(0, np.inf), "finite and not negative"),
    ("discoveries", "joins", 6, "not those of a balanced tree"),
    ("discoveries", "joins", 2**31, "size is out of range"),
    ("discoveries_on_a_tree", "joins", 6, "no such join"),
    ("price_splits", "cuts", with_entry(1, 0), "must rise"),
    ("price_splits", "width", 0, "no run of that width"),
    ("price_splits", "width", 7, "no run of that width"),
    ("number_symbols", "codes", narrower, "shaped as values"),
    ("summarise", "level_joins", with_entry(1, 2), "too many"),
    ("summarise", "join_sizes", shorter, "each join needs"),
    ("summarise", "scores", shorter, "row of results"),
    ("power_means", "weights", shorter, "weight for each"),
    ("random_trail", "walk", with_entry(3, 7), "alphabet"),
    ("random_trail", "first", with_entry(1, 0), "no exit"),
    ("random_trail", "exits", with_entry(0, 1), "does not leave"),
    ("random_trail", "exits", with_entry(1, 0), "twice"),
    ("mutate_blocks", "strings", lambda strings: strings[:, :1].copy(), "two positions"),
    ("mutate_blocks", "symbols", 0, "a symbol"),
    ("mutate_blocks", "free", shorter, "one flag for each"),
    ("mutate_blocks", "shares", shorter, "a share for each"),
    ("mutate_blocks", "shares", with_entry(1, np.nan), "finite and not negative"),
    ("mutate_blocks", "shares", np.zeros(4), "above 0"),
    ("patch_advance", "path", "sse", "cannot run"),
    ("history_join", "text", with_entry(0, -2), "code is invalid"),
    ("history_join", "text", with_entry(0, 3), "code is invalid"),
    ("history_join", "text", with_entry(0, 2**30), "code is invalid"),
    ("history_join", "text", with_entry(-1, 0), "no end"),
    ("history_join", "text", with_entry(0, 1), "missing|does not expand"),
    ("history_join", "text", with_entry(3, 0), "does not expand"),
    ("history_join", "rules", with_entry(0, -1), "outside the text"),
    ("history_join", "rules", with_entry(1, 2**31 - 1), "outside the text"),
    ("history_join", "rules", lambda rules: rules[:-1], "do not fit"),
    ("history_join", "rules", lambda rules: np.r_[rules, rules[-2:]], "line is missing"),
    ("history_join", "slots", with_entry(0, -1), "no rule"),
    ("history_join", "slots", with_entry(0, 10**6 + 1), "no rule"),
    ("history_join", "slots", lambda slots: slots[:-1], "line is missing"),
    ("history_join", "reparsed", 10**6, "size is out of range"),
    ("history_join", "codes", with_entry(0, -1), "code is negative"),
    ("history_join", "codes", lambda codes: codes[:0], "empty or too long"),
    ("history_join", "length", 1, "empty or too long"),
    ("history_join", "alphabet", 2**26 + 1, "size is out of range"),
    ("patch_advance", "width", 6, "multiple of 4"),
    ("patch_advance", "start", with_entry(2, 32), "sizes of the layers"),
    ("patch_advance", "counts", with_entry(0, 10**6), "count of pixels"),
    ("patch_advance", "tasks", with_entry(0, 2), "no pixels"),
    ("patch_advance", "state", narrower, "size of its weights"),
    ("patch_advance", "targets", narrower, "targets must"),
    ("patch_predict", "weights", narrower, "another shape"),
    ("patch_predict", "inputs", narrower, "whole vectors"),
]


@pytest.mark.parametrize(
    ("function", "name", "change", "message"), FAULTS, ids=[f"{f}-{name}-{m}" for f, name, _, m in FAULTS]
)
def test_a_kernel_refuses_a_bad_argument(function, name, change, message):
    if getattr(calls, function) not in calls.CALLS:
        pytest.skip("needs the compiled trainer")
    call, arguments = getattr(calls, function)(CODES)
    call(**arguments)
    with pytest.raises(ValueError, match=message):
        call(**arguments | {name: change(arguments[name]) if callable(change) else change})


@pytest.mark.parametrize("example", calls.CALLS, ids=lambda example: example.__name__)
def test_none_is_refused_in_place_of_an_array(example):
    call, arguments = example(CODES)
    optional = {"cuts", "suffix_order"}
    for name in arguments.keys() - optional:
        if isinstance(arguments[name], np.ndarray):
            with pytest.raises((TypeError, ValueError)):
                call(**arguments | {name: None})


def test_a_grammar_that_expands_beyond_32_bits_is_refused():
    doubling = np.array([0, 0, *np.repeat(~np.arange(40), 2), ~40], np.int32)
    with pytest.raises(ValueError, match="too long"):
        calls.core.grammar_uses(doubling, np.array([*range(0, 83, 2), 83], np.int32))


def test_witnesses_keep_their_own_copy_of_the_uses():
    call, arguments = calls.shortest_witnesses(CODES)
    expected, witnesses = call(**arguments), calls.core.Witnesses(**arguments)
    for name in "bits", "needed", "first", "uses":
        arguments[name][:] = -1
    assert np.array_equal(witnesses.shortest(), expected)


def test_a_joiner_serves_only_the_history_that_it_was_made_for():
    call, arguments = calls.history_join(CODES)
    past, sizes = call(**arguments), [arguments[name] for name in ("length", "alphabet", "cancelled")]
    first, second = (calls.growth.Joiner(past, *sizes) for _ in range(2))
    with pytest.raises(RuntimeError, match="no join"):
        first.commit()
    first.join(CODES), second.join(CODES), first.commit()
    for stale in first.commit, second.commit, second.new_rules, lambda: second.join(CODES):
        with pytest.raises(RuntimeError, match=r"no join|has changed"):
            stale()
    with pytest.raises(RuntimeError, match="not been prepared"):
        calls.growth.Joiner(past, *sizes)


ARENA_PROBE = """
from common.buffers cimport Arena, Buffer, open_arena, release, take

def fits(size_t reserved, counts):
    cdef Buffer memory = Buffer(NULL, 0)
    cdef Arena arena
    open_arena(&arena, &memory, len(counts), 4 * reserved)
    try:
        for count in counts:
            take(&arena, count)
        return True
    except SystemError:
        return False
    finally:
        release(&memory)

print(fits(9, [3, 1, 0, 5]), fits(9, [3, 99]), fits(99, [99, 99]), fits(9, [2**62]))
"""


def test_an_arena_raises_an_error_where_an_array_would_pass_its_end(tmp_path):
    """No kernel miscounts its memory, so this compiles a small module that does."""
    csrc = Path(__file__).parents[2] / "csrc"
    (tmp_path / "probe.pyx").write_text(ARENA_PROBE)
    environment = os.environ | {"CFLAGS": f"-O0 -I'{csrc}'", "PYTHONPATH": str(csrc), "LD_PRELOAD": ""}
    for command in [["-m", "Cython.Build.Cythonize", "-i3", "probe.pyx"], ["-c", "import probe"]]:
        printed = subprocess.check_output(
            [sys.executable, *command], cwd=tmp_path, env=environment, text=True
        )
    assert printed.split() == ["True", "False", "False", "False"]
