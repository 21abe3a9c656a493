"""The arguments of ``measure`` alone, and their help."""

from pathlib import Path
from typing import Annotated

from ..options import switch, value

CutBefore = Annotated[
    str | None,
    value("REGEX", "Start a leaf at each match: ^ for lines, '\\|' for bars, '^def ' for functions."),
]

Explain = Annotated[bool, switch("--explain", "Show the joins that matter most, and their rules.")]
Top = Annotated[int, value("N", "Joins to explain.")]
Rules = Annotated[
    int | None, value("N", "Rules of each kind in an explained join (3), or leading rules in a graph (40).")
]
GrammarFile = Annotated[
    Path | None, value("FILE", "Write the grammar to FILE.json, or to FILE.dot as a graph.")
]
Null = Annotated[int | None, value("N", "Compare with N shuffles: the excess and a p-value.")]
Kmer = Annotated[int, value("K", "Shuffles keep the counts of every K symbols in a row.")]
Seed = Annotated[int, value("N", "The seed of the shuffles, and the first seed for images.")]
Robustness = Annotated[
    bool, switch("--robustness", "Give the score's spread over coders, offsets of the cuts, and seeds.")
]
Offsets = Annotated[
    str | None,
    value("LIST", "The rotations for --robustness, such as 0-7.  [default: a few small and large]"),
]
Window = Annotated[int | None, value("W", "Give the score of each window of W symbols.")]
Step = Annotated[int | None, value("S", "Start a window every S symbols.  [default: W]")]

Size = Annotated[int, value("N", "Shrink images to N pixels on the shorter side.")]
Intensities = Annotated[int, value("N", "Quantise images to N intensities a channel.")]
Repeats = Annotated[int, value("N", "Measure images under N seeds, and give the mean and sd.")]
Device = Annotated[str, value("NAME", "Where images are measured: auto, cpu, cuda or cuda:N.")]

Report = Annotated[Path | None, value("PAGE.html", "Also write a page of figures that works offline.")]
AsCsv = Annotated[bool, switch("--csv", "Print a table with a row per input or window.")]
AsBedgraph = Annotated[bool, switch("--bedgraph", "Print windows as a bedGraph track.")]
