"""A fair verdict on the winners: the largest of many noisy scores is partly luck."""

from dataclasses import replace

import numpy as np

from ..api import Objective
from ..search.protocol import checked_rewards
from .run import Run

FRESH_SEEDS = 5


def is_noisy(objective: Objective) -> bool:
    return objective.reseeded(0) is not objective


def rescored(run: Run, objective: Objective) -> Run:
    """The run with its winners ranked by their mean score over the seeds that follow its generations'."""
    images = np.stack([winner.image for winner in run.winners])
    seeds = range(run.generation + 1, run.generation + 1 + FRESH_SEEDS)
    scores = np.stack([checked_rewards(objective.reseeded(n)(images), len(images)) for n in seeds], axis=1)
    winners = [
        replace(winner, fresh_scores=tuple(own))
        for winner, own in zip(run.winners, scores.tolist(), strict=True)
    ]
    winners.sort(key=lambda winner: -winner.score)
    return replace(run, best=winners[0].image, best_score=winners[0].score, winners=tuple(winners))
