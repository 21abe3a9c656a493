"""The leaderboard of docs/coders.md: our coders, the paper's, Sequitur and BPE."""

import argparse
import re
from pathlib import Path

from common import hardware, print_table

import compstruct as cs

BUILT_IN = ("growth", "grammar", "refined", "levenshtein", "decodable", "context")
LENGTH = 16_384
SEED = 7_000


def manual_coders() -> dict[str, object]:
    """Sequitur and BPE, exactly as the manual writes them."""
    manual, names = (Path(__file__).parents[1] / "docs" / "coders.md").read_text(), {"cs": cs}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        if re.search(r"^class (Sequitur|BPE):", block, re.MULTILINE):
            exec(block.partition("\nprint(")[0], names)
    return {name: names[name]() for name in ("Sequitur", "BPE")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for kind in "prose", "code", "DNA":
        parser.add_argument(
            kind, type=Path, help=f"a file of which the first {LENGTH:,} symbols are measured"
        )
    parser.add_argument("--seeds", type=int, default=3)
    files = vars(parser.parse_args())
    seeds, coders = files.pop("seeds"), {name: name for name in BUILT_IN} | manual_coders()
    print(f"{hardware()}; one thread; seeds from {SEED:,}\n")
    print(cs.summary_table(cs.compare_coders(coders, seed=SEED, seeds=seeds, workers=1), "markdown"))

    real = [
        cs.compare_coders(
            coders, [cs.read(path)[0].sequence[:LENGTH]], predictions=False, workers=1
        ).summaries
        for path in files.values()
    ]
    rows = [[name, *(f"{own[name].code_length:.3f}" for own in real)] for name in coders]
    rows += [[name, *(f"{getattr(own['growth'], name):.3f}" for own in real)] for name in ("zlib", "lzma")]
    print_table(["bits/symbol", *(f"{kind}: {path.name}" for kind, path in files.items())], rows)


if __name__ == "__main__":
    main()
