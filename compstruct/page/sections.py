"""One sequence or image as the values that the template of a section takes."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .._util.checks import Floats
from ..analysis.significance import Significance
from ..analysis.windows import Windows
from ..core.collection import Collection
from ..core.objects import IMAGE, Object
from ..core.profile import Profile
from ..io.raster import image_png
from ..report.tune import tune
from . import drawings
from .data import Packed, pack, pack_image
from .details import PageDetails
from .drawings import Drawn, data_uri
from .listing import Listing, listing
from .maps import Region, darkest_regions, image_map, sequence_map, window_map
from .source import Source
from .summary import profile_summary, track_summary

_PATTERNS, _LEAST_PATTERNS = 20_000, 1000  # of a page, and of one section
_MOST_TUNES = 4
_SHORT = 256  # symbols, up to which a tune is brief


class Heading(NamedTuple):
    """What a section is about."""

    title: str
    notes: list[str]
    coder: str
    """In words, the coder that its figures are under."""
    settings: dict[str, Any] | None = None


@dataclass(kw_only=True)
class Section:
    head: Heading
    summary: str
    packed: Packed
    source: Source | None = None
    """None for an image."""
    profile: Profile | None = None
    """None in a section of windows."""
    listing: Listing | None = None
    tested: Significance | None = None
    figures: dict[str, Drawn] = field(default_factory=dict)
    seeds: int = 0
    """How many an image was measured under; 0 if its coder has none."""
    regions: list[Region] = field(default_factory=list)
    tune: str | None = None
    picture: str | None = None


def sequence_section(
    head: Heading, source: Source, profile: Profile, details: PageDetails, *, share: float, number: int
) -> Section:
    """`share` is its part of the page's bytes, and `number` counts the sections before it."""
    tested = details.significance
    listed = listing(profile, details.explained, source, max(int(share * _PATTERNS), _LEAST_PATTERNS))
    section = Section(
        head=head,
        summary=profile_summary(profile, tested, unit=source.unit, coder=head.coder),
        packed=pack(source, listed.entries, sequence_map(profile, tested, source, listed.paid), share=share),
        source=source,
        profile=profile,
        listing=listed,
        tested=tested,
    )
    if not isinstance(source.x, Collection) and len(source.x) <= _SHORT and number < _MOST_TUNES:
        section.tune = data_uri("audio/wav", tune(source.x, tempo=8, rate=8000))
    return section


def track_section(head: Heading, source: Source, windows: Windows, *, share: float) -> Section:
    return Section(
        head=head,
        summary=track_summary(windows, source.record, unit=source.unit, coder=head.coder),
        packed=pack(source, [], window_map(windows, source), share=share),
        source=source,
    )


def image_section(
    head: Heading, x: Object, profile: Profile, details: PageDetails, intensities: int,
    by_seed: Floats | None = None,
) -> Section:  # fmt: skip
    """`by_seed` has the bits of its joins under each seed, if its coder has seeds."""
    listed = listing(profile, details.explained, None, int(details.share * _PATTERNS))
    heat = drawings.heat_maps(profile, x)
    regions = [] if by_seed is None else darkest_regions(profile, by_seed)
    joins = {int(spot.name.removeprefix("join-")) for spot in heat.spots} | {own.join for own in regions}
    boxes = image_map(profile, joins, listed.paid, by_seed)
    return Section(
        head=head,
        summary=profile_summary(profile, None, unit=IMAGE.unit, coder=head.coder),
        packed=pack_image(profile.tree.shape, listed.entries, boxes, share=details.share),
        profile=profile,
        listing=listed,
        figures={"profile": heat},
        seeds=0 if by_seed is None else len(by_seed),
        regions=regions,
        picture=data_uri("image/png", image_png(np.asarray(x), intensities)),
    )
