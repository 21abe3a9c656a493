"""Score the six parity images over four seeds, beside the authors' code. Exits with 1 on a miss."""

import argparse
import sys
import warnings

import numpy as np
from common import hardware, parity_images

import compstruct as cs
from compstruct._util.errors import RunWarning

SCORE_WITHIN = {"bands": 0.3, "rings": 0.15, "cppn_a": 0.15, "cppn_b": 0.15}
MODEL_WITHIN = 0.1
SCORE_BELOW = {"flat": 0.001, "noise": 0.15}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--precision", choices=["float32", "bf16"], default="float32")
    precision = parser.parse_args().precision
    warnings.simplefilter("error", RunWarning)  # float32 must not pass for bf16
    images, authors = parity_images()
    coders = [cs.PatchCoder(seed=seed, precision=precision) for seed in range(4)]
    runs = [cs.profiles(list(images.values()), coder=coder) for coder in coders]
    print(f"{hardware()}; {precision}")
    print("| Image | Score | Authors' score | Model bits | Authors' model bits | Within bounds |")
    print("|---|---|---|---|---|---|")
    misses = 0
    for i, name in enumerate(images):
        ours, theirs = np.array([run.score[i] for run in runs]), np.array(authors[name]["score"])
        model, their_model = (
            np.mean([run.model_bits[i] for run in runs]),
            np.mean(authors[name]["model_bits"]),
        )
        if name in SCORE_BELOW:
            within = ours.mean() < SCORE_BELOW[name] and model == 0
        else:
            within = abs(ours.mean() / theirs.mean() - 1) <= SCORE_WITHIN[name]
            within &= abs(model / their_model - 1) <= MODEL_WITHIN
        misses += not within
        scores = " | ".join(f"{x.mean():.3g} ± {x.std(ddof=1):.2f}" for x in (ours, theirs))
        print(f"| `{name}` | {scores} | {model:,.0f} | {their_model:,.0f} | {'yes' if within else 'NO'} |")
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main())
