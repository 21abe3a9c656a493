"""``compstruct measure``."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from .. import api
from ..core.profile import Profile
from ..io.text import Text, literal_text, read_text
from .options import AsJson, Workers
from .output import BAD_INPUT, complain, say, say_json, say_profile

FORMAT_VERSION = 1


def measure(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="Text files; - is standard input.")
    ] = None,
    literals: Annotated[
        list[str] | None, typer.Option("--text", metavar="TEXT", help="Measure this text; may be repeated.")
    ] = None,
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Measure the compositional structure of texts.

    Each text is halved again and again. A level's value is the structure, in bits per character,
    that appears when its halves are joined; the score is a power mean of the levels.
    """
    inputs: list[tuple[str, Callable[[], Text]]] = [
        *((file, partial(read_text, file)) for file in files or ()),
        *(("--text", partial(literal_text, literal)) for literal in literals or ()),
    ]
    if not inputs:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")
    objective = api.Objective(workers=workers)  # refuses bad options once, not for every input

    measured = 0
    for source, read in inputs:
        try:
            text = read()
            profile = api.profile(text.characters, workers=workers)
        except ValueError as error:
            complain(f"{source}: {error}")
            continue
        if as_json:
            say_json(_record(source, text, profile, objective.settings(text.characters)))
        else:
            if measured:
                say("")
            read_as = f", read as {text.encoding}" if text.encoding else ""
            say_profile(f"{source}: {profile.size:,} characters{read_as}", profile)
        measured += 1
    if measured < len(inputs):
        raise typer.Exit(BAD_INPUT)


def _record(source: str, text: Text, profile: Profile, settings: dict[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "source": source,
        "encoding": text.encoding,
        "size": profile.size,
        "score": profile.score,
        "levels": profile.levels.tolist(),
        "level_widths": profile.tree.level_widths.tolist(),
        "model_bits": profile.model_bits,
        "data_bits": profile.data_bits,
        "settings": settings,
    }
