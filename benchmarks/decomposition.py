"""Does the maximal total tell compositional strings from others, and does its tree find planted cuts?

python benchmarks/decomposition.py          # the tables of results/decomposition.md
python benchmarks/decomposition.py --time   # an evolved string of 128 symbols at grain 1
"""

import argparse
import json
import time
from itertools import accumulate, product
from pathlib import Path
from pydoc_data.topics import topics
from random import Random

import numpy as np
from common import hardware
from planted import draws, flat_motifs, library, nested, noise, periodic, print_table

import compstruct as cs

MEASURES = ["maximal total", "`model_bits`", "balanced total", "balanced score"]
PLAIN = ["random", "periodic", "flat motifs"]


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


def measured(x: object, grain: int) -> list[float]:
    """The four measures, then the maximal tree's bits for rules that the whole's grammar does not have."""
    best, balanced, grammar = cs.profile(x, tree=cs.maximal_tree(x, grain=grain)), cs.profile(x), cs.fit(x)
    kept = {tuple(grammar.expand(rule)) for rule in range(len(grammar.rules))}
    rules = [rule for join in best.joins if join.bits for rule in join.rules]
    passing = sum(rule.bits for rule in rules if tuple(rule.text) not in kept)
    return [best.bits.sum(), balanced.model_bits, balanced.bits.sum(), balanced.score, passing]


def auc(higher: np.ndarray, lower: np.ndarray) -> float:
    """The chance that one of the first exceeds one of the second; a tie counts half."""
    return (np.sign(higher[:, None] - lower).mean() + 1) / 2


def separation(length: int, grain: int, count: int) -> None:
    values = {name: np.array([measured(x, grain) for x in own]) for name, own in kinds(length, count).items()}
    print(f"\n{length} symbols, grain {grain}, {count} of each kind")
    print_table(
        ["Means", *MEASURES, "passing rules"],
        (
            [
                name,
                *(f"{v:,.0f}" for v in own.mean(0)[:3]),
                f"{own[:, 3].mean():.2f}",
                f"{own[:, 4].sum() / own[:, 0].sum():.0%}",
            ]
            for name, own in values.items()
        ),
    )
    pairs = list(product([name for name in values if name not in PLAIN], PLAIN))
    areas = np.array([[auc(values[a][:, m], values[b][:, m]) for m in range(4)] for a, b in pairs])
    names = [*(f"{a} over {b}" for a, b in pairs), "mean"]
    rows = zip(names, [*areas, areas.mean(0)], strict=True)
    print_table(["AUC", *MEASURES], ([name, *(f"{area:.2f}" for area in own)] for name, own in rows))


def planted_cuts(count: int, length: int = 128) -> None:
    """Two libraries, one after the other. Chance is that of a cut anywhere."""
    rng, found = Random(0), []
    for _ in range(count):
        first = draws(rng, library(rng), rng.randint(40, 80))
        words = first + draws(rng, library(rng), length - sum(map(len, first)))
        x, change = [s for word in words for s in word], sum(map(len, first))
        edges = set(accumulate(map(len, words[:-1])))
        joins = cs.profile(x, tree=cs.maximal_tree(x)).joins
        cuts, bits = np.array([[join.parts[1][0], join.bits] for join in joins]).T
        near, on_edge = abs(cuts - change) <= 4, np.isin(cuts, list(edges))
        costliest = np.argsort(-bits, kind="stable")[:5]
        found.append([near[-1], near[costliest[0]], near.mean(), on_edge[costliest].mean(), on_edge.mean()])
    root, top, near, on_edge, edges = (f"{share:.0%}" for share in np.mean(found, axis=0))
    print_table(
        [f"Of {count} strings", "Found", "Chance"],
        [
            ["the root's cut is within 4 symbols of the change of library", root, near],
            ["the costliest join's cut is", top, near],
            ["the cuts of the five costliest joins are on the edge of a word", on_edge, edges],
        ],
    )


def timing() -> None:
    print(hardware())
    for workers in 1, None:
        cpu, wall = [], []
        for x in evolved(10):
            started = time.process_time(), time.perf_counter()
            cs.maximal_tree(x, workers=workers)
            cpu.append(time.process_time() - started[0])
            wall.append(time.perf_counter() - started[1])
        spent = f"median {np.median(cpu):.2f} s, most {max(cpu):.2f} s"
        print(f"workers={workers}: CPU {spent}; wall median {np.median(wall):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", action="store_true")
    if parser.parse_args().time:
        timing()
    else:
        separation(128, grain=1, count=30)
        separation(512, grain=8, count=20)
        planted_cuts(60)
