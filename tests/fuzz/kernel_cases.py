"""Uses of the kernels, most of them through the public API.

Each case takes a random.Random, and asserts what must hold.
"""

import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import compstruct as cs
from compstruct.search._kernel import mutate_blocks
from compstruct.testing import check_coder
from tests.coders.grammar import texts
from tests.coders.library import forests
from tests.coders.tiles import grids
from tests.naive.string_mutations import mutants

from . import kernel_calls
from . import kernel_inputs as draw

ACCEPTED = Counter()
"""For each name given to `_may_be_refused` so far: how many of its blocks ran to their end."""


def _unfused(coder):
    """A coder's public methods alone, so that it is measured with no shortcut."""
    names = [name for name in ("fit", "join", "distinct") if hasattr(coder, name)]
    return SimpleNamespace(**{name: getattr(coder, name) for name in names})


@contextmanager
def _may_be_refused(name):
    """By a check in Python. An error from within a kernel means that bad input got that far.

    A block that is always refused would test nothing, so the fuzzer also asks for `never_accepted`.
    """
    ACCEPTED[name] += 0
    try:
        yield
    except (TypeError, ValueError) as error:
        if traceback.extract_tb(error.__traceback__)[-1].filename.endswith((".pyx", ".pxi", ".pxd")):
            raise
    else:
        ACCEPTED[name] += 1


def never_accepted(case):
    """The names of this case's blocks that have been refused every time."""
    return [name for name, count in ACCEPTED.items() if name.split(":")[0] == case.__name__ and not count]


def _assert_bits(*values):
    assert all(np.all(np.isfinite(value) & (np.asarray(value) >= 0)) for value in values), values


def profile(rng):
    size = draw.length(rng, least=2)
    x, coder = draw.text(rng, size), draw.sequence_coder(rng)
    tree = None if size >= 8 and rng.random() < 0.3 else draw.tree(rng, size)
    options = {"tree": tree, "p": draw.power(rng), "placeholders": []}
    if rng.random() < 0.2 and size - x.count(padding := rng.choice(x)) >= (8 if tree is None else 1):
        options["placeholders"] = [padding]
    options["boundaries"] = draw.boundaries(rng, size) if rng.random() < 0.4 else None
    fused = cs.profile(draw.stored_oddly(rng, x), coder=coder, workers=rng.randint(1, 3), **options)
    _assert_bits(fused.bits, fused.levels, fused.score, fused.model_bits, fused.data_bits)
    if rng.random() < 0.3:
        np.testing.assert_array_equal(fused.bits, cs.profile(x, coder=_unfused(coder), **options).bits)
    if not isinstance(coder, cs.ContextCoder):
        for join in fused.joins.top(2):
            assert join.rules
        for pattern in fused.patterns[:2]:
            assert all(x[start:stop] == pattern.text.tolist() for start, stop in pattern.places)


def batch(rng):
    size = draw.length(rng, least=2, most=200)
    parent, coder, tree = draw.text(rng, size), draw.sequence_coder(rng), draw.tree(rng, size)
    rows = [texts.mutated(rng, parent, rng.randrange(3)) for _ in range(rng.choice([0, 1, 2, 5, 33]))]
    stack = draw.stored_oddly(rng, np.array(rows, np.int64).reshape(-1, size))
    if size >= 8 and rng.random() < 0.3:
        tree = cs.profile(parent, coder=coder).tree  # under growth, one that cuts nothing
    together = cs.profiles(stack, coder=coder, tree=tree, workers=rng.randint(1, 3))
    if rows:
        np.testing.assert_array_equal(together.bits[-1], cs.profile(rows[-1], coder=coder, tree=tree).bits)
    per_level = [rng.choice([0, 1e-300, 1, 1e100]) for _ in tree.level_joins]
    goal = rng.choice(
        [
            {"objective": "structure"},
            {"objective": "accumulation"},
            {"objective": "scale", "width": size},
            {"objective": "target", "levels": per_level},
            {"weights": per_level, "offsets": [0, 1, size + 3]},
        ]
    )
    with _may_be_refused(f"batch: {goal.get('objective', 'weights')}"):
        scores = cs.score(stack, coder=coder, tree=tree, p=draw.power(rng), **goal)
        assert not np.isnan(scores).any()


def long_sequence(rng):
    size = rng.choice([4_096, 4_097, 4_100, 5_000, 8_193, 12_000, 20_000, 70_000])
    x, coder = draw.text(rng, size), draw.sequence_coder(rng)
    cuts = draw.boundaries(rng, size) if rng.random() < 0.3 else None
    if size < 15_000 and rng.random() < 0.5:
        tree = cs.BalancedTree(leaf=size // rng.choice([3, 4, 16]), branching=rng.choice([2, 3]))
        _assert_bits(cs.profile(x, coder=coder, tree=tree, boundaries=cuts).bits)
        return
    if isinstance(coder, cs.GrowthCoder) and cuts is None:
        np.testing.assert_array_equal(cs.profiles([x], coder=coder).bits[0], cs.profile(x, coder=coder).bits)
    model = cs.fit(x, coder=coder, boundaries=cuts)
    _assert_bits(model.model_bits, model.data_bits)
    assert not isinstance(model, cs.Grammar) or model.expand() == x


def unrelated_join(rng):
    """A coder's own methods take any codes, and any models as the parts of any other."""
    coder = rng.choice([draw.sequence_coder(rng)] * 5 + [cs.DecodableCoder()])
    shift = rng.choice([0] * 30 + [1, 255, 2**24 - 100_001])
    sequences = [np.array(draw.text(rng, draw.length(rng))) + shift for _ in range(rng.choice([1, 2, 3, 9]))]
    cuts = [draw.boundaries(rng, len(x)) for x in sequences] if rng.random() < 0.3 else None
    models = coder.fit([draw.stored_oddly(rng, x) for x in sequences], boundaries=cuts)
    for model, x in zip(models, sequences, strict=True):
        assert not isinstance(model, cs.Grammar) or np.array_equal(model.expand(), x)
    if isinstance(coder, cs.GrowthCoder):  # which has no join
        return
    joiner = coder
    if isinstance(coder, cs.GrammarCoder | cs.ContextCoder):
        joiner = (draw.grammar_coder if isinstance(coder, cs.GrammarCoder) else draw.context_coder)(rng)
    parts = [cs.Part(model, ()) for model in rng.choices(models, k=rng.choice([0, 1, 2, 2, 12]))]
    _assert_bits(joiner.join(models[:2], [parts] * len(models[:2])))


def maximal_tree(rng):
    size = draw.length(rng, least=2, most=300)
    x, grain = draw.text(rng, size), rng.randint(max(1, size // 12), size - 1)
    found = cs.maximal_tree(
        x,
        grain=grain,
        coder=draw.sequence_coder(rng),
        workers=rng.randint(1, 3),
    )
    assert found.shape == (size,)


def shuffles(rng):
    size = draw.length(rng, least=2, most=300)
    x, k = draw.text(rng, size), min(size, rng.choice([1, 2, 3, 8, 31, 32]))
    seen = []

    class Watcher(cs.ContextCoder):
        def fit(self, objects):
            seen.extend(np.sort(np.bincount(y)).tolist() for y in objects if len(y) == size)
            return super().fit(objects)

    tree, seed = cs.Tree.from_sizes([1, size - 1]), rng.randrange(2**70)
    cs.significance(x, surrogates=3, k=k, seed=seed, coder=Watcher(depth=1), tree=tree)
    assert seen == [seen[0]] * 4


def block_mutations(rng):
    size = rng.choice([rng.randint(2, 18), draw.length(rng, least=2, most=1_100)])
    strings = np.array([draw.text(rng, size) for _ in range(rng.randrange(12))], np.int32).reshape(-1, size)
    share_free, shares = rng.choice([0, 0.1, 0.9, 1, 1]), [rng.choice([0, 0, 1e-9, 1, 3]) for _ in range(4)]
    shares[rng.randrange(4)] = rng.choice([5e-324, 1, 1, 1e100])
    free = [rng.random() < share_free for _ in range(size)]
    symbols, seed = rng.choice([1, 2, 8, 2**31 - 1]), rng.randrange(2**64)
    expected = mutants(strings.tolist(), free, shares, symbols, seed)
    mutate_blocks(strings, np.array(free, np.uint8), np.array(shares, np.float64), symbols, seed)
    assert strings.tolist() == expected


def image(rng):
    coder = draw.patch_coder(rng)
    height, width = rng.choice([(1, 32), (33, 1), (6, 6), (12, 12), (12, 13), (17, 17), (24, 25), (13, 45)])
    x = draw.stored_oddly(rng, draw.image(rng, height, width, coder.intensities))
    if min(height, width) < 12:
        model = cs.fit(x, coder=coder)
        _assert_bits(model.model_bits, model.data_bits, model.probabilities)
        return
    tree = rng.choice([cs.BalancedTree(leaf=6), cs.ChainTree(leaf=rng.choice([3, 5]))])
    _assert_bits(cs.profile(x, coder=coder, tree=tree, workers=rng.randint(1, 3)).bits)


def mismatched_patches(rng):
    """Models from one coder, joined by another, in places that may not fit."""
    maker, joiner = draw.patch_coder(rng), draw.patch_coder(rng)
    x = draw.image(rng, 12, 8, maker.intensities)
    whole, top, bottom = maker.fit([x, x[:6], x[6:]])
    places = [slice(0, 6), slice(6, 12), slice(-6, None), slice(0, 12, 2), slice(5, None, -1), slice(6, 99)]
    rows = places[:2] if rng.random() < 0.5 else rng.choices(places, k=2)
    parts = [cs.Part(model, (own, slice(None))) for model, own in zip([top, bottom], rows, strict=True)]
    with _may_be_refused("mismatched_patches"):
        _assert_bits(rng.choice([maker, joiner]).join([whole], [parts]))


def tiles(rng):
    numbers, coder = np.random.default_rng(rng.randrange(2**32)), cs.TileCoder(distinct=rng.random() < 0.5)
    shape = tuple(rng.choice([2, 3, 5, 6, 17, 64, 65, 128, rng.randint(2, 150)]) for _ in range(2))
    if rng.random() < 0.02:  # large enough for the kernel to prefetch
        shape = (rng.randint(250, 280), rng.randint(270, 300))
    x, tree = grids.grid(numbers, *shape), grids.tree(numbers, shape)
    found = cs.profile(draw.stored_oddly(rng, x), coder=coder, tree=tree, workers=rng.randint(1, 3))
    _assert_bits(found.bits, found.score, found.model_bits, found.data_bits)
    for join in found.joins.top(2):
        assert sum(rule.bits for rule in join.rules) == join.bits
    if rng.random() < 0.2:
        check_coder(coder, objects=[x, x[::-1].swapaxes(0, 1)])


def mismatched_tiles(rng):
    """The parts' models come from other pictures, so their motifs are no copies, and they may overlap."""
    numbers, coder = np.random.default_rng(rng.randrange(2**32)), cs.TileCoder()
    whole, *others = coder.fit([grids.grid(numbers, side, side)[..., :1] for side in (40, 24, 24, 24)])
    corners = numbers.integers(18, size=(3, 2)).tolist()
    places = [(slice(y, y + 24), slice(x, x + 24)) for y, x in corners]
    with _may_be_refused("mismatched_tiles"):
        _assert_bits(coder.join([whole], [list(map(cs.Part, others, places))]))


def bad_codes(rng):
    coder = rng.choice([draw.sequence_coder(rng), cs.DecodableCoder(), draw.patch_coder(rng), cs.TileCoder()])
    shape = rng.choice([(), (0,), (1,), (9,), (0, 4), (3, 3), (6, 6, 0), (6, 6, 1), (0, 6, 1)])
    shape = (9,) if rng.random() < 0.3 else shape
    dtype = np.dtype(rng.choice(["?", "i1", "i4", "i8", "u8", "f8", "O", "U1"]))
    x = np.full(shape, rng.choice([0, 1, -1, 2**24, 2**31, -(2**31), 2**32, 2**63 - 1])).astype(dtype)
    cuts = rng.choice([None, [], [-1], [0], [9], [10], [2**31], [2**64 - 1], [1.5], [[1]], [3, 3, 1]])
    cuts = None if rng.random() < 0.3 else cuts
    with _may_be_refused("bad_codes: fit"):
        coder.fit([x]) if cuts is None else coder.fit([x], boundaries=[cuts])
    with _may_be_refused("bad_codes: profile"):
        cs.profile(x, coder=coder, tree=cs.BalancedTree(leaf=1), boundaries=cuts)


def damaged_tree(rng):
    """A tree's constructor takes arrays, as unpickling calls it."""
    size = draw.length(rng, least=2, most=700)
    arrays = [array.copy() for array in draw.tree(rng, size).layout.arrays]
    which = rng.randrange(len(arrays))
    match rng.randrange(5):
        case 0:
            arrays[which] = arrays[which][rng.choice([slice(1, None), slice(-1), slice(0)])]
        case 1:
            arrays[which] = draw.stored_oddly(rng, arrays[which])
        case _:
            place = rng.randrange(arrays[which].size)
            near = int(arrays[which].flat[place]) + rng.choice([-2, -1, 1, 2])
            arrays[which].flat[place] = rng.choice([near, near, near, -1, 0, size + 1, 2**32, -(2**63)])
    with _may_be_refused("damaged_tree"):
        _assert_bits(
            cs.profile(draw.text(rng, size), coder=draw.sequence_coder(rng), tree=cs.Tree(*arrays)).bits
        )


def damaged_call(rng):
    """A direct call of a kernel with one argument spoiled, which the kernel must refuse or survive."""
    codes = np.array(draw.text(rng, draw.length(rng, least=2, most=300)), np.int32)
    call, arguments = rng.choice(kernel_calls.CALLS)(codes)
    call(**arguments)
    for name in rng.choices(list(arguments), k=8):
        with suppress(TypeError, ValueError, OverflowError, InterruptedError):
            call(**arguments | {name: draw.damaged(rng, arguments[name])})


def calls_in_any_order(rng):
    """Whichever steps of a fit the grammar kernel allows, its grammar expands to the sequence."""
    codes = np.array(draw.text(rng, draw.length(rng)), np.int32)
    workspace = kernel_calls.grammar_workspace(codes, plain=rng.random() < 0.2)
    workspace.load(codes, None)
    after_round = False
    for step in rng.choices(["load", "finish", *["round", "sorted round", "sortless round"] * 2], k=6):
        limits = rng.choice([0, len(codes) // 2, 2**31 - 1]), rng.choice([-1, 0, len(codes) // 2, len(codes)])
        if step == "sorted round" and not after_round:
            with pytest.raises(RuntimeError):
                workspace.spelled()
            continue
        after_round = step.endswith("round")
        if step == "sortless round":
            workspace.round_without_sort(*limits)
        elif after_round:
            workspace.round(None if step == "round" else kernel_calls.sorted_suffixes(workspace), *limits)
        else:
            workspace.finish() if step == "finish" else workspace.load(codes, None)
        starts, symbols, residual = (array.tolist() for array in workspace.grammar()[:3])
        expansions = []
        for body in [*(symbols[a:b] for a, b in pairwise(starts)), residual]:
            expansions.append([code for s in body for code in (expansions[~s] if s < 0 else [s])])
        assert expansions[-1] == codes.tolist()


def history(rng):
    """Items that share passages. A restored history checks that each line expands to its text."""
    text, model = draw.text(rng, draw.length(rng, least=2)), cs.GrowthCoder().start_history()
    for _ in range(rng.randint(2, 14)):
        start = rng.randrange(len(text))
        item = text[start : start + draw.length(rng)] + draw.text(rng, draw.length(rng, most=200))
        codes = np.array(item, np.int32)
        restored = cs.GrowthCoder().start_history(model.state())
        assert 0 <= model.copy_shares([codes])[0] == restored.copy_shares([codes])[0] <= 1
        assert restored.gains([codes])[0] == sum(bits for *_, bits in model.add(codes)) >= 0


def library(rng):
    """Programs of one kind or several, or any codes with the leaves that complete them."""
    size = rng.choice([draw.length(rng)] * 9 + [9_000])
    codes = [code for kind in rng.choices(forests.KINDS, k=rng.randint(1, 3)) for code in kind(rng, size)]
    if rng.random() < 0.3:
        arities = [rng.choice([0, 0, 0, 1, 2, 2, 3, 255]) for _ in range(9)]
        codes, missing = [forests.symbol(s, arities[s % 9]) for s in draw.text(rng, min(size, 200))], 0
        for code in codes:
            missing += code % 256 - (missing > 0)
        codes = (codes + [forests.symbol(rng.randrange(3)) for _ in range(missing)]) * rng.randint(1, 3)
    coder = cs.LibraryCoder(distinct=rng.random() < 0.5)
    [model] = coder.fit([draw.stored_oddly(rng, codes)])
    assert model.expand().tolist() == codes
    assert (model.gains > 0).all()
    if 8 <= len(codes) < 3_000:
        program, tree = forests.program(codes), rng.choice([None, draw.tree(rng, len(codes))])
        together = cs.profiles([program] * 2, coder=coder, tree=tree)
        np.testing.assert_array_equal(together.bits[1], cs.profile(program, coder=coder, tree=tree).bits)


WEIGHTS = {
    library: 12,
    history: 8,
    profile: 30,
    batch: 12,
    long_sequence: 3,
    unrelated_join: 16,
    maximal_tree: 6,
    shuffles: 6,
    block_mutations: 12,
    image: 5,
    mismatched_patches: 2,
    tiles: 12,
    mismatched_tiles: 3,
    bad_codes: 10,
    damaged_tree: 10,
    damaged_call: 30,
    calls_in_any_order: 10,
}
