"""The context coder, as csrc/context/README.md defines it. A context is a tuple in reading order."""

from collections import Counter
from math import comb, log2
from typing import NamedTuple


class Context(NamedTuple):
    counts: Counter
    context_bits: float
    probability_bits: float


def occurrences(text, depth, boundaries=()):
    """For each position, its contexts from the empty one to the longest."""
    starts = [max(cut for cut in [0, *boundaries] if cut <= i) for i in range(len(text))]
    return [
        [tuple(text[i - length : i]) for length in range(min(depth, i - start) + 1)]
        for i, start in enumerate(starts)
    ]


def candidates(text, depth, boundaries=()):
    """Every context that occurs, with what it would cost."""
    counts = {}
    for symbol, contexts in zip(text, occurrences(text, depth, boundaries), strict=True):
        for context in contexts:
            counts.setdefault(context, Counter())[symbol] += 1

    def priced(context):
        own, k = counts[context], len(counts[context])
        successors = log2(k * (k + 1) * comb(len(counts[context[1:]]), k))
        return Context(own, 1 + log2(len(set(text))) + (k > 1), successors + (k - 1) / 2 * log2(own.total()))

    return {context: priced(context) if context else Context(counts[()], 0, 0) for context in counts}


def bits_under(counts, model):
    return sum(count * log2(model.total() / model[symbol]) for symbol, count in counts.items())


def fit(text, depth=16, boundaries=()):
    every, longer = candidates(text, depth, boundaries), {}
    for context in filter(None, every):
        longer.setdefault(context[1:], []).append(context)

    def best_below(parent):
        saving, kept = 0, {parent: every[parent]}
        for context in longer.get(parent, []):
            counts, *costs = every[context]
            saved, subtree = best_below(context)
            saved += bits_under(counts, every[parent].counts) - bits_under(counts, counts) - sum(costs)
            if saved > 1e-9:
                saving, kept = saving + saved, kept | subtree
        return saving, kept

    return best_below(())[1]


def code_length(text, tree, depth=16, boundaries=()):
    """Model bits, and the bits of each symbol under its longest context in the tree."""
    longest = [max(tree.keys() & contexts, key=len) for contexts in occurrences(text, depth, boundaries)]
    return (
        sum(context.context_bits + context.probability_bits for context in tree.values()),
        sum(bits_under({s: 1}, tree[context].counts) for s, context in zip(text, longest, strict=True)),
    )


def join_price(whole, parts):
    def adapted(own, other):
        ours = Counter({s: count for s, count in own.counts.items() if s in other.counts})
        theirs = Counter({s: other.counts[s] for s in ours})
        new = own.probability_bits * (1 - len(ours) / len(own.counts))
        return min(own.probability_bits, new + bits_under(ours, theirs) - bits_under(ours, ours))

    return sum(
        min(
            (adapted(own, part[context]) for part in parts if context in part),
            default=own.context_bits + own.probability_bits,
        )
        for context, own in whole.items()
    )
