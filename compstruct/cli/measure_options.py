"""The options of `measure` that say what to find out about each input."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np

from .._util.checks import positive, whole_number
from ..analysis.robustness import Repeats
from ..analysis.significance import LONGEST_KMER, MOST_SURROGATES
from ..api.trees import AnyTree
from ..coders.common.grammar import Grammar
from ..core.budget import BUDGET_SECONDS, DAY_SECONDS
from ..core.capabilities import capabilities
from ..core.chain import ChainTree
from ..core.coder import check_kind, check_shape
from ..core.tree import BalancedTree, Tree
from ..io.records import Symbols
from .inputs import Coders, Intensities, Size
from .options import AsJson, CoderName, Exact, TreeOptions, offsets_in, switch, unsupported_option, value

DEFAULT_PATTERNS = 10
DEFAULT_JOINS = 5
DEFAULT_RULES = 3


@dataclass(kw_only=True)
class MeasureOptions(TreeOptions):
    """The fields are the options as they were typed. They are checked once, for all inputs."""

    coder_name: CoderName = None
    preset: Annotated[
        Literal["paper"] | None, value("paper", "Use the paper's coders, grammar and patch, for all inputs.")
    ] = None
    exact: Exact = False
    cut_before: Annotated[
        str | None,
        value("REGEX", "Start a leaf at each match: ^ for lines, '\\|' for bars, '^def ' for functions."),
    ] = None
    explain: Annotated[
        bool,
        switch("--explain", "Show the patterns that save most, or on a tree the joins that matter most."),
    ] = False
    top: Annotated[
        str | None,
        value("N|all", f"Patterns to list ({DEFAULT_PATTERNS}), or joins to explain ({DEFAULT_JOINS})."),
    ] = None
    rules: Annotated[
        int | None,
        value("N", "Rules of each kind in an explained join (3), or leading rules in a graph (40)."),
    ] = None
    grammar: Annotated[
        Path | None, value("FILE", "Write the grammar to FILE.json, or to FILE.dot as a graph.")
    ] = None
    null: Annotated[int | None, value("N", "Compare with N shuffles: the excess and a p-value.")] = None
    kmer: Annotated[int, value("K", "Shuffles keep the counts of every K symbols in a row.")] = 1
    robustness: Annotated[
        bool, switch("--robustness", "Give the score's spread over coders, offsets of the cuts, and seeds.")
    ] = False
    offsets: Annotated[
        str | None,
        value("LIST", "The rotations for --robustness, such as 0-7.  [default: a few small and large]"),
    ] = None
    window: Annotated[int | None, value("W", "Give the score of each window of W symbols.")] = None
    step: Annotated[int | None, value("S", "Start a window every S symbols.  [default: W]")] = None
    size: Size = None
    intensities: Intensities = None
    grid: Annotated[bool, switch("--grid", "Read .npy files as grids, whatever their shape.")] = False
    repeats: Annotated[
        int | None, value("N", "Measure images under N seeds, and give the mean and sd.  [default: 1]")
    ] = None
    seed: Annotated[
        int | None, value("N", "The seed of the shuffles, and the first seed for images.  [default: 0]")
    ] = None
    device: Annotated[
        str | None, value("NAME", "Where images are measured: auto (the default), cpu, cuda or cuda:N.")
    ] = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        self._check_numbers()
        self.count = _count(self.top)
        self.rotations = offsets_in(self.offsets)
        # Windows and shuffles on a chain share its budget.
        self.seconds = self.budget or (BUDGET_SECONDS if self.tree == "chain" else DAY_SECONDS)
        self.cuts = self.chosen()
        if self.cut_before is not None:
            _check_pattern(self.cut_before, self.cuts)
        of_patches = [self.preset, self.repeats, self.device, None if self.null else self.seed]
        self.coders = Coders(
            self.coder_name, exact=self.exact, size=self.size, intensities=self.intensities,
            paper=self.preset == "paper", patch=any(option is not None for option in of_patches),
            grids=self.grid, seed=self.seed, device=self.device,
        )  # fmt: skip
        self._check_coders()

    def tree_over(self, x: Symbols) -> AnyTree | None:
        """The tree of this sequence, with a leaf at each match of --cut-before."""
        if self.cut_before is None or isinstance(self.cuts, Tree):
            return self.cuts
        cuts = [0, *_matches(self.cut_before, x), len(x)]
        if isinstance(self.cuts, ChainTree):
            return self.cuts.over(cuts, coder=self.coders.sequence)
        return (self.cuts or BalancedTree()).over(cuts)

    def _check_numbers(self) -> None:
        for name, number, least, most in [
            ("null", self.null, 1, MOST_SURROGATES),
            ("kmer", self.kmer, 1, LONGEST_KMER),
            ("seed", self.seed, 0, None),
            ("rules", self.rules, 1, None),
            ("window", self.window, 8, None),
            ("step", self.step, 1, None),
        ]:
            if number is not None:
                whole_number(name, number, least=least, most=most)
        if self.budget is not None:
            positive("budget", self.budget)

    def _check_coders(self) -> None:
        sequence, picture = self.coders.sequence, self.coders.picture
        if self.explain and not capabilities(sequence).explains:
            raise unsupported_option("--explain", "that names its rules", sequence)
        can = capabilities(sequence)
        if self.grammar is not None and not (can.only_fits or issubclass(can.model_type, Grammar)):
            raise unsupported_option("--grammar", "that fits grammars", sequence)
        if self.window is not None:
            check_kind(sequence, "sequence")
            check_shape(sequence, (self.window,))
        if self.repeats not in (None, 1) and self.explain and capabilities(picture).explains:
            raise ValueError("--explain shows the rules under one seed; leave out --repeats")
        if self.repeats is not None:
            Repeats(picture, self.repeats)


def _count(top: str | None) -> int | None:
    if top is None:
        return None
    if top != "all" and not top.isdecimal():
        raise ValueError(f"--top takes a count or all, not {top!r}")
    return sys.maxsize if top == "all" else whole_number("top", int(top), least=1)


def _check_pattern(pattern: str, tree: AnyTree | None) -> None:
    if isinstance(tree, Tree):
        raise ValueError("--cut-before and a --tree of explicit cuts do not go together; leave one out")
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"{pattern!r} is no regular expression ({error}); correct it") from None


def _matches(pattern: str, x: Symbols) -> list[int]:
    """The inner positions where the pattern matches a text, or matches a token in full."""
    compiled = re.compile(pattern, re.MULTILINE)
    if isinstance(x, str | bytes):
        text, wanted = x if isinstance(x, str) else x.decode("latin-1"), "does"
        starts = {match.start() for match in compiled.finditer(text)}
    else:
        tokens = x.tolist() if isinstance(x, np.ndarray) else x
        wanted = "matches one whole token, without spaces around it"
        starts = {i for i, token in enumerate(tokens) if compiled.fullmatch(str(token))}
    if not (inner := starts - {0, len(x)}):
        raise ValueError(f"{pattern!r} marks no cut inside it; give a pattern that {wanted}")
    return sorted(inner)
