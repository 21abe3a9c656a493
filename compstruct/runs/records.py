"""What a run keeps of each kind of search, and the files that show it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from .._util.checks import Floats, finite, frozen, typed
from ..io.raster import LARGE_SIDE, SHEET_IMAGES, TILE_SIDE, contact_sheet_png, dotplot_png, image_png
from ..search import CPPN, ImageSearch, Search, StringSearch
from ..search.cppn import as_rows
from .checkpoint import History
from .environment import Environment
from .folder import CONTACT_SHEET, DOTPLOT, winner_files
from .plan import Plan
from .run import Run, StopReason, Winner

WINNERS = 4

_Search = TypeVar("_Search", bound=Search)


class Record(Generic[_Search]):
    """A search, with all that its run knows besides."""

    def __init__(self, search: _Search, plan: Plan) -> None:
        self.search, self.plan = search, plan
        self.history = History()
        self.stop_reason: StopReason | None = None
        self.environments: list[dict[str, Any]] = []
        """Each that has scored, with the first ``generation`` that it did."""

    def add(self, rewards: Floats, environment: Environment) -> None:
        """Note the generation that has just been told these rewards."""
        self.history.append(self._row(rewards))
        if not self.environments or any(
            self.environments[-1][part] != environment[part] for part in environment
        ):
            self.environments.append({"generation": self.search.generation, **environment})

    def run(self, folder: Path | None) -> Run:
        best = self.search.best
        return Run(
            best=frozen(best) if isinstance(best, np.ndarray) else best,
            best_score=self.search.best_score,
            generation=self.search.generation,
            history=self.history.rows,
            folder=folder,
            search=self.search,
            settings=deepcopy(self.plan.settings),
            stop_reason=self.stop_reason,
        )

    def files(self, run: Run) -> dict[str, bytes]:
        """The folder's pictures and genomes, by name."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        """All but the plan, the search and the history."""
        return {"stop_reason": self.stop_reason, "environments": self.environments}

    def restore(self, saved: dict[str, Any]) -> None:
        self.stop_reason, self.environments = saved["stop_reason"], list(saved["environments"])
        for environment in self.environments:
            for part in ("versions", "hardware"):
                typed(part, environment[part], dict)

    def _row(self, rewards: Floats) -> dict[str, float]:
        return {
            "generation": self.search.generation,
            "best_score": self.search.best_score,
            "mean_score": float(rewards.mean()),
        }


class StringRecord(Record[StringSearch]):
    def files(self, run: Run) -> dict[str, bytes]:
        return {DOTPLOT: dotplot_png(self.search._top_codes(1)[0].astype(np.int64))}


class ImageRecord(Record[ImageSearch]):
    """Adds the CPPN statistics, the winners, and the best of the first and the last generation."""

    def __init__(self, search: ImageSearch, plan: Plan) -> None:
        super().__init__(search, plan)
        self.fresh_scores: list[list[float]] = []
        """(seed, winner), for as many fresh seeds as the present winners have been scored under."""
        self._panels: list[tuple[str, list[CPPN]]] = []
        self._large: dict[CPPN, bytes] = {}  # slow to draw, and winners seldom change between saves

    def add(self, rewards: Floats, environment: Environment) -> None:
        genomes = [self.search.genomes[n] for n in np.argsort(-rewards, kind="stable")[:SHEET_IMAGES]]
        self._panels[1:] = [(f"Generation {self.search.generation}", genomes)]
        self.fresh_scores = []
        super().add(rewards, environment)

    def run(self, folder: Path | None) -> Run:
        leaders = self.search._scored().leaders[:WINNERS]
        images = self.search._render(leader.genome for leader in leaders)
        winners = [
            Winner(
                image=frozen(image),
                genome=leader.genome,
                search_score=leader.reward,
                fresh_scores=tuple(scores[n] for scores in self.fresh_scores),
            )
            for n, (image, leader) in enumerate(zip(images, leaders, strict=True))
        ]
        winners.sort(key=lambda winner: -winner.score)
        first = winners[0]
        return replace(super().run(folder), best=first.image, best_score=first.score, winners=tuple(winners))

    def files(self, run: Run) -> dict[str, bytes]:
        intensities, files = self.search.settings["intensities"], {}
        self._large = {
            genome: self._large.get(genome)
            or image_png(genome.render(LARGE_SIDE, intensities=intensities), intensities)
            for genome in (winner.genome for winner in run.winners)
        }
        for rank, winner in enumerate(run.winners, start=1):
            names = winner_files(rank)
            files[names.genome] = winner.genome.to_json().encode()
            files[names.image] = image_png(winner.image, intensities)
            files[names.large_image] = self._large[winner.genome]
        if self._panels:
            panels = [
                (title, [genome.render(TILE_SIDE, intensities=intensities) for genome in genomes])
                for title, genomes in self._panels
            ]
            files[CONTACT_SHEET] = contact_sheet_png(panels, intensities)
        return files

    def to_json(self) -> dict[str, Any]:
        panels = [{"title": title, "genomes": list(map(as_rows, genomes))} for title, genomes in self._panels]
        return super().to_json() | {"fresh_scores": self.fresh_scores, "panels": panels}

    def restore(self, saved: dict[str, Any]) -> None:
        super().restore(saved)
        winners = range(len(self.search._scored().leaders[:WINNERS]))
        self.fresh_scores = [
            [finite("a score", scores[n]) for n in winners] for scores in saved["fresh_scores"]
        ]
        self._panels = [
            (typed("a title", panel["title"], str), [CPPN(**rows) for rows in panel["genomes"]])
            for panel in saved["panels"]
        ]

    def _row(self, rewards: Floats) -> dict[str, float]:
        return super()._row(rewards) | self.search.statistics


def record_of(search: Search, plan: Plan) -> Record[Any]:
    return ImageRecord(search, plan) if isinstance(search, ImageSearch) else StringRecord(search, plan)
