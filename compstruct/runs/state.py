"""All that a run knows besides its search: the history, the environments and the winners."""

from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats, finite, frozen, typed
from ..io.raster import SHEET_IMAGES
from ..search.base import Search, search_capabilities
from ..search.cppn import CPPN
from .checkpoint import ScoreLog
from .plan import Environment, Plan

StopReason: TypeAlias = Literal["generations", "callback", "time_limit", "interrupt", "error"]

WINNERS = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Winner:
    """One of the best images of a run.

    Attributes:
        image: Its pixels, as scored.
        genome: The CPPN that draws it.
        search_score: The largest score that it got during the search.
        fresh_scores: Its scores under seeds that the search never used; none if it was not rescored.
    """

    image: NDArray[np.int64]
    genome: CPPN
    search_score: float
    fresh_scores: tuple[float, ...] = ()

    @property
    def score(self) -> float:
        """The mean of `fresh_scores`; without those, `search_score`."""
        return fmean(self.fresh_scores) if self.fresh_scores else self.search_score

    @property
    def sd(self) -> float | None:
        """The sample standard deviation of `fresh_scores`; without those, None."""
        return stdev(self.fresh_scores) if len(self.fresh_scores) > 1 else None

    def __repr__(self) -> str:
        spread = "" if self.sd is None else f" ± {self.sd:.2g}"
        return f"<Winner: score {self.score:.4g}{spread}, drawn by {self.genome!r}>"


class RunState:
    """A run in memory. Only a search that breeds CPPNs has winners, fresh scores and panels."""

    def __init__(self, search: Search, plan: Plan) -> None:
        self.search: Any = search
        self.plan, self.history = plan, ScoreLog()
        self.stop_reason: StopReason | None = None
        self.environments: list[dict[str, Any]] = []
        """Each environment that has scored, with the first ``generation`` that it scored."""
        self.rescored_after: int | None = None
        """The last generation whose row of the history has another score than the population has now."""
        self.has_winners = search_capabilities(search).cppn_winners
        self.fresh_scores: list[list[float]] = []
        """For each fresh seed so far, the score of each of the `finalists`."""
        self.panels: list[tuple[str, list[CPPN]]] = []
        """The title and the best CPPNs of the first and of the last generation."""
        self._varied = True  # a checkpoint without this field has the fresh scores of the four best images

    def add(self, rewards: Floats, environment: Environment) -> None:
        """Note the generation that has just been told these rewards."""
        search, generation = self.search, self.search.generation
        row = {"generation": generation, "best_score": search.best_score, "mean_score": float(rewards.mean())}
        self.history.append({**row, **search_capabilities(search).statistics()})
        if not self.environments or any(self.environments[-1][k] != v for k, v in environment.items()):
            self.environments.append({"generation": generation, **environment})
        if self.has_winners:
            genomes = [search.genomes[n] for n in np.argsort(-rewards, kind="stable")[:SHEET_IMAGES]]
            self.panels[1:] = [(f"Generation {generation}", genomes)]
            self.fresh_scores, self._varied = [], True

    def finalists(self) -> list[tuple[NDArray[np.int64], CPPN, float]]:
        """The winners' pixels, CPPNs and rewards, in the order of `fresh_scores`."""
        winners = self.search.cppn_winners
        return list(winners(WINNERS) if self._varied else winners(WINNERS, varied=False))

    def outcome(self) -> tuple[Any, float, tuple[Winner, ...]]:
        """The best candidate, its score, and the winners, best first."""
        if not self.has_winners:
            best = self.search.best
            return frozen(best.copy()) if isinstance(best, np.ndarray) else best, self.search.best_score, ()
        winners = [
            Winner(
                image=frozen(image),
                genome=genome,
                search_score=reward,
                fresh_scores=tuple(scores[n] for scores in self.fresh_scores),
            )
            for n, (image, genome, reward) in enumerate(self.finalists())
        ]
        winners.sort(key=lambda winner: -winner.score)
        return winners[0].image, winners[0].score, tuple(winners)

    def to_json(self) -> dict[str, Any]:
        """Everything but the plan, the search and the history."""
        saved: dict[str, Any] = {"stop_reason": self.stop_reason, "environments": self.environments}
        if self.rescored_after is not None:
            saved["rescored_after"] = self.rescored_after
        if self.has_winners:
            panels = [{"title": title, "genomes": own} for title, own in self.panels]
            saved |= {"fresh_scores": self.fresh_scores, "panels": panels, "varied_winners": self._varied}
        return saved

    def restore(self, saved: dict[str, Any]) -> None:
        """Take up what `to_json` gave, once the search is restored."""
        self.stop_reason, self.environments = saved["stop_reason"], list(saved["environments"])
        self.rescored_after = saved.get("rescored_after")
        for environment in self.environments:
            for part in ("versions", "hardware"):
                typed(part, environment[part], dict)
        if self.has_winners:
            self._varied = bool(saved.get("varied_winners"))
            winners = range(len(self.finalists()))
            self.fresh_scores = [
                [finite("a score", own[n]) for n in winners] for own in saved["fresh_scores"]
            ]
            self.panels = [
                (typed("a title", panel["title"], str), [CPPN(**rows) for rows in panel["genomes"]])
                for panel in saved["panels"]
            ]
