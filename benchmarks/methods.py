"""Compare the fast method with the exact one, level by level, on the first 16 to 64 KB of some files."""

import argparse
from pathlib import Path

import numpy as np

import compstruct as cs

SIZES = (2**14, 2**15, 2**16)
WIDTHS = (2**13, *SIZES)
EXACT = cs.GrammarCoder(exact=True)


def change(new: float, old: float) -> float:
    return 0.0 if new == old else new / old - 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    changes, jitters = [], []
    print(f"| Input | Symbols | Code length | 4,096 | {' | '.join(f'{width:,}' for width in WIDTHS)} |")
    print("|---" * (4 + len(WIDTHS)) + "|")
    for path in parser.parse_args().files:
        sequence = cs.read(path, **({"format": "text"} if path.suffix == ".csv" else {}))[0].sequence
        for size in (size for size in SIZES if size + 16 <= len(sequence)):
            fast, exact = (
                cs.profile(sequence[:size], coder="grammar"),
                cs.profile(sequence[:size], coder=EXACT),
            )
            shifted = cs.profile(sequence[16 : size + 16], coder=EXACT)
            first = fast.methods.index("fast")
            np.testing.assert_array_equal(fast.levels[:first], exact.levels[:first])
            own = list(map(change, fast.levels[first:], exact.levels[first:]))
            changes += own
            jitters += map(change, shifted.levels[first:], exact.levels[first:])

            code = change(fast.model_bits + fast.data_bits, exact.model_bits + exact.data_bits)
            cells = [
                f"{value:.3f} ({delta:+.0%})" for value, delta in zip(exact.levels[first:], own, strict=True)
            ]
            cells += [""] * (len(WIDTHS) - len(cells))
            row = [path.name, f"{size:,}", f"{code:+.2%}", f"{exact.levels[first - 1]:.3f}", *cells]
            print(f"| {' | '.join(row)} |")
    for name, values in [("fast against exact", changes), ("exact, 16 symbols further on", jitters)]:
        print(
            f"{name}: {len(values)} levels, mean {np.mean(values):+.1%}, "
            f"{min(values):+.1%} to {max(values):+.1%}, mean size {np.abs(values).mean():.1%}"
        )


if __name__ == "__main__":
    main()
