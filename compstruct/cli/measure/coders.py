"""The coders of ``measure``, which takes sequences and images in one call."""

from typing import Any, NamedTuple

from ...api.explain import explains
from ...coders.grammar import GrammarCoder
from ...coders.patch import PatchCoder
from ...core.coder import Coder
from ..coder_option import for_images, for_sequences, named_coder, needs_grammar


class Coders(NamedTuple):
    sequences: Coder[Any]
    images: Coder[Any]


def chosen_coders(name: str | None, typed: list[str], *, exact: bool, **image_options: object) -> Coders:
    """The paper's for each kind; or the named one for both, so that no input silently gets another."""
    named = named_coder(name)
    coder = for_sequences(named, exact=exact)
    for option, able in ("--explain", explains(coder)), ("--grammar", isinstance(coder, GrammarCoder)):
        if option in typed and not able:
            raise needs_grammar(option, coder)
    return Coders(coder, for_images(PatchCoder() if named is None else named, **image_options))
