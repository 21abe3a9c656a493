"""The speed and memory of a history, and how far its bits agree with the growth coder's full join.

python benchmarks/history.py --samples FOLDER [speed] [choice] [memory] [worst_memory] [answers] [agreement]
"""

import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from random import Random

import numpy as np
from common import hardware, least_seconds
from history_corpora import FILES, SIZE, documents, parser_with_samples
from planted import print_table

import compstruct as cs

GROWTH = cs.GrowthCoder()
LARGE = 10_000_000


def mixed(folder: Path, count: int) -> list[str]:
    """Documents of all the samples but pi, in random order."""
    return Random(0).sample(list(chain(*(documents(folder, name) for name in list(FILES)[:-1]))), count)


def speed(folder: Path) -> None:
    """One thread. `next_item` with the paper's coder is charged only for its second and third candidates."""

    def row(name: str, texts: list[str]) -> list[str]:
        past, offered = texts[:1_000], texts[1_000:1_200]
        short, long = cs.History(past[:50]), cs.History(past)
        calls = {
            "50": lambda: short.gains(offered, workers=1),
            "1000": lambda: long.gains(offered, workers=1),
            "next": lambda: cs.next_item(long, offered, workers=1),
        }
        own = {key: seconds / len(offered) for key, seconds in least_seconds(calls, 4).items()}
        calls = {
            str(n): lambda n=n: cs.next_item(past, offered[:n], coder="grammar", workers=1) for n in (1, 3)
        }
        one, three = least_seconds(calls, 1).values()
        paper = (three - one) / 2
        times = [f"{1_000 * seconds:,.2f}" for seconds in (*own.values(), paper)]
        ratios = [f"{own['1000'] / own['50']:.2f}", *(f"{paper / own[key]:,.0f}" for key in ("1000", "next"))]
        return [name, *times, *ratios]

    header = ["`gains`, 50 items", "`gains`, 1,000", "`next_item`, 1,000", "paper's `next_item`, 1,000"]
    ratios = ["1,000 ÷ 50", "paper's ÷ `gains`", "paper's ÷ `next_item`"]
    corpora = {"book1": documents(folder, "book1"), "mixed": mixed(folder, 1_200)}
    print_table(["ms per candidate", *header, *ratios], (row(*own) for own in corpora.items()))


def choice(folder: Path) -> None:
    pool, start, cpu = mixed(folder, 2_000), time.perf_counter(), time.process_time()
    found = cs.curriculum(pool, order="greedy", count=50, coder=GROWTH, workers=2)
    seconds = [time.perf_counter() - start, time.process_time() - cpu]
    print_table(
        ["Choosing 50 of 2,000 on two threads", "Seconds", "CPU seconds", "Largest copy share"],
        [["mixed", *(f"{s:.0f}" for s in seconds), f"{found.copy_shares.max():.0%}"]],
    )


def large_items(folder: Path, kind: str) -> Iterator[str]:
    """No sample is this long, so the text is book1's words, each drawn by the one before it."""
    rng, words, following = Random(0), "".join(documents(folder, "book1")).split(" "), {}
    for word, after in zip(words, [*words[1:], words[0]], strict=True):
        following.setdefault(word, []).append(after)
    for _ in range(LARGE // SIZE // (2 if kind == "random letters, each item twice" else 1)):
        if kind == "text":
            text = [rng.choice(words)]
            while len(text) < SIZE // 3:
                text.append(rng.choice(following[text[-1]]))
            yield " ".join(text).ljust(SIZE)[:SIZE]
        else:
            yield from ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=SIZE))] * (
                1 + kind.endswith("twice")
            )


def large_history(folder: Path, kind: str) -> list[str]:
    history, start = cs.History(), time.perf_counter()
    for item in large_items(folder, kind):
        history.add(item)
    built, offered = time.perf_counter() - start, documents(folder, "Alice")
    seconds = least_seconds({"gains": lambda: history.gains(offered, workers=1)}, 2)["gains"] / len(offered)
    with tempfile.TemporaryDirectory() as scratch:
        history.save(path := Path(scratch, "large.history"))
        expected, stored, size = history.gains(offered), path.stat().st_size, history.size
        history = None  # its memory is free for the next
        start = time.perf_counter()
        assert np.array_equal(cs.History.load(path).gains(offered), expected)
        loaded = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    cells = [
        f"{peak / 1e9:.2f}",
        f"{built:.0f}",
        f"{1_000 * seconds:.2f}",
        f"{stored / 1e6:.0f}",
        f"{loaded:.0f}",
    ]
    return [kind, f"{size:,}", *cells]


def memory(folder: Path, kinds: tuple[str, ...] = ("text",)) -> None:
    """Each history gets a process of its own, whose peak includes saving and loading."""
    header = [
        "Symbols",
        "Peak GB (under 2)",
        "Seconds to build",
        "ms per candidate",
        "File MB",
        "Seconds to load",
    ]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print_table(["Items", *header], pool.map(large_history, [folder] * len(kinds), kinds))


def worst_memory(folder: Path) -> None:
    """Noise leaves the most to index, and copies make the longest rules."""
    memory(folder, ("random letters", "random letters, each item twice"))


def answers(folder: Path) -> None:
    """What kinds of candidates add to 20 documents of Alice. It is no timing."""
    rng, alice = Random(0), documents(folder, "Alice")
    past, history = alice[:20], cs.History(alice[:20])

    def edited(text: str, rate: float) -> str:
        edits = [rng.choice(["", rng.choice(text), c + rng.choice(text)]) for c in text]
        return "".join(edit if rng.random() < rate else c for c, edit in zip(text, edits, strict=True))

    kinds = {
        "more of Alice": alice[20:40],
        "book1": documents(folder, "book1")[20:40],
        "folk tunes": documents(folder, "folk tunes")[:20],
        "random letters": ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz ", k=SIZE)) for _ in past],
        "a spam loop": [(text[:40] * SIZE)[:SIZE] for text in alice[20:40]],
        "a duplicate": past,
        **{f"a copy with {rate:.0%} edits": [edited(x, rate) for x in past] for rate in (0.05, 0.1, 0.2)},
    }

    def row(name: str) -> list[str]:
        found = cs.next_item(history, kinds[name])
        passed_over = np.count_nonzero(found.copy_shares > found.max_copy)
        return [
            name,
            f"{np.median(found.bits):,.0f}",
            f"{np.median(found.copy_shares):.0%}",
            str(passed_over),
        ]

    print_table(["Candidate", "Median bits", "Median copy share", "Passed over, of 20"], map(row, kinds))


def agreement(folder: Path) -> None:
    """Against the growth coder's own join of the same history and candidate. It is no timing."""

    def row(name: str, items: int) -> list[str]:
        rng = Random(f"{name} {items}")
        texts = mixed(folder, 400) if name == "mixed" else documents(folder, name)
        drawn = rng.sample(texts, items + 30)
        past, offered, edges = drawn[:items], drawn[items:], range(0, SIZE * items + 1, SIZE)

        def full_joins(order: list[str]) -> np.ndarray:
            tree = cs.Tree.from_sizes([SIZE * items, SIZE])
            whole = ["".join([*order, text]) for text in offered]
            return np.array([cs.profile(x, coder=GROWTH, tree=tree, boundaries=edges).bits[0] for x in whole])

        gains, full, reversed_ = cs.History(past).gains(offered), full_joins(past), full_joins(past[::-1])
        correlations = [f"{np.corrcoef(full, other)[0, 1]:.2f}" for other in (gains, reversed_)]
        return [name, str(items), f"{gains.mean():.0f}", f"{full.mean():.0f}", *correlations]

    print_table(
        [
            "Corpus",
            "Items",
            "Mean gain",
            "Mean full join",
            "Correlation",
            "Full join with itself, items reversed",
        ],
        (row(name, items) for name in ("book1", "folk tunes", "mixed") for items in (4, 20, 60)),
    )


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (speed, choice, memory, worst_memory, answers, agreement)}
    parser = parser_with_samples(__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default the first three")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    print(hardware())
    for part in options.parts or list(PARTS)[:3]:
        PARTS[part](options.samples)
