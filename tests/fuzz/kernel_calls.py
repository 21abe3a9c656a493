"""A valid direct call of each kernel function, for tests that then spoil one of its arguments.

Each function here takes an int32 array of two codes or more. It returns a function that makes the call, on
a fresh workspace if it needs one, and that function's keyword arguments.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np

import compstruct as cs
from compstruct.analysis import _kernel as analysis
from compstruct.coders.context import _kernel as context
from compstruct.coders.grammar import _kernel as grammar
from compstruct.coders.growth import _kernel as growth
from compstruct.coders.library import _kernel as library
from compstruct.coders.patch import _kernel as patch
from compstruct.coders.tiles import _kernel as tiles
from compstruct.core import _kernel as core
from compstruct.core.layout import CutIndex
from compstruct.core.scales import RuleUses
from compstruct.search import _kernel as search

NEVER = np.zeros(1, np.int32)
SETTINGS = {
    "plain": False,
    "repeat_every": 4,
    "repeat_candidates": 192,
    "repeat_length": 256,
    "exhaustive": 6,
    "slide": 10,
    "levenshtein": False,
    "refine": True,
    "decodable": False,
}


def _sizes(x):
    return {"length": len(x), "alphabet": int(x.max()) + 1, "cancelled": NEVER}


def grammar_workspace(x, **changes):
    arguments = SETTINGS | _sizes(x) | changes
    sizes = [arguments.pop(name) for name in _sizes(x)]
    return grammar.Workspace(SimpleNamespace(**arguments), *sizes)


def sorted_suffixes(workspace):
    """The order that `round` takes, by a plain sort."""
    data, positions = workspace.spelled()
    starts = sorted(np.flatnonzero(positions >= 0), key=lambda start: data[start:].tobytes())
    return positions[np.array(starts, np.int64)]


def _walk_arguments(x):
    spans, _, first_part, parts = cs.BalancedTree(leaf=max(1, len(x) // 4)).tile(x.shape).layout.arrays
    return parts, {
        "codes": np.stack([x, x[::-1]]),
        "cuts": np.zeros(len(x), np.uint8),
        "spans": spans,
        "first_part": first_part,
        "bits": np.zeros((2, np.count_nonzero(np.diff(first_part)))),
        "root_model_bits": np.zeros(2),
        "root_data_bits": np.zeros(2),
    }


def grammar_fit(x):
    def call(codes, cuts, **changes):
        workspace = grammar_workspace(x, **changes)
        workspace.load(codes, cuts)
        workspace.finish()
        return workspace.grammar()

    return call, {"codes": x, "cuts": np.zeros(len(x), np.uint8)} | _sizes(x) | SETTINGS


def grammar_round(x):
    def after_a_round():
        workspace = grammar_workspace(x)
        workspace.load(x, None)
        workspace.round(None, 2**31 - 1, len(x))
        return workspace

    arguments = {"suffix_order": sorted_suffixes(after_a_round()), "stale_at": 0, "least": 0}
    return lambda **given: after_a_round().round(**given), arguments


def grammar_join(x):
    def call(starts, symbols, part_starts, part_symbols, sparse, **changes):
        workspace = grammar_workspace(x, length=0, **changes)
        return workspace.join((starts, symbols), [(part_starts, part_symbols)], sparse)

    fit, arguments = grammar_fit(x)
    whole, part = fit(**arguments), fit(**arguments | {"codes": x[1:], "cuts": None})
    rules = {"starts": whole[0], "symbols": whole[1], "part_starts": part[0], "part_symbols": part[1]}
    return call, rules | {"sparse": len(x) % 2, "alphabet": arguments["alphabet"]} | SETTINGS


def grammar_message_join(x):
    call, arguments = grammar_join(x)
    return call, arguments | {"decodable": True}


def grammar_message_bits(x):
    fit, arguments = grammar_fit(x)
    arrays = dict(zip(["starts", "symbols", "residual"], fit(**arguments), strict=False))
    return lambda **given: grammar_workspace(x, length=0).message_bits(**given), arrays


def grammar_walk(x):
    def call(length, alphabet, **given):
        grammar_workspace(x, length=length, alphabet=alphabet).walk(**given)

    _, arguments = _walk_arguments(x)
    join_of = np.cumsum(np.diff(arguments["first_part"]) > 0, dtype=np.int64) - 1
    sizes = {"length": len(x), "alphabet": int(x.max()) + 1}
    return call, arguments | sizes | {"join_of": join_of, "root": len(join_of) - 1}


def grammar_records(x):
    def call(length, **given):
        return grammar_workspace(x, length=length).records(**given)

    middle = len(x) // 2
    starts, stops = np.array([[0, 0, middle], [len(x), middle, len(x)]], np.int64)
    return call, {"codes": x, "starts": starts, "stops": stops, "length": len(x)}


def grammar_price_records(x):
    record, arguments = grammar_records(x)
    records = [np.frombuffer(data, np.int32) for data in record(**arguments)]
    joins = np.cumsum([[0, len(records[0]), len(records[1])]], axis=1, dtype=np.int64)
    arguments = {"records": np.concatenate(records), "joins": joins, "bits": np.zeros(1)}
    return lambda **given: grammar_workspace(x, length=0).price_records(**given), arguments


def grammar_assign(x):
    return grammar.assign, {"cost": np.outer(x[:2], x[:9]).astype(np.float64)}


def context_fit(x):
    def call(codes, cuts, **sizes):
        return context.Workspace(**sizes).fit(codes, cuts)

    return call, {"codes": x, "cuts": np.zeros(len(x), np.uint8), "depth": 4} | _sizes(x)


def context_join(x):
    """The trees' bytes are given as int32 arrays. A context is eight of those, and a successor two."""

    def call(contexts, successors, part_contexts, part_successors, alphabet):
        whole, part = (
            SimpleNamespace(_contexts=bytes(ours), _successors=bytes(theirs))
            for ours, theirs in [(contexts, successors), (part_contexts, part_successors)]
        )
        return context.Workspace(4, 0, alphabet, NEVER).join(whole, [part])

    fit, arguments = context_fit(x)
    contexts, successors = (np.frombuffer(data, np.int32) for data in fit(**arguments)[:2])
    trees = {"contexts": contexts, "successors": successors}
    return call, trees | {f"part_{name}": trees[name] for name in trees} | {"alphabet": arguments["alphabet"]}


def context_walk(x):
    def call(length, alphabet, cancelled, **given):
        context.Workspace(4, length, alphabet, cancelled).walk(**given)

    parts, arguments = _walk_arguments(x)
    return call, arguments | _sizes(x) | {"parts": parts}


def _image_of(x):
    """An image of 24×20 pixels whose lower half mirrors the upper one."""
    half = np.resize(x, (12, 20, 2))
    return np.concatenate([half, half[::-1]])


def _tile_arguments():
    arrays = cs.BalancedTree(leaf=5).tile((24, 20)).layout.arrays
    tree = dict(zip(["spans", "depths", "first_part", "parts"], arrays, strict=True))
    return tree | {"distinct": True, "cancelled": NEVER}


def tiles_grow(x):
    boxes = {"parts": np.array([[0, 12, 0, 20], [12, 24, 0, 20]]), "known": np.array([[1, 11, 2, 18, 900]])}
    arguments = boxes | {"image": _image_of(x), "cancelled": NEVER}
    return lambda cancelled, **given: tiles.Workspace(cancelled).grow(**given), arguments


def tiles_walk(x):
    results = {"bits": np.zeros((2, 5)), "root_model_bits": np.zeros(2), "root_data_bits": np.zeros(2)}
    arguments = _tile_arguments() | results | {"images": np.stack([_image_of(x), _image_of(x[::-1])])}
    return lambda cancelled, **given: tiles.Workspace(cancelled).walk(**given), arguments


def tiles_explain(x):
    arguments = _tile_arguments() | {"image": _image_of(x), "wanted": np.ones(21, np.uint8)}
    return lambda cancelled, **given: tiles.Workspace(cancelled).explain(**given), arguments


def _on_a_tree(call, x):
    """The call with a `CutIndex`, whose arrays it gathers; those arrays; and the tree's number of joins."""

    def gathering(**given):
        return call(index=CutIndex(*(given.pop(f"tree_{name}") for name in CutIndex._fields)), **given)

    tree = cs.BalancedTree(leaf=max(1, len(x) // 8)).tile(x.shape)
    arrays = {f"tree_{name}": array for name, array in tree.cut_index._asdict().items()}
    return gathering, arrays, tree.join_count


def growth_fit(x):
    def call(codes, cuts, **sizes):
        return growth.Workspace(**sizes).fit(codes, cuts)

    return call, {"codes": x, "cuts": np.zeros(len(x), np.uint8)} | _sizes(x)


def growth_profile(x):
    def call(length, alphabet, cancelled, index=None, **given):
        growth.Workspace(length, alphabet, cancelled).profile(index=index, **given)

    results = {"bits": np.zeros((2, 7)), "model_bits": np.zeros(2), "data_bits": np.zeros(2)}
    rows = {"codes": np.stack([x, x[::-1]]), "cuts": np.zeros(len(x), np.uint8), "distinct": len(x) % 2}
    return call, rows | results | _sizes(x)


def growth_profile_on_a_tree(x):
    call, arguments = growth_profile(x)
    call, arrays, joins = _on_a_tree(call, x)
    return call, arguments | arrays | {"bits": np.zeros((2, joins))}


def _forest(x):
    """Each symbol of odd code has one argument, but for the last."""
    return (x + 2) << 8 | np.append(x[:-1] % 2, np.int32(0))


def library_fit(x):
    def call(codes, cancelled):
        return library.Workspace(cancelled).fit(codes)

    return call, {"codes": _forest(x), "cancelled": NEVER}


def library_profile(x):
    def call(cancelled, index=None, **given):
        library.Workspace(cancelled).profile(index=index, **given)

    results = {"bits": np.zeros((2, 7)), "model_bits": np.zeros(2), "data_bits": np.zeros(2)}
    rows = {"codes": np.stack([_forest(x), _forest(x[::-1])]), "distinct": len(x) % 2}
    return call, rows | results | {"cancelled": NEVER}


def library_profile_on_a_tree(x):
    call, arguments = library_profile(x)
    call, arrays, joins = _on_a_tree(call, x)
    return call, arguments | arrays | {"bits": np.zeros((2, joins))}


def grammar_uses(x):
    """Of a plain grammar, which has a rule wherever a pair repeats."""
    fit, arguments = grammar_fit(x)
    starts, bodies, residual = fit(**arguments | {"plain": True})[:3]
    symbols = np.concatenate([bodies, residual])
    return core.grammar_uses, {"symbols": symbols, "starts": np.append(starts, np.int32(len(symbols)))}


def _witnesses_call(method, x):
    """Here every rule cites the first."""

    def call(length, **given):
        witnesses = core.Witnesses(*map(given.pop, RuleUses._fields), length)
        return getattr(witnesses, method)(**given)

    bits, *others = core.grammar_uses(**grammar_uses(x)[1])
    citations = np.outer(np.arange(1, len(bits)), [1, 0]).astype(np.int32)
    return call, RuleUses(bits, *others, citations, np.ones(len(bits)))._asdict() | {"length": len(x)}


def shortest_witnesses(x):
    return _witnesses_call("shortest", x)


def discoveries(x):
    call, arguments = _witnesses_call("discoveries", x)
    return partial(call, index=None), arguments | {"joins": 7, "distinct": len(x) % 2}


def discoveries_on_a_tree(x):
    call, arguments = discoveries(x)
    call, arrays, joins = _on_a_tree(call, x)
    return call, arguments | arrays | {"joins": joins}


def price_splits(x):
    call, arguments = _witnesses_call("price_splits", x)
    cuts = np.unique(np.arange(7, dtype=np.int64) * len(x) // 6)
    return call, arguments | {"cuts": cuts, "width": max(2, len(cuts) // 2)}


def history_join(x):
    """Restore a history with rules, and take each step of adding an item to it."""

    def call(text, rules, slots, reparsed, codes, length, alphabet, cancelled):
        past = growth.Past(text, rules, slots, reparsed)
        past.prepare(cancelled)
        joiner = growth.Joiner(past, length, alphabet, cancelled)
        joiner.copied(codes), joiner.join(codes), joiner.new_rules(), joiner.commit()
        past.prepare(cancelled)
        return past

    model, word = cs.GrowthCoder().start_history(), np.arange(40, dtype=np.int32)
    for item in word, x, word:
        model.add(item)
    return call, model.state() | {"reparsed": 0, "codes": x} | _sizes(x)


def number_symbols(x):
    return core.number_symbols, {"values": x[None].astype(np.int64), "codes": np.zeros_like(x[None])}


def summarise(x):
    joins = {"join_sizes": np.full(len(x), 8.0), "level_joins": np.array([len(x) - 1, 1], np.int64)}
    results = {"levels": np.zeros((1, 2)), "scores": np.zeros(1)}
    return core.summarise, {"bits": x[None].astype(np.float64), "p": 0.75} | joins | results


def power_means(x):
    values = x[None].astype(np.float64)
    return core.power_means, {"values": values, "weights": np.ones(len(x)), "p": 0.75, "means": np.zeros(1)}


def random_trail(x):
    walk = np.unique(x, return_inverse=True)[1].astype(np.int32)
    first = np.cumsum([0, *np.bincount(walk[:-1], minlength=walk.max() + 1)], dtype=np.int32)
    exits = np.argsort(walk[:-1], kind="stable").astype(np.int32)
    return analysis.random_trail, {
        "walk": walk,
        "first": first,
        "exits": exits,
        "seed": 0,
        "cancelled": NEVER,
    }


def mutate_blocks(x):
    return search.mutate_blocks, {
        "strings": np.stack([x, x[::-1]] * 4),
        "free": np.ones(len(x), np.uint8),
        "shares": np.ones(4),
        "symbols": int(x.max()) + 1,
        "seed": 0,
    }


_NETWORK = {
    "width": 4,
    "channels": 1,
    "values": 3,
    "rows": np.array([8, 8]),
    "start": np.array([0, 3 * 8, 3 * 8 + 5 * 8], np.int64),
    "networks": 1,
    "cancelled": NEVER,
}


def _path(x):
    return patch.PATHS[len(x) % len(patch.PATHS)]


def _trainer(given):
    update = {"clip": 1.0, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8, "weight_decay": 0}
    return patch.Trainer(given.pop("path"), **{name: given.pop(name) for name in _NETWORK}, update=update)


def patch_advance(x):
    def call(inputs, shares, targets, counts, **given):
        pixels, trainer = patch.Pixels(inputs, shares, targets, counts), _trainer(given)
        return trainer.advance(training=pixels, held_out=pixels, **given)

    rows = -(-len(x) // 8) * 8
    return call, _NETWORK | {
        "path": _path(x),
        "inputs": np.ones((2, 1, 3, rows), np.float32),
        "shares": np.ones((2, 1, rows), np.float32),
        "targets": np.ones((2, 1, 3, rows), np.float32),
        "counts": np.full((2, 1), len(x), np.int64),
        "tasks": np.arange(2, dtype=np.int64),
        "state": np.zeros((2, 4, 64), np.float32),
        "taken": 0,
        "rates": np.full(2, 0.01),
    }


def patch_predict(x):
    arrays = {"weights": np.zeros((2, 64), np.float32), "inputs": np.ones((2, 3, len(x) * 8), np.float32)}
    return lambda **given: _trainer(given).predict(**given), _NETWORK | arrays | {"path": _path(x)}


CALLS = [
    *[grammar_fit, grammar_round, grammar_join, grammar_walk, grammar_records, grammar_price_records],
    *[grammar_assign, context_fit, context_join, context_walk],
    *[tiles_grow, tiles_walk, tiles_explain],
    *[growth_fit, growth_profile, growth_profile_on_a_tree, history_join],
    *[library_fit, library_profile, library_profile_on_a_tree],
    *[grammar_uses, shortest_witnesses, discoveries, discoveries_on_a_tree, price_splits],
    *[grammar_message_join, grammar_message_bits],
    *[number_symbols, summarise, power_means, random_trail, mutate_blocks],
    *([patch_advance, patch_predict] if patch.PATHS else []),
]
