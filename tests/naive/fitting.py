"""Greedy grammar induction (D.1). A gain is found by making the rule and measuring the code again."""

from .candidates import pair_candidates, repeat_candidates
from .code_length import Grammar, Name, code_length
from .settings import PAPER

EQUAL_GAINS = 1e-9


class Boundary:
    """Equal only to itself, so no repeat holds one."""


def without_boundaries(grammar):
    return Grammar(grammar.rules, tuple(s for s in grammar.residual if not isinstance(s, Boundary)))


def with_rule(grammar, candidate):
    residual = list(grammar.residual)
    for start in reversed(candidate.starts):
        residual[start : start + len(candidate.pattern)] = [Name(len(grammar.rules))]
    return Grammar((*grammar.rules, candidate.pattern), tuple(residual))


def repeated(candidates):
    return [candidate for candidate in candidates if len(candidate.starts) >= 2]


def gainful(grammar, candidates):
    """(gain, candidate) for those that shorten the code."""
    before = sum(code_length(without_boundaries(grammar)))
    gains = [
        (before - sum(code_length(without_boundaries(with_rule(grammar, candidate)))), candidate)
        for candidate in repeated(candidates)
    ]
    return [(gain, candidate) for gain, candidate in gains if gain > EQUAL_GAINS]


def largest_gain(grammar, settings):
    gains = gainful(grammar, pair_candidates(grammar.residual))
    if not gains or (len(grammar.rules) + 1) % settings.repeat_every == 0:
        gains += gainful(grammar, repeat_candidates(grammar.residual, settings))
    best = max((gain for gain, _ in gains), default=0)
    tied = [candidate for gain, candidate in gains if gain >= best - EQUAL_GAINS]
    return min(tied, key=lambda candidate: candidate.position, default=None)  # min keeps the first met


def most_frequent(grammar):
    candidates = repeated(pair_candidates(grammar.residual))
    return min(candidates, key=lambda candidate: (-candidate.frequency, candidate.position), default=None)


def fit(text, settings=PAPER, boundaries=()):
    """The grammar of `text`. No rule spans text[c - 1] | text[c] for a c in `boundaries`."""
    residual = list(text)
    for cut in sorted(set(boundaries), reverse=True):
        residual.insert(cut, Boundary())
    grammar = Grammar((), tuple(residual))
    while candidate := most_frequent(grammar) if settings.plain else largest_gain(grammar, settings):
        grammar = with_rule(grammar, candidate)
    return without_boundaries(grammar)
