"""The options that choose a tree."""

import json
from typing import Annotated, Any

from ..api.measure import AnyTree
from ..core.chain import ChainTree
from ..core.cost import BUDGET_SECONDS
from ..core.tree import BalancedTree, Tree
from ..io.source import read_bytes
from .options import value

Name = Annotated[
    str | None,
    value("TREE", "balanced (the default), chain, or nested cuts as JSON or in a file: [[0,8,20],[20,32]]."),
]
Leaf = Annotated[
    int | None, value("N", "The least size of a leaf.  [default: 4 symbols, 16 on a chain; 8 pixels]")
]
Branching = Annotated[int | None, value("N", "The parts along each axis of a balanced join.  [default: 2]")]
ChainBudget = Annotated[
    float | None,
    value("SECONDS", f"Refuse a chain estimated at more CPU time.  [default: {BUDGET_SECONDS:g}]"),
]


class TreeOptions:
    """As typed, since the default tree depends on the objective."""

    def __init__(
        self, tree: Name = None, leaf: Leaf = None, branching: Branching = None, budget: ChainBudget = None
    ) -> None:
        self._name = tree
        given = {"leaf": leaf, "branching": branching, "budget": budget}
        self._options: dict[str, Any] = {name: option for name, option in given.items() if option is not None}

    def chosen(self, default: str = "balanced") -> AnyTree:
        name = default if self._name is None else self._name
        own = {"balanced": ["leaf", "branching"], "chain": ["leaf", "budget"]}.get(name, [])
        for option in self._options:
            if option not in own:
                tree = f"--tree {name}" if own else "a --tree of explicit cuts"
                raise ValueError(f"--{option} does nothing with {tree}; leave one out")
        if not own:
            return _explicit(name)
        return ChainTree(**self._options) if name == "chain" else BalancedTree(**self._options)


def _explicit(given: str) -> Tree:
    """Nested cuts, or an object that has them as `cuts`, as `decompose --json` prints."""
    inline = given.lstrip().startswith("[")
    try:
        text = given if inline else read_bytes(given)
    except ValueError as error:
        raise ValueError(f"--tree takes balanced, chain, nested cuts or a file; {given!r}: {error}") from None
    try:
        saved = json.loads(text)
        return Tree.from_cuts(saved["cuts"] if isinstance(saved, dict) else saved)
    except (json.JSONDecodeError, RecursionError, UnicodeError) as error:
        problem = f"this is not one JSON value ({error}); give nested cuts, such as [[0,8,20],[20,32]]"
    except KeyError:
        problem = "this object has no field cuts; give what decompose --json prints, or nested cuts"
    except (TypeError, ValueError) as error:
        problem = str(error)
    raise ValueError(f"--tree{'' if inline else ' ' + given}: {problem}")
