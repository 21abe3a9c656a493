"""What a run is to do: the contents of run.json."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from .._util.checks import typed, whole_number
from .._util.units import Duration, seconds_in
from ..search import CPPN, ImageSearch, Search, StringSearch
from ..search.cppn import as_rows
from .objectives import Reward, describe


@dataclass(frozen=True, kw_only=True)
class Plan:
    """JSON values throughout."""

    kind: str
    generations: int
    checkpoint_every: float
    search: dict[str, Any]
    objective: dict[str, Any]

    @classmethod
    def of(cls, search: Search, objective: Reward, generations: int, checkpoint_every: Duration) -> Self:
        return cls(
            kind=search.kind,
            generations=whole_number("generations", generations, least=0),
            checkpoint_every=seconds_in("checkpoint_every", checkpoint_every),
            search=json.loads(json.dumps(search.settings, default=as_rows)),
            objective=json.loads(json.dumps(describe(objective, search))),
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        if saved["kind"] not in (StringSearch.kind, ImageSearch.kind):
            raise ValueError(f"its kind, {saved['kind']!r}, is unknown")
        if "function" not in saved["objective"]:
            typed("its coder", saved["objective"]["coder"], dict)
        return cls(
            kind=saved["kind"],
            generations=whole_number("generations", saved["generations"], least=0),
            checkpoint_every=seconds_in("checkpoint_every", saved["checkpoint_every"]),
            search=dict(saved["search"]),
            objective=dict(saved["objective"]),
        )

    @property
    def settings(self) -> dict[str, Any]:
        """What decides the outcome."""
        return {"generations": self.generations, "search": self.search, "objective": self.objective}

    def amended(self, generations: int | None, checkpoint_every: Duration | None) -> Self:
        plan = self
        if generations is not None:
            plan = replace(plan, generations=whole_number("generations", generations, least=0))
        if checkpoint_every is not None:
            plan = replace(plan, checkpoint_every=seconds_in("checkpoint_every", checkpoint_every))
        return plan

    def is_same_run(self, other: Self) -> bool:
        return (self.kind, self.search, self.objective) == (other.kind, other.search, other.objective)

    def new_search(self) -> Search:
        options = dict(self.search)
        if self.kind == ImageSearch.kind:
            return ImageSearch(start=[CPPN(**rows) for rows in options.pop("start", ())], **options)
        fixed = {int(position): symbol for position, symbol in options.pop("fixed", {}).items()}
        return StringSearch(fixed=fixed, **options)
