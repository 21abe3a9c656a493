"""The documents that the history's benchmarks use, cut from a folder of samples."""

import argparse
from pathlib import Path

SIZE = 500
FILES = {
    "book1": "book1.txt",  # of the Calgary corpus
    "Alice": "alice29.txt",  # of the Canterbury corpus
    "folk tunes": "jigs.abc",  # of the Nottingham data set
    "event log": "reviewing.csv",  # from PM4Py's tests
    "proteins": "NC_000932.faa",  # from Biopython's tests
    "DNA": "lambda_virus.fa",
    "digits of pi": "pi.txt",
}


def parser_with_samples(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--samples", type=Path, required=True, help=f"a folder with {', '.join(FILES.values())}"
    )
    return parser


def documents(folder: Path, name: str) -> list[str]:
    text = (folder / FILES[name]).read_text(encoding="latin-1")
    if text.startswith(">"):
        text = "".join(line for line in text.splitlines() if not line.startswith(">"))
    return [text[start : start + SIZE] for start in range(0, len(text) - SIZE + 1, SIZE)]
