"""The arguments of ``measure``, and their help."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...io.sequences import options as reading


def _value(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def _switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help, show_default=False)


Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE", help="Files or folders; - is standard input.")
]
Literals = Annotated[list[str] | None, _value("TEXT", "Measure this text; may be repeated.", "--text")]

Unit = Annotated[
    reading.Unit | None, _value("UNIT", "Cut text by char (the default), word, line, byte or token.")
]
Language = Annotated[str | None, _value("NAME", "The language of --unit token.  [default: by file name]")]
Format = Annotated[
    reading.Format | None,
    _value("NAME", "Read as text, fasta, table, numbers or npy.  [default: by name and content]"),
]
Encoding = Annotated[str | None, _value("NAME", "The encoding of files without a byte-order mark.")]
Column = Annotated[str | None, _value("NAME|N", "A table's column, by name or by number from 1.")]
Bins = Annotated[int | None, _value("N", "Group numbers into N bins of equal count.")]
Missing = Annotated[
    reading.Missing | None, _value("skip|keep", "Drop missing values, or make them a symbol.")
]
Decimal = Annotated[reading.Decimal | None, _value("point|comma", "The decimal mark of numbers.")]
Delimiter = Annotated[str | None, _value("CHAR", "What separates a table's cells; also tab or space.")]
Header = Annotated[bool | None, _switch("--header/--no-header", "Whether a table's first row holds names.")]
Skip = Annotated[int | None, _value("N", "Lines above a table or numbers to pass over.")]

Exact = Annotated[bool, _switch("--exact", "Use the paper's exact method at any length.")]
Explain = Annotated[bool, _switch("--explain", "Show the joins that matter most, and their rules.")]
Top = Annotated[int, _value("N", "Joins to explain.")]
Rules = Annotated[
    int | None, _value("N", "Rules of each kind in an explained join (3), or leading rules in a graph (40).")
]
GrammarFile = Annotated[
    Path | None, _value("FILE", "Write the grammar to FILE.json, or to FILE.dot as a graph.")
]
Null = Annotated[int | None, _value("N", "Compare with N shuffles: the excess and a p-value.")]
Kmer = Annotated[int, _value("K", "Shuffles keep the counts of every K symbols in a row.")]
Seed = Annotated[int, _value("N", "The seed of the shuffles, and the first seed for images.")]
Window = Annotated[int | None, _value("W", "Give the score of each window of W symbols.")]
Step = Annotated[int | None, _value("S", "Start a window every S symbols.  [default: W]")]

Size = Annotated[int, _value("N", "Shrink images to N pixels on the shorter side.")]
Intensities = Annotated[int, _value("N", "Quantise images to N intensities a channel.")]
Repeats = Annotated[int, _value("N", "Measure images under N seeds, and give the mean and sd.")]
Device = Annotated[str, _value("NAME", "Where images are measured: auto, cpu, cuda or cuda:N.")]

AsCsv = Annotated[bool, _switch("--csv", "Print a table with a row per input or window.")]
AsBedgraph = Annotated[bool, _switch("--bedgraph", "Print windows as a bedGraph track.")]
