"""The option ``--coder``. `api.registry.load_coder` turns its value into a coder."""

from typing import Annotated

import typer

from ..api.registry import BUILT_IN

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
