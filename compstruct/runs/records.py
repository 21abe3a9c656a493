"""What a run keeps of each kind of search, and the files that show it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..core.arrays import Floats, frozen
from ..search import ImageSearch
from ..search.protocol import Search
from .dotplot import dotplot_png
from .folder import CONTACT_SHEET, DOTPLOT, winner_files
from .pictures import LARGE_SIDE, SHEET_IMAGES, Panel, contact_sheet_png, image_png
from .run import Run, Winner

WINNERS = 4


class Record:
    """The history of a search, and its best string."""

    libraries: tuple[str, ...] = ()
    """Those, besides NumPy, whose versions can change the outcome."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._rows: list[dict[str, float]] = []

    def add(self, rewards: Floats) -> None:
        """Note the generation that has just been told these rewards."""
        self._rows.append(self._row(rewards))

    def run(self, folder: Path | None) -> Run:
        columns = [(name, np.int64 if name == "generation" else np.float64) for name in self._rows[0]]
        return Run(
            best=frozen(self._search.best),
            best_score=self._search.best_score,
            generation=self._search.generation,
            history=frozen(np.array([tuple(row.values()) for row in self._rows], dtype=columns)),
            folder=folder,
        )

    def files(self, run: Run) -> dict[str, bytes]:
        """The folder's files besides the result and the history, by name."""
        return {DOTPLOT: dotplot_png(run.best)}

    def _row(self, rewards: Floats) -> dict[str, float]:
        return {
            "generation": self._search.generation,
            "best_score": self._search.best_score,
            "mean_score": float(rewards.mean()),
        }


class ImageRecord(Record):
    """Adds the CPPN statistics, the winners, and the best of the first and the last generation."""

    libraries = ("neat-python", "torch")
    _search: ImageSearch

    def __init__(self, search: ImageSearch) -> None:
        super().__init__(search)
        self._panels: list[Panel] = []

    def add(self, rewards: Floats) -> None:
        genomes = [self._search.genomes[n] for n in np.argsort(-rewards, kind="stable")[:SHEET_IMAGES]]
        self._panels[1:] = [Panel(f"Generation {self._search.generation}", genomes)]
        super().add(rewards)

    def run(self, folder: Path | None) -> Run:
        winners = (
            Winner(image=frozen(image), genome=leader.genome, search_score=leader.reward)
            for image, leader in zip(self._search.top(WINNERS), self._search._leaders(WINNERS), strict=True)
        )
        return replace(super().run(folder), winners=tuple(winners))

    def files(self, run: Run) -> dict[str, bytes]:
        intensities, files = self._search.settings["intensities"], {}
        for rank, winner in enumerate(run.winners, start=1):
            names, large = winner_files(rank), winner.genome.render(LARGE_SIDE, intensities=intensities)
            files[names.genome] = winner.genome.to_json().encode()
            files[names.image] = image_png(winner.image, intensities)
            files[names.large_image] = image_png(large, intensities)
        return files | {CONTACT_SHEET: contact_sheet_png(self._panels, intensities)}

    def _row(self, rewards: Floats) -> dict[str, float]:
        return super()._row(rewards) | self._search.statistics
