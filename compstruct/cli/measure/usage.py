"""Options that conflict, or that do nothing."""

from collections.abc import Iterator
from itertools import combinations

import typer

from ...io.sequences.options import APPLIES_TO

_EXCLUSIVE = [
    *combinations(["--json", "--csv", "--bedgraph"], 2),
    ("--explain", "--csv"),
    ("--workers", "--cluster"),
    *(("--window", whole) for whole in ["--null", "--explain", "--grammar", "--cut-before", "--robustness"]),
]
_NEEDS = {
    "--step": "--window",
    "--bedgraph": "--window",
    "--kmer": "--null",
    "--top": "--explain",
    "--offsets": "--robustness",
}

_SEQUENCES = {"text", "bytes", "fasta", "table", "numbers", "npy"}
_SCOPES = {
    **{f"--{name}": formats for name, formats in APPLIES_TO.items()},
    **dict.fromkeys(["--exact", "--explain", "--null"], _SEQUENCES),
    **{name: {"image"} for name in ["--size", "--intensities", "--repeats", "--seed", "--device"]},
}
_KINDS = [("image", "an image"), ("bytes", "a sequence"), ("text", "text"), ("table", "a table")]


def typed_options(context: typer.Context) -> list[str]:
    """The options that were typed, even with their default value."""
    sources = {
        option.opts[0]: context.get_parameter_source(option.name or "") for option in context.command.params
    }
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


def check_together(typed: list[str], *, graph: bool) -> None:
    for first, second in _EXCLUSIVE:
        if first in typed and second in typed:
            raise ValueError(f"{first} and {second} do not go together; leave one out")
    for option, needed in (_NEEDS | ({} if graph else {"--rules": "--explain"})).items():
        if option in typed and needed not in typed:
            raise ValueError(f"{option} does nothing without {needed}; give both, or neither")


def idle_options(typed: list[str], formats: set[str]) -> Iterator[str]:
    """A remark on the options that bore on none of the inputs, which had these formats."""
    idle: dict[str, list[str]] = {}
    for option in typed:
        scope = _SCOPES.get(option, formats)
        if scope & formats or (option == "--seed" and "--null" in typed):
            continue
        kind = "text" if option == "--unit" else next(words for format, words in _KINDS if format in scope)
        reason = f"no input is {kind}" + " and there is no --null" * (option == "--seed")
        idle.setdefault(reason, []).append(option)
    return (f"{', '.join(options)} changed nothing, since {reason}" for reason, options in idle.items())
