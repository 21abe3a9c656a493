"""Usage: use_installed.py [--image]

Use an installed compstruct as a user would, in an empty folder. It needs no other package, on any platform.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import compstruct as cs

ROOT = Path(__file__).resolve().parents[1]


def command(*arguments: str | Path) -> bytes:
    program = Path(sysconfig.get_path("scripts"), "compstruct")
    return subprocess.check_output([program, *arguments])


def measured(*arguments: str | Path) -> Any:
    return json.loads(command("measure", "--json", *arguments))


def use_sequences() -> None:
    assert measured(ROOT / "LICENSE")["score"] > 0
    command("coders", ROOT / "LICENSE", "--figure", "coders.png")
    command("evolve", "strings", "--generations=3", "--out=strings")
    command("measure", ROOT / "LICENSE", "--report=page.html")
    command("report", "strings")
    assert all(b"<script>" in Path(page).read_bytes() for page in ("page.html", "report.html"))
    assert Path("coders.png").stat().st_size
    assert Path("strings/dotplot.png").stat().st_size

    text = (ROOT / "docs/method.md").read_text(encoding="utf-8") * 2
    grammar = cs.fit(text, coder="grammar")
    assert grammar.method == "fast"  # which sorts suffixes with pydivsufsort
    assert grammar.expand() == cs.fit(text).expand() == text
    pattern = cs.profile(text).patterns[0]
    assert all(text[start:stop] == pattern.text for start, stop in pattern.places)
    assert cs.significance(text[:256], k=2, surrogates=3, coder=cs.ContextCoder()).score_p_value > 0
    if find_spec("constriction"):
        coder, codes = cs.DecodableCoder(), np.frombuffer(text[:500].encode(), np.uint8)
        assert np.array_equal(coder.decode(coder.encode(coder.fit([codes])[0])).expand(), codes)

    lines = (ROOT / "tests/parity/strings.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    ratio = cs.score([row["text"] for row in rows], coder="grammar").sum() / sum(row["score"] for row in rows)
    assert abs(ratio - 1) < 0.01, ratio
    print(f"Measured a file and evolved a string; scores are {ratio:.6f} of the authors'.")


def use_grids() -> None:
    command("evolve", "grids", "--generations=30", "--out=grids")
    score = measured("grids/best.npy")["score"]
    assert score > 0
    print(f"Evolved a grid, and measured it at {score:.4f}.")


def use_images() -> None:
    Image.radial_gradient("L").save("rings.png")
    bits = measured("rings.png", "--size=16", "--repeats=1", "--device=cpu")["model_bits"]
    assert bits > 0
    command("evolve", "images", "--generations=1", "--population=4", "--size=16", "--out=images")
    assert Path("images/winner-1.png").stat().st_size
    print(f"Measured an image, at {bits:.3f} model bits, and evolved one.")


if __name__ == "__main__":
    assert Path(cs.__file__).resolve().is_relative_to(Path(sys.prefix).resolve()), cs.__file__
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            use_sequences()
            use_grids()
            if "--image" in sys.argv[1:]:
                use_images()
        finally:
            os.chdir(ROOT)  # Windows cannot remove the current folder
