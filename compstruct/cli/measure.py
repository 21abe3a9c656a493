"""``compstruct measure``."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from .. import api
from ..api.repeats import Repeats
from ..coders.patch import PatchCoder
from ..core.extras import MissingExtraError
from ..io.images import DEFAULT_INTENSITIES, DEFAULT_SIZE, QuantizedFile, Quantizer
from ..io.inputs import Input, read_input
from ..io.text import Text, literal_text
from ..report.measurement import Measurement
from .options import AsJson, Workers
from .output import BAD_INPUT, complain, muted_stderr, note, say, say_json, say_table

_PATIENCE_SECONDS = 10
_IMAGE_OPTIONS = ("size", "intensities", "repeats", "seed", "device")


def measure(
    context: typer.Context,
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE", help="Text or image files; - is standard input.")
    ] = None,
    literals: Annotated[
        list[str] | None, typer.Option("--text", metavar="TEXT", help="Measure this text; may be repeated.")
    ] = None,
    size: Annotated[
        int, typer.Option(metavar="N", help="Shrink images to N pixels on the shorter side.")
    ] = DEFAULT_SIZE,
    intensities: Annotated[
        int, typer.Option(metavar="N", help="Quantise images to N intensities a channel.")
    ] = DEFAULT_INTENSITIES,
    repeats: Annotated[
        int, typer.Option(metavar="N", help="Measure images under N seeds, and give the mean and sd.")
    ] = 1,
    seed: Annotated[int, typer.Option(metavar="N", help="The first seed for images.")] = 0,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="Where images are measured: auto, cpu, cuda or cuda:N.")
    ] = "auto",
    as_json: AsJson = False,
    workers: Workers = None,
) -> None:
    """Measure the compositional structure of texts and images (PNG, JPEG, GIF, TIFF, WebP).

    A text is cut into halves again and again, and an image into quadrants. A level's value is the
    structure, in bits per character or pixel, that appears when its parts are joined; the score is
    a power mean of the levels.
    """
    # These refuse bad options once, not for every input.
    objective = api.Objective(workers=workers)
    quantizer = Quantizer(size=size, intensities=intensities)
    runs = Repeats(PatchCoder(intensities=intensities, seed=seed, device=device), repeats)

    inputs: list[tuple[str, Callable[[], Input]]] = [
        *((file, partial(read_input, file, quantizer=quantizer)) for file in files or ()),
        *(("--text", partial(literal_text, literal)) for literal in literals or ()),
    ]
    if not inputs:
        raise ValueError("nothing to measure; name a file, - for standard input, or --text TEXT")

    measured = texts = 0
    for source, read in inputs:
        try:
            with muted_stderr():  # libtiff prints its own remarks on a damaged file
                content = read()
            if isinstance(content, Text):
                result = _measure_text(source, content, objective)
                texts += 1
            else:
                result = _measure_image(source, content, runs, workers)
        except (ValueError, MissingExtraError) as error:
            complain(f"{source}: {error}")
            continue
        if as_json:
            say_json(result.record())
        else:
            if measured:
                say("")
            say(*result.heading())
            say_table(result.profile, result.spread)
        measured += 1
    if texts == len(inputs) and (unused := _given(context, _IMAGE_OPTIONS)):
        complain(f"{', '.join(unused)} changed nothing, since no input is an image")
    if measured < len(inputs):
        raise typer.Exit(BAD_INPUT)


def _measure_text(source: str, text: Text, objective: api.Objective) -> Measurement:
    profile = api.profile(text.characters, workers=objective.workers)
    return Measurement(
        source=source, input=text, profile=profile, settings=objective.settings(text.characters)
    )


def _measure_image(source: str, image: QuantizedFile, runs: Repeats, workers: int | None) -> Measurement:
    seconds = runs.cpu_seconds(image.pixels)
    if seconds >= _PATIENCE_SECONDS:
        wait = f"{round(seconds, -1):.0f} s" if seconds < 100 else f"{seconds / 60:,.0f} min"
        note(f"Measuring {source}: roughly {wait} on one CPU core; a lower --size is quicker")
    profile, spread = runs.measure(image.pixels, workers=workers)
    return Measurement(
        source=source,
        input=image,
        profile=profile,
        spread=spread,
        seeds=tuple(coder.seed for coder in runs.coders),
        settings=api.Objective(coder=runs.coder).settings(image.pixels),
    )


def _given(context: typer.Context, names: tuple[str, ...]) -> list[str]:
    """Those of the options that were typed, even with their default value."""
    sources = {name: context.get_parameter_source(name) for name in names}
    return [f"--{name}" for name, source in sources.items() if source and source.name == "COMMANDLINE"]
