"""Does the maximal total tell compositional strings from others, and does its tree find planted cuts?

python benchmarks/decomposition.py   # the tables of results/decomposition.md
"""

import json
from itertools import accumulate, product
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

import numpy as np
from planted import draws, flat_motifs, library, nested, noise, periodic, print_table

import compstruct as cs

MEASURES = ["maximal total", "`model_bits`", "balanced total", "balanced score"]
PLAIN = ["random", "periodic", "flat motifs"]
CODERS = ["growth,distinct=false", "grammar"]
PLANTED_SEED = 52_000
"""No coder was tuned on it."""


def evolved(count: int) -> list[str]:
    """The best of the evolved strings in the parity set."""
    lines = (Path(__file__).parents[1] / "tests" / "parity" / "strings.jsonl").read_text().splitlines()
    found = [record for record in map(json.loads, lines) if record["kind"] == "evolved"]
    return [record["text"] for record in sorted(found, key=lambda record: -record["score"])[:count]]


def kinds(length: int, count: int) -> dict[str, list]:
    rng, prose = Random(length), " ".join(w for w in " ".join(topics.values()).split() if w.strip("*=-+|"))
    makers = {"random": noise, "periodic": periodic, "flat motifs": flat_motifs, "nested": nested}
    texts: dict[str, list] = {
        name: [make(rng, length) for _ in range(count)] for name, make in makers.items()
    }
    texts["English"] = [prose[at : at + length] for at in rng.sample(range(len(prose) - length), count)]
    return texts | ({"evolved": evolved(count)} if length == 128 else {})


def measured(x: object, grain: int, coder: str) -> list[float]:
    """The four measures, then the maximal tree's bits for rules that the whole's grammar does not have."""
    best = cs.profile(x, coder=coder, tree=cs.maximal_tree(x, grain=grain, coder=coder))
    balanced, grammar = cs.profile(x, coder=coder, tree=cs.BalancedTree()), cs.fit(x, coder=coder)
    kept = {tuple(grammar.expand(rule)) for rule in range(len(grammar.rules))}
    rules = [rule for join in best.joins if join.bits for rule in join.rules]
    passing = sum(rule.bits for rule in rules if tuple(rule.text) not in kept)
    return [best.bits.sum(), balanced.model_bits, balanced.bits.sum(), balanced.score, passing]


def auc(higher: np.ndarray, lower: np.ndarray) -> float:
    """The chance that one of the first exceeds one of the second; a tie counts half."""
    return (np.sign(higher[:, None] - lower).mean() + 1) / 2


def separation(coder: str, length: int, grain: int, count: int) -> None:
    values = {
        name: np.array([measured(x, grain, coder) for x in own]) for name, own in kinds(length, count).items()
    }
    print(f"\n### `{coder}`: {length} symbols at grain {grain}, {count} of each kind")
    print_table(
        ["Means", *MEASURES, "passing rules"],
        (
            [
                name,
                *(f"{v:,.0f}" for v in own.mean(0)[:3]),
                f"{own[:, 3].mean():.2f}",
                f"{own[:, 4].sum() / own[:, 0].sum():.0%}" if own[:, 0].any() else "-",
            ]
            for name, own in values.items()
        ),
    )
    pairs = list(product([name for name in values if name not in PLAIN], PLAIN))
    areas = np.array([[auc(values[a][:, m], values[b][:, m]) for m in range(4)] for a, b in pairs])
    names = [*(f"{a} over {b}" for a, b in pairs), "mean"]
    rows = zip(names, [*areas, areas.mean(0)], strict=True)
    print_table(["AUC", *MEASURES], ([name, *(f"{area:.2f}" for area in own)] for name, own in rows))


def two_libraries(rng: Random, length: int = 128) -> tuple[list[int], int, list[int]]:
    """A string of words from one library and then from another, where that changes, and where words meet."""
    first = draws(rng, library(rng), rng.randint(40, 80))
    words = first + draws(rng, library(rng), length - sum(map(len, first)))
    edges = list(accumulate(map(len, words[:-1])))
    return [symbol for word in words for symbol in word], edges[len(first) - 1], edges


def hits(profile: cs.Profile, change: int, edges: list[int]) -> list[float]:
    cuts, bits = np.array([[join.parts[1][0], join.bits] for join in profile.joins]).T
    near, costliest = abs(cuts - change) <= 4, np.argsort(-bits, kind="stable")[:5]
    paying = costliest[bits[costliest] > 0]
    return [near[-1], near[costliest[0]], np.isin(cuts[paying], edges).mean()]


def planted_cuts(count: int) -> None:
    """Chance is that of a cut anywhere. The balanced tree shows what cutting at the middle finds."""
    rng = Random(PLANTED_SEED)
    found: dict[str, list] = {name: [] for name in [*CODERS, "balanced tree", "chance"]}
    for _ in range(count):
        x, change, edges = two_libraries(rng)
        trees = {coder: (coder, cs.maximal_tree(x, coder=coder)) for coder in CODERS}
        trees["balanced tree"] = CODERS[0], cs.BalancedTree().over(range(len(x) + 1))
        for name, (coder, tree) in trees.items():
            found[name].append(hits(cs.profile(x, coder=coder, tree=tree), change, edges))
        found["chance"].append(np.array([9, 9, len(edges)]) / (len(x) - 1))
    rows = [
        "the root's cut is within 4 symbols of the change of library",
        "the costliest join's cut is",
        "the cuts of the five costliest joins are on the edge of a word",
    ]
    cells = [
        [f"{own.mean():.0%} ± {own.std(ddof=1) / count**0.5:.0%}" for own in np.array(shares).T]
        for shares in found.values()
    ]
    print("\n## Planted boundaries")
    print_table([f"Of {count} strings", *found], map(list, zip(rows, *cells, strict=True)))


if __name__ == "__main__":
    planted_cuts(200)
    for coder in CODERS:
        separation(coder, 128, grain=1, count=30)
        separation(coder, 512, grain=8, count=20)
