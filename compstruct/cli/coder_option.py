"""The options that choose a coder.

A name may import code, so only one that the user typed is ever loaded.
"""

from dataclasses import replace
from typing import Annotated, Any

import typer

from ..api.registry import BUILT_IN, check_suits, load_coder
from ..coders.grammar import GrammarCoder
from ..coders.patch import PatchCoder
from ..core.coder import Coder
from .options import switch

_NAMES = (
    f"{', '.join(BUILT_IN)}, an installed coder's name, or module:Class. "
    "Settings follow after commas: context,depth=4."
)

CoderName = Annotated[
    str | None,
    typer.Option("--coder", metavar="NAME", help=f"{_NAMES}  [default: the paper's, or the preset's]"),
]
CoderNames = Annotated[
    list[str] | None,
    typer.Option("--coder", metavar="NAME", help=f"{_NAMES} Repeat for each.  [default: built-in ones]"),
]
Exact = Annotated[bool, switch("--exact", "Use the paper's exact method at any length.")]


def named_coder(name: str | None) -> Coder[Any] | None:
    return None if name is None else load_coder(name)


def sequence_coder(coder_name: CoderName = None, exact: Exact = False) -> Coder[Any]:
    """For a command that takes only sequences."""
    coder = for_sequences(named_coder(coder_name), exact=exact)
    check_suits(coder, image=False)
    return coder


def for_sequences(named: Coder[Any] | None, *, exact: bool) -> Coder[Any]:
    coder = GrammarCoder() if named is None else named
    if not exact:
        return coder
    if not isinstance(coder, GrammarCoder):
        raise needs_grammar("--exact", coder)
    return replace(coder, exact=True)


def for_images(coder: Coder[Any], **options: object) -> Coder[Any]:
    """A patch coder, with the settings that are also options of the command. Others have their own."""
    if not isinstance(coder, PatchCoder):
        if options["device"] != PatchCoder.device:
            raise ValueError(f"--device is for the patch coder, not {type(coder).__name__}; leave it out")
        return coder
    changed: dict[str, Any] = {name: v for name, v in options.items() if v != getattr(PatchCoder, name)}
    for name, value in changed.items():
        if (own := getattr(coder, name)) not in (value, getattr(PatchCoder, name)):
            raise ValueError(f"--coder has {name}={own}, but --{name} is {value}; give only one")
    return replace(coder, **changed)


def intensities_of(coder: Coder[Any], option: int) -> int:
    """How many the coder's images have."""
    return coder.intensities if isinstance(coder, PatchCoder) else option


def needs_grammar(option: str, coder: Coder[Any]) -> ValueError:
    return ValueError(
        f"{option} needs the grammar coder, not {type(coder).__name__}; "
        "leave it out, or give --coder grammar, refined or levenshtein"
    )
