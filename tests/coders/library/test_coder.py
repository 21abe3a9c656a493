"""What the library coder promises: exact gains, results that depend on nothing else, and any depth."""

import pickle
from random import Random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import compstruct as cs
from compstruct.coders.library.coder import MAX_NODES
from compstruct.testing import check_coder
from tests.naive import library as naive

from . import forests
from .forests import NIL, SEQ, symbol

CLONES = cs.Program.from_sexprs([f"(if (< {v} limit) (set {v} (+ {v} step)) (fail {v} why))" for v in "wxyz"])


def test_a_renamed_variable_is_one_parameter_that_a_call_gives_once():
    library = cs.fit(CLONES)
    [expansion], [body] = library.expansions, library.rules
    assert expansion[expansion < 0].tolist() == [~0] * 4
    assert (len(expansion), list(body)) == (len(CLONES) // 4, expansion.tolist())
    assert library.residual[::2] == (cs.RuleName(0),) * 4
    assert library.rule_uses().places(0).tolist() == [[start, start + 8] for start in (0, 12, 24, 36)]
    # The pool has 4 calls and a name, 8 terminals, a first use, 3 later uses, and 4 arguments.
    assert library.data_bits == pytest.approx(4 * np.log2(21 / 5) + 4 * np.log2(21))
    assert library.model_bits == pytest.approx(np.log2(21 / 5) + 9 * np.log2(21) + 3 * np.log2(21 / 3))
    assert repr(library) == "<Library of 1 rule: 50.0 model bits, 25.9 data bits>"


def repeated_arguments(library):
    """The symbols of each argument that its rule's body repeats, with that rule."""
    waiting = [*library.residual, *library.bodies.values()]
    while waiting:
        head, *children = waiting.pop()
        waiting += children
        for k, child in enumerate(children if naive.is_call(head) else []):
            if naive.preorder(library.bodies[head]).count(~k) > 1:
                yield head, naive.preorder(child)


def test_gains_are_exact_where_a_repeated_argument_holds_a_parameter_or_its_own_rule():
    own_calls = parameters = 0
    for rng in map(Random, range(60)):
        library = forests.fit(forests.calls(rng, 1_500))
        twin = forests.as_twin(library)
        assert (library.gains * naive.BIT).tolist() == list(map(twin.gain, reversed(twin.bodies)))
        assert (library.gains > 0).all()
        for rule, symbols in repeated_arguments(twin):
            own_calls += rule in symbols
            parameters += any(map(naive.is_hole, symbols))
    assert min(own_calls, parameters) > 5


def test_each_use_starts_at_a_node_that_its_rule_matches():
    for rng in map(Random, range(20)):
        codes = forests.calls(rng, 300)
        library = forests.fit(codes)
        roots = list(map(naive.root_of, naive.trees_of(codes)))
        nodes = [node for root in roots for _, node in root.under(root.tree)]
        for rule, expansion in enumerate(library.expansions):
            [pattern], starts = naive.trees_of(expansion.tolist()), library.rule_uses().places(rule)[:, 0]
            assert len(starts) > 1
            assert all(nodes[start].arguments(pattern) is not None for start in starts)


def test_the_numbers_of_the_symbols_change_nothing():
    for rng in map(Random, range(20)):
        codes = np.array(forests.calls(rng, 600))
        renamed = np.where(codes >> 8 > 1, (2**23 - (codes >> 8)) << 8 | codes & 255, codes)
        first, second = cs.LibraryCoder().fit([codes, renamed])
        assert (first.model_bits, first.data_bits) == (second.model_bits, second.data_bits)
        for own, other in zip(first.rule_uses(), second.rule_uses(), strict=True):
            assert_array_equal(own, other)


@pytest.mark.parametrize("workers", [1, 3])
def test_a_batch_of_any_sizes_scores_as_each_program_does_alone(workers):
    programs = []
    for rng in map(Random, range(40)):
        codes = forests.calls(rng, 100)
        programs.append(forests.program(codes + [symbol(0)] * (-len(codes) % 128)))
    alone = [cs.profile(program).score for program in programs]
    assert cs.score(programs, workers=workers).tolist() == alone
    assert np.count_nonzero(alone) > 20


@pytest.mark.parametrize("distinct", [True, False])
def test_it_keeps_the_contract(distinct):
    programs = [forests.program(kind(Random(1), 300)) for kind in forests.KINDS]
    check_coder(cs.LibraryCoder(distinct=distinct), objects=programs)


DEEP = {
    "chain": lambda n: [symbol(0, 1), symbol(1, 1)] * (n // 2) + [NIL],
    "left": lambda n: [symbol(0, 2)] * n + [symbol(1 + i % 1_000) for i in range(n + 1)],
    "list": lambda n: [SEQ, symbol(0, 1), symbol(1)] * n + [NIL],
}


@pytest.mark.parametrize("shape", DEEP)
def test_a_very_deep_tree_is_fitted_and_gets_no_long_rule(shape):
    codes = DEEP[shape](200_000)
    library = forests.fit(codes)
    assert library.expand().tolist() == codes
    assert max(map(len, library.expansions)) <= 100


@pytest.mark.parametrize(("arity", "parameters"), [(254, [255]), (255, [])])
def test_a_rule_has_up_to_255_parameters(arity, parameters):
    rows = np.arange(symbol(2), symbol(2 + 400 * (arity + 3)), 256).reshape(400, -1)
    rows[:, :2] = symbol(0, 2), symbol(1, arity)
    library = forests.fit(rows.ravel())
    assert [-expansion.min() for expansion in library.expansions] == parameters
    assert_array_equal(library.expand(), rows.ravel())


def test_a_loop_in_a_list_is_paid_for_once():
    call, others = "(f (g a b) (h c))", " ".join(f"(p{i} q{i})" for i in range(300))
    found = cs.profile(cs.Program.from_sexprs(f"(do {f'{call} ' * 400}) {others}"))
    assert len(found.patterns) > 1
    assert np.count_nonzero(found.bits) == 1


@pytest.mark.parametrize("codes", [[NIL], [SEQ, NIL, NIL] * 9, [symbol(0)] * 9])
def test_a_program_of_free_or_equal_symbols_has_no_bits(codes):
    library = forests.fit(codes)
    assert (library.rules, library.model_bits, library.data_bits) == ((), 0, 0)
    assert library.expand().tolist() == codes


def test_a_library_and_a_profile_can_be_pickled():
    library, found = pickle.loads(pickle.dumps((cs.fit(CLONES), cs.profile(CLONES))))
    assert_array_equal(library.expand(), cs.fit(CLONES).expand())
    assert found.patterns[0].saved_bits == library.gains[0]


@pytest.mark.parametrize(
    ("codes", "message"),
    [
        ([symbol(0, 2), symbol(1)], "last tree lacks an argument"),
        ([symbol(1), -1], "codes from 0"),
        ([2**31], "codes from 0"),
        ([0.5], "codes from 0"),
        ([], "a node or more"),
        ([[NIL]], "a node or more"),
        (np.broadcast_to(NIL, MAX_NODES + 1), "takes up to 8,388,608"),
    ],
    ids=["cut short", "negative", "too high", "float", "empty", "two axes", "too large"],
)
def test_what_is_no_program_is_refused(codes, message):
    with pytest.raises(ValueError, match=message):
        cs.LibraryCoder().fit([codes])


def test_distinct_is_a_flag():
    with pytest.raises(TypeError, match="True or False"):
        cs.LibraryCoder(distinct=1)
