"""What `compstruct measure` says about one input: a heading for people, or a record for programs."""

from dataclasses import asdict, dataclass
from typing import Any

from ..api.repeats import Spread
from ..core.profile import Profile
from ..io.inputs import Input
from ..io.text import Text

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False, kw_only=True)
class Measurement:
    source: str
    input: Input
    profile: Profile
    """With several seeds, the mean over them."""
    settings: dict[str, Any]
    spread: Spread | None = None
    seeds: tuple[int, ...] = ()

    def heading(self) -> list[str]:
        """How the input was read, and what was measured."""
        if isinstance(self.input, Text):
            read_as = f", read as {self.input.encoding}" if self.input.encoding else ""
            return [f"{self.source}: {self.profile.size:,} characters{read_as}"]
        image = self.input
        height, width, _ = image.pixels.shape
        resized = "not resized" if width == image.width else f"shrunk to {width}×{height}"
        seeds = f"mean ± sd of {len(self.seeds)} seeds" if self.spread else f"seed {self.seeds[0]}"
        return [
            ", ".join([f"{self.source}: {image.width}×{image.height} {image.format}", *image.notes]),
            f"  {resized}, RGB with {self.settings['coder']['intensities']} intensities a channel; {seeds}",
        ]

    def record(self) -> dict[str, Any]:
        """The object that docs/formats.md describes."""
        return {
            "format_version": FORMAT_VERSION,
            "source": self.source,
            **self._input_fields(),
            "size": self.profile.size,
            "score": self.profile.score,
            "levels": self.profile.levels.tolist(),
            "level_widths": self.profile.tree.level_widths.tolist(),
            "model_bits": self.profile.model_bits,
            "data_bits": self.profile.data_bits,
            **({"seeds": self.seeds, "sd": self.spread and asdict(self.spread)} if self.seeds else {}),
            "settings": self.settings,
        }

    def _input_fields(self) -> dict[str, Any]:
        if isinstance(self.input, Text):
            return {"encoding": self.input.encoding}
        image = self.input
        return {
            "encoding": None,
            "image": {
                "format": image.format,
                "width": image.width,
                "height": image.height,
                "notes": image.notes,
            },
            "shape": image.pixels.shape,
        }
