"""``compstruct demo``."""

import random
from pathlib import Path
from typing import Annotated

import typer

from .._util.errors import MissingExtraError, require_image_extra
from ..api import profile
from ..core.profile import Profile
from ..report.text import profile_table
from ..runs.evolve import DEMO_IMAGES
from ..runs.folder import DOTPLOT, check_vacant, unused_subfolder
from .evolve import images, strings
from .output import output_encoding, say
from .report import report

_EXCERPT = 4096


def demo(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Each demo gets a new subfolder of this one.")
    ] = Path("demo-output"),
) -> None:
    """Take a short tour: measure a text, then evolve strings and images."""
    folder = unused_subfolder(out)
    check_vacant(folder)

    text = _prose()
    shuffle = "".join(random.Random(0).sample(text, len(text)))
    say("1. Real text gains structure at scale after scale. The same characters shuffled do not.", "")
    _say_profile(f"The Python reference on its execution model, {len(text):,} characters", profile(text))
    say("")
    _say_profile("Its shuffle", profile(shuffle))

    say("", "2. A string evolved for compositionality: new structure at every scale.", "")
    strings(folder / "compositionality", objective="compositionality")
    say("", "3. A string evolved for structure, the control: only a large grammar.", "")
    strings(folder / "structure", objective="structure")

    say("", "Compare the pictures. A repeat is a diagonal; pieces of a nested one recur on their own.")
    say(f"  {folder / 'compositionality' / DOTPLOT}", f"  {folder / 'structure' / DOTPLOT}")

    try:
        require_image_extra("torch", "neat", "numba")
    except MissingExtraError as error:
        say("", f"4. Skipped: {error}")
    else:
        say("", "4. A few generations of images. For more, run: compstruct evolve images --out DIR", "")
        images(folder / "images", population=DEMO_IMAGES.population, generations=DEMO_IMAGES.generations)

    say("", "5. These runs side by side. Open this page in a browser, and point at its joins and rules:")
    report([folder], out=folder / "report.html")


def _say_profile(title: str, measured: Profile) -> None:
    say(title, *profile_table(measured, encoding=output_encoding()).splitlines())


def _prose() -> str:
    """English that comes with every Python, without its line wrapping."""
    from pydoc_data.topics import topics  # large, and only the demo needs it

    words = [word for word in topics["execmodel"].split() if word.strip("*=-")]  # drops underlines
    return " ".join(words)[:_EXCERPT]
