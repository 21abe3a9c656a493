"""result.json."""

from typing import Any

import numpy as np

from .checkpoint import json_file
from .folder import winner_files
from .run import Run, Winner


def result_file(run: Run, environments: list[dict[str, Any]]) -> bytes:
    winners = [_describe(winner, rank) for rank, winner in enumerate(run.winners, start=1)]
    latest = environments[-1] if environments else {}
    return json_file(
        {
            "kind": run.search.kind,
            "generation": run.generation,
            "stop_reason": run.stop_reason,
            "best_score": run.best_score,
            "best": run.best.tolist() if isinstance(run.best, np.ndarray) else run.best,
            **({"winners": winners} if winners else {}),
            "settings": run.settings,
            "versions": latest.get("versions", {}),
            "hardware": latest.get("hardware", {}),
        }
    )


def _describe(winner: Winner, rank: int) -> dict[str, Any]:
    return {
        "score": winner.score,
        "sd": winner.sd,
        "fresh_scores": winner.fresh_scores,
        "search_score": winner.search_score,
        **winner_files(rank)._asdict(),
    }
