"""Do a history's picks help a learner? The held-out loss of an n-gram model that is trained on 50 documents.

python benchmarks/history_learner.py --samples FOLDER

Each seed draws a new pool and held-out set. Every chooser starts from the same random document. At each
turn it is offered 12 at random from what is left of the pool, and takes one: the history by `next_item`,
"lzma similar" and "lzma novel" the one that costs the fewest or the most bytes after all chosen so far.
`--offered 200` offers the whole pool.
"""

import lzma
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np
from history_corpora import SIZE, documents, parser_with_samples
from planted import print_table

import compstruct as cs

PICKS, POOL, HELD_OUT = 50, 190, 60
ORDER, DISCOUNT = 5, 0.75
CORPORA = ["book1", "Alice", "folk tunes", "four mixed", "book1 with junk"]
MIXED = ["book1", "Alice", "folk tunes", "event log"]
_LZMA = [{"id": lzma.FILTER_LZMA1, "preset": 1, "dict_size": 2**15, "pb": 0}]  # the window holds all picks

Chooser = Callable[[list[str], list[str]], int]
"""From the documents so far and those on offer, the place of the next."""


def loss(training: list[str], held_out: list[str]) -> float:
    """Bits per character of an interpolated Kneser–Ney model, which backs off to 256 equally likely bytes."""
    grams = Counter(text[i : i + ORDER] for text in map(padded, training) for i in range(SIZE))
    following = defaultdict(dict)
    for _ in range(ORDER):
        for gram, count in grams.items():
            following[gram[:-1]][gram[-1]] = count
        grams = Counter(gram[1:] for gram in grams)
    totals = {context: sum(counts.values()) for context, counts in following.items()}
    bits = 0.0
    for text in map(padded, held_out):
        for i in range(ORDER - 1, len(text)):
            p = 1 / 256
            for context in (text[i - size : i] for size in range(ORDER)):
                if counts := following.get(context):
                    p = (max(counts.get(text[i], 0) - DISCOUNT, 0) + DISCOUNT * len(counts) * p) / totals[
                        context
                    ]
            bits -= math.log2(p)
    return bits / (SIZE * len(held_out))


def padded(text: str) -> str:
    return "\0" * (ORDER - 1) + text


def at_random(chosen: list[str], offered: list[str]) -> int:
    return 0  # they are offered in random order


def by_history() -> Chooser:
    history = cs.History()

    def choose(chosen: list[str], offered: list[str]) -> int:
        history.add(chosen[-1])
        return cs.next_item(history, offered, workers=1).index

    return choose


def by_lzma(best: Callable) -> Chooser:
    def choose(chosen: list[str], offered: list[str]) -> int:
        texts = ("".join([*chosen, text]).encode("latin-1") for text in offered)
        sizes = [len(lzma.compress(text, lzma.FORMAT_RAW, filters=_LZMA)) for text in texts]
        return sizes.index(best(sizes))

    return choose


def picks(choose: Chooser, pool: list[str], offered: int, rng: Random) -> list[str]:
    chosen, left = pool[:1], pool[1:]
    while len(chosen) < PICKS:
        rng.shuffle(left)
        chosen.append(left.pop(choose(chosen, left[:offered])))
    return chosen


def junk(rng: Random, real: list[str]) -> str:
    """Random letters, a spam loop, or a near-copy of one of a few documents."""
    match rng.randrange(3):
        case 0:
            return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz ", k=SIZE))
        case 1:
            return (rng.choice(real)[: rng.randint(10, 60)] * SIZE)[:SIZE]
    text = rng.choice(real[:5])
    return "".join(rng.choice(text) if rng.random() < 0.05 else c for c in text)


def split(folder: Path, corpus: str, rng: Random) -> tuple[list[str], list[str]]:
    """A pool in random order, which starts with a real document, and the held-out documents."""
    names = MIXED if corpus == "four mixed" else [corpus.removesuffix(" with junk")]
    drawn = zip(*(rng.sample(documents(folder, name), POOL + HELD_OUT) for name in names), strict=True)
    texts = [text for row in drawn for text in row]
    held_out, pool = texts[:HELD_OUT], rng.sample(texts[HELD_OUT : HELD_OUT + POOL], POOL)
    if corpus.endswith("junk"):
        real = pool[: POOL // 2]
        pool = [real[0], *rng.sample([*real[1:], *(junk(rng, real) for _ in real)], POOL - 1)]
    return pool, held_out


def trial(folder: Path, corpus: str, seed: int, offered: int) -> list[float]:
    """The mean loss of two random choices, and then the loss of each chooser."""
    rng = Random(f"{corpus} {seed}")
    pool, held_out = split(folder, corpus, rng)
    choosers = [at_random, at_random, by_history(), by_lzma(min), by_lzma(max)]
    first, second, *others = (loss(picks(choose, pool, offered, rng), held_out) for choose in choosers)
    return [(first + second) / 2, *others]


def row(corpus: str, trials: list[list[float]]) -> list[str]:
    usual, *others = np.transpose(trials)
    changes = [own - usual for own in others]
    cells = [f"{c.mean():+.3f} ± {c.std(ddof=1) / len(c) ** 0.5:.3f} ({(c < 0).sum()})" for c in changes]
    return [corpus, f"{usual.mean():.3f}", *cells]


if __name__ == "__main__":
    parser = parser_with_samples(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--offered", type=int, default=12)
    options = parser.parse_args()
    print(f"Bits per character, less those of random picks: mean ± standard error (wins of {options.seeds})")
    print_table(
        ["Corpus", "random", "history", "lzma similar", "lzma novel"],
        (
            row(c, [trial(options.samples, c, seed, options.offered) for seed in range(options.seeds)])
            for c in CORPORA
        ),
    )
