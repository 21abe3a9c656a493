"""How the `quick` preset's coder ranks varied CPPN images, against the paper's coder."""

import argparse
import time
import zlib

import numpy as np
from common import hardware
from scipy.stats import spearmanr

import compstruct as cs
from compstruct.runs.evolve import IMAGE_PRESETS


def varied_genomes(seed: int) -> list[cs.CPPN]:
    """Three random genomes from each of 12 searches, aged 0 to 77 generations. No coder selects them.

    The searches reward pictures that zlib finds hard. Flat ones are left out, as any coder ranks those last.
    """
    rng, chosen = np.random.default_rng(seed), []
    for generations in range(0, 84, 7):
        search = cs.ImageSearch(size=32, population=60, seed=int(rng.integers(2**31)))
        for _ in range(generations + 1):
            pixels = (search.ask() @ [16, 4, 1]).astype(np.uint8)
            search.tell([len(zlib.compress(image.tobytes())) / 100 for image in pixels])
        colours = np.array([len(np.unique(image)) for image in pixels])
        chosen += [search.genomes[i] for i in rng.choice(np.flatnonzero(colours >= 4), 3, replace=False)]
    return chosen


def measure(genomes: list[cs.CPPN], preset: str, draw: int) -> tuple[cs.Profiles, float]:
    """The profiles, and the CPU seconds per image."""
    settings, start = IMAGE_PRESETS[preset], time.process_time()
    images = [genome.render(settings.size) for genome in genomes]
    profiles = cs.profiles(images, coder=settings.coder.reseeded(draw))
    return profiles, (time.process_time() - start) / len(genomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="of the images; the preset was tuned on 0 and 1")
    genomes = varied_genomes(parser.parse_args().seed)
    paper, paper_seconds = measure(genomes, "paper", 0)
    quick, quick_seconds = zip(*(measure(genomes, "quick", draw) for draw in range(4)), strict=True)

    print(hardware())
    print(
        f"{len(genomes)} images; the paper's coder gives {paper.score.min():.2f} to {paper.score.max():.2f}"
    )
    print(f"CPU seconds per image: paper {paper_seconds:.1f}, quick {np.median(quick_seconds):.3f}")
    for objective, field in [("compositionality", "score"), ("structure", "model_bits")]:
        rhos = [spearmanr(getattr(run, field), getattr(paper, field)).statistic for run in quick]
        print(f"{objective}: Spearman {np.mean(rhos):.2f} ± {np.std(rhos, ddof=1):.2f} over 4 quick seeds")


if __name__ == "__main__":
    main()
