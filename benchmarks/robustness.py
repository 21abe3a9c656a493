"""How far scores survive another coder and a shift of the cuts: the tables of results/robustness.md."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from common import parity_images

import compstruct as cs

CODERS = ("grammar", "refined", "levenshtein", "decodable", "context")
PICTURES = ("rings", "cppn_a", "cppn_b", "bands")
LENGTH, WINNERS = 128, 10
CONTROL = "structure"


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def shares(per_seed: np.ndarray) -> str:
    return f"{per_seed.mean():.0%} ({100 * per_seed.min():.0f} to {100 * per_seed.max():.0f})"


def agreement_tables() -> None:
    comparison = cs.compare_coders(CODERS)
    rows = (
        [f"`{name}`", *(f"{rho:.2f}" for rho in own), f"{summary.false_alarms:.1%}", f"{summary.found:.0%}"]
        for (name, summary), own in zip(comparison.summaries.items(), comparison.agreement, strict=True)
    )
    table("Rank agreement on the suite", ["", *CODERS, "False alarms", "Planted scale found"], rows)


@dataclass(frozen=True)
class Winners:
    """The best strings of each seed's search."""

    objective: cs.Objective
    strings: np.ndarray  # (seed, winner, symbol)

    @classmethod
    def of(cls, objective: cs.Objective, sizes: argparse.Namespace) -> "Winners":
        found = []
        for seed in range(sizes.seeds):
            search = cs.StringSearch.paper(
                length=LENGTH, population=sizes.population, offspring=sizes.population // 2, seed=seed
            )
            cs.evolve(search, objective, generations=sizes.generations)
            found.append(search.top(WINNERS))
        return cls(objective, np.array(found))

    def score(self, coder: cs.Coder | None = None, offsets: Iterable[int] = (0,)) -> np.ndarray:
        """Per seed: the mean compositionality of its winners."""
        scores = cs.score(self.strings.reshape(-1, LENGTH), coder=coder, offsets=list(offsets))
        return scores.reshape(-1, WINNERS).mean(axis=1)


def rotation_row(name: str, winners: Winners) -> list[str]:
    """Under the search's own coder. A half turn only swaps the root's parts, so it is not a new offset."""
    coder, seen = winners.objective.coder, winners.objective.offsets or (0,)
    unseen = [k for k in range(LENGTH) if k % (LENGTH // 2) not in {s % (LENGTH // 2) for s in seen}]
    own = winners.score(coder)
    by_offset = np.array([winners.score(coder, [k]) for k in unseen])
    return [
        name,
        f"{own.mean():.3f}",
        f"{shares(winners.score(coder, [1]) / own)}, {'unseen' if 1 in unseen else 'seen'}",
        shares(winners.score(coder, seen[1:]) / own) if seen[1:] else "",
        shares(by_offset.mean(axis=0) / own),
        shares(by_offset.min(axis=0) / own),
        f"{by_offset.mean():.3f}",
    ]


def lead_rows(arms: dict[str, Winners], control: Winners) -> Iterable[list[str]]:
    """A lead is the winners' score less the control's. Coders differ in scale, so the ratio is given too."""
    tests = {f"`{name}`": (cs.load_coder(name), [0]) for name in CODERS}
    tests |= {"`grammar`, rotated by 1": (None, [1]), "`grammar`, all rotations": (None, range(LENGTH))}
    first = {name: arm.score().mean() - control.score().mean() for name, arm in arms.items()}
    for title, test in tests.items():
        base, cells = control.score(*test).mean(), []
        for name, arm in arms.items():
            score = arm.score(*test).mean()
            cells.append(f"{score:.3f}, {score / base:.2f}×, {(score - base) / first[name]:.0%}")
        yield [title, f"{base:.3f}", *cells]


def string_tables(sizes: argparse.Namespace) -> None:
    objectives = {"the paper's": cs.Objective(coder="grammar")} | {
        f"refined, offsets {', '.join(map(str, offsets))}": cs.Objective(
            coder=cs.GrammarCoder(refine=True), offsets=offsets
        )
        for offsets in sizes.offsets or ([0, 1, 2, 3], [0, 13, 26, 39])
    }
    control = Winners.of(cs.Objective(CONTROL, coder="grammar"), sizes)
    arms = {name: Winners.of(objective, sizes) for name, objective in objectives.items()}
    table("Score, ratio, and lead kept", ["Measured by", CONTROL, *arms], lead_rows(arms, control))
    table(
        "Score kept under rotation: mean (least to most) over seeds",
        ["Objective", "Score", "By 1", "Other seen", "Unseen", "Worst unseen", "Unseen score"],
        (rotation_row(name, winners) for name, winners in ({CONTROL: control} | arms).items()),
    )


@dataclass(frozen=True)
class Recorder:
    """A patch coder that keeps its joins, which for one image come in the order of `Profile.bits`."""

    coder: cs.PatchCoder
    joins: list[cs.PatchJoin] = field(default_factory=list)

    def fit(self, objects: Sequence[np.ndarray]) -> list[cs.PatchModel]:
        return self.coder.fit(objects)

    def join(self, wholes: Sequence[cs.PatchModel], parts: Sequence[Sequence[cs.Part]]) -> list[float]:
        joins = self.coder.adapt(wholes, parts)
        self.joins.extend(joins)
        return [join.bits for join in joins]


def without_rise(join: cs.PatchJoin) -> float:
    """Its bits, had the loss never been above that of the untrained parts."""
    if join.curve is None or not join.curve.kept:
        return join.bits
    capped = replace(join.curve, training=np.minimum(join.curve.training, join.curve.fallback))
    return capped.area + join.remaining_bits


def score_of(bits: Sequence[float], like: cs.Profile) -> float:
    levels = np.split(bits / like.tree.join_sizes, np.cumsum(like.tree.level_joins)[:-1])
    return float(np.mean([level.mean() ** like.p for level in levels]) ** (1 / like.p))


def image_row(name: str, seeds: int) -> list[str]:
    images, authors = parity_images()
    scores, capped, curves = [], [], []
    for seed in range(seeds):
        recorder = Recorder(cs.PatchCoder(seed=seed))
        profile = cs.profile(images[name], coder=recorder)
        assert np.isclose(score_of([join.bits for join in recorder.joins], profile), profile.score)
        scores.append(profile.score)
        capped.append(score_of(list(map(without_rise, recorder.joins)), profile))
        curves += [join.curve for join in recorder.joins if join.curve is not None and join.curve.kept]
    return [
        f"`{name}`",
        f"{np.mean(authors[name]['score']):.2f}",
        f"{np.mean(scores):.2f}",
        f"{sum(curve.held_out[0] > curve.fallback for curve in curves)} of {len(curves)}",
        f"{np.median([curve.held_out[0] / curve.fallback for curve in curves]):.1f}×",
        f"{np.mean(capped):.2f}",
        shares(1 - np.divide(capped, scores)),
    ]


def image_table(seeds: int) -> None:
    table(
        "The first step of an adaptation",
        ["Image", "Authors' score", "Score", "Rises", "Median factor", "Score without", "Share of the rise"],
        (image_row(name, seeds) for name in PICTURES),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["agreement", "strings", "images"])
    parser.add_argument("--population", type=int, default=500, help="offspring are half as many")
    parser.add_argument("--generations", type=int, default=400)
    parser.add_argument("--seeds", type=int, default=3, help="searches for each objective")
    parser.add_argument("--offsets", type=int, nargs="+", action="append", help="from 0; may be repeated")
    parser.add_argument("--image-seeds", type=int, default=2)
    sizes = parser.parse_args()
    if sizes.only in (None, "agreement"):
        agreement_tables()
    if sizes.only in (None, "strings"):
        string_tables(sizes)
    if sizes.only in (None, "images"):
        image_table(sizes.image_seeds)


if __name__ == "__main__":
    main()
