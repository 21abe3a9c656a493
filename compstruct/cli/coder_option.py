"""The options that choose a coder.

`api.registry.load_coder` turns the value of ``--coder`` into a coder.

Commands that use one coder for sequences all get it from `sequence_coder`.
"""

from typing import Annotated

import typer

from ..api.registry import BUILT_IN
from ..coders.grammar import GrammarCoder
from .options import switch

_NAMES = (
    f"{', '.join(BUILT_IN)}, an installed coder's name, or module:Class. "
    "Settings follow after commas: context,depth=4."
)

CoderName = Annotated[
    str | None, typer.Option("--coder", metavar="NAME", help=f"{_NAMES}  [default: the paper's]")
]
CoderNames = Annotated[
    list[str] | None,
    typer.Option("--coder", metavar="NAME", help=f"{_NAMES} Repeat for each.  [default: built-in ones]"),
]
Exact = Annotated[bool, switch("--exact", "Use the paper's exact method at any length.")]


def sequence_coder(exact: Exact = False) -> GrammarCoder:
    return GrammarCoder(exact=exact)
