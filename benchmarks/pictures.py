"""The definition's predictions on pictures, as Markdown: python benchmarks/pictures.py [--patch N]"""

import argparse

from common import hardware

import compstruct as cs
from compstruct.bench import predictions

SEED = 31_415  # nothing was chosen on it
RULES = (54, 110, 0, 4, 30, 45, 90, 184)


def cell(found: cs.Prediction) -> str:
    return f"{found.value:.3f}" if found.holds else f"**{found.value:.3f}**"


def families(patch_count: int) -> None:
    coders = {"tiles": (cs.TileCoder(), 100)}
    if patch_count:
        coders |= {
            "tiles, same sample": (cs.TileCoder(), patch_count),
            "patch": (cs.PatchCoder(), patch_count),
        }
    columns = [
        predictions.tested(predictions.PICTURE_CLAIMS, predictions.picture_batches(count, SEED), coder, None)
        for coder, count in coders.values()
    ]
    print(f"| Prediction | Needs | {' | '.join(coders)} |\n{'| --- ' * (len(coders) + 2)}|")
    print(f"| pictures of each family | | {' | '.join(str(own[0].sample) for own in columns)} |")
    for row in zip(*columns, strict=True):
        needs = f"≥ {row[0].least:g}" if row[0].least else f"≤ {row[0].most:g}"
        print(f"| {row[0].name} | {needs} | {' | '.join(map(cell, row))} |")
    held = (f"{sum(found.holds for found in own)} of {len(own)}" for own in columns)
    print(f"| predictions that hold | | {' | '.join(held)} |")


def automata(count: int = 20) -> None:
    claims = [predictions.automaton_rank(rule) for rule in RULES]
    ranks = predictions.tested(claims, predictions.automaton_batches(count, SEED), cs.TileCoder(), None)
    print(f"\nRanks among the 256 elementary automata under the tile coder, by the mean of {count} starts.")
    print("54 and 110 should be in the top 35, and above the others. A tie takes the lower place.\n")
    print(f"| Rule | {' | '.join(map(str, RULES))} |\n{'| --- ' * (len(RULES) + 1)}|")
    print(f"| Rank | {' | '.join(f'{rank.value:.0f}' for rank in ranks)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patch", type=int, default=0, metavar="N", help="pictures of each family for it")
    patch_count = parser.parse_args().patch
    print(f"{hardware()}. A value in bold fails its prediction.\n")
    families(patch_count)
    automata()
