"""The options that choose what a search maximises."""

from typing import Annotated, Any

from ...api import Objective
from ...core.coder import Coder
from ..numbers import offsets_in
from ..options import value
from ..trees import TreeOptions

Name = Annotated[
    str,
    value(
        "NAME",
        "compositionality (or nested): new structure at every scale. scale:32: at that width alone. "
        "accumulation: in every piece of a chain. target:0,0.5,...: these levels, finest first. "
        "structure: just the size of the whole's model.",
    ),
]
Power = Annotated[
    float | None,
    value("P", "The lower, the more the worst level counts.  [default: 0.75; 0.25 for accumulation]", "--p"),
]
Weights = Annotated[str | None, value("LIST", "How much each level counts, finest first: 0,1,1,2,2.")]
Offsets = Annotated[
    str | None, value("LIST", "Take the mean over these rotations, which shift the cuts: 0,13,26,39.")
]

_PLAIN = ("compositionality", "structure", "accumulation")


class ObjectiveOptions:
    """An objective that still lacks its coder and tree."""

    def __init__(
        self,
        objective: Name = "compositionality",
        p: Power = None,
        weights: Weights = None,
        offsets: Offsets = None,
    ) -> None:
        self._options: dict[str, Any] = _parsed(objective) | {"p": p, "offsets": offsets_in(offsets)}
        if weights is not None:
            self._options["weights"] = _numbers("--weights", weights)

    def chosen(self, coder: Coder[Any], trees: TreeOptions, workers: int | None) -> Objective:
        tree = trees.chosen("chain" if self._options["name"] == "accumulation" else "balanced")
        return Objective(coder=coder, tree=tree, workers=workers, **self._options)


def _parsed(text: str) -> dict[str, Any]:
    name, _, rest = text.partition(":")
    if text in (*_PLAIN, "nested"):
        return {"name": "compositionality" if text == "nested" else text}
    if name == "scale" and rest.isdecimal():
        return {"name": name, "width": int(rest)}
    if name == "target":
        return {"name": name, "levels": _numbers("--objective target:", rest)}
    raise ValueError(f"--objective takes {', '.join(_PLAIN)}, scale:WIDTH or target:LEVELS, not {text!r}")


def _numbers(option: str, text: str) -> list[float]:
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise ValueError(f"{option} takes a number for each level, such as 0,0.5,1, not {text!r}") from None
