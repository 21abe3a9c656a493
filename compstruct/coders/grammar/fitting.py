"""One fit or one join, by the exact method or the fast one."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..._util.checks import Codes, frozen
from ..._util.parallel import allowed_workers, parallel_map
from ..._util.progress import Advance, task
from ..common.grammar import Grammar, Method, are_coded
from ..common.sequence import BRIEF, Cuts
from . import _kernel

EXACT_UP_TO = 4_096
_DENSE_RULES = 256  # up to here the paper's alignment costs less than the fits
_MOST_ROUNDS = 256  # keeps the worst case near-linear; a book takes about 20
_MOST_JOINED = 2**28  # the kernel sizes a join's memory in 32 bits; no tree comes near this

_Result = TypeVar("_Result")


class Settings(Protocol):
    """The settings of a `GrammarCoder` that Python needs. The kernel reads the others itself."""

    @property
    def exact(self) -> bool: ...
    @property
    def plain(self) -> bool: ...


class Edits(NamedTuple):
    """A join's price, and how it makes each rule of its whole."""

    bits: float
    edit_bits: float
    edits: Codes  # per rule; its length if it is written afresh
    source_part: Codes  # per rule: the part and the rule there that it is edited from, or -1
    source_rule: Codes


def each(job: Callable[[int, Codes], _Result], sizes: list[int]) -> list[_Result]:
    """The result of each numbered job; on threads if the jobs are long enough to leave the GIL free."""
    workers = allowed_workers() if sum(sizes) > 256 * len(sizes) else 1
    return parallel_map(job, range(len(sizes)), workers, brief=sum(sizes) <= BRIEF)


def method_for(coder: Settings, length: int) -> Method:
    return "exact" if coder.exact or length <= EXACT_UP_TO else "fast"


def workspace_for(
    coder: Settings, length: int, alphabet: int, cuts: Cuts, cancelled: Codes
) -> _kernel.Workspace:
    boundaries = 0 if cuts is None else min(length, int(np.count_nonzero(cuts)))
    return _kernel.Workspace(coder, length + boundaries, alphabet, cancelled)


def fit_all(coder: Settings, sequences: Sequence[Codes], cuts: Sequence[Cuts]) -> list[Grammar]:
    """`fit` for a batch of checked sequences."""
    sizes = list(map(len, sequences))
    with task(sum(sizes)) as advance:
        return each(lambda i, cancelled: fit(coder, sequences[i], cuts[i], cancelled, advance), sizes)


def fit(coder: Settings, codes: Codes, cuts: Cuts, cancelled: Codes, advance: Advance) -> Grammar:
    """The grammar of one sequence. The amounts given to `advance` add up to its length."""
    method = method_for(coder, len(codes))
    workspace = workspace_for(coder, len(codes), int(codes.max()) + 1, cuts, cancelled)
    workspace.load(codes, cuts)
    if method == "exact":
        workspace.finish()
        advance(len(codes))
    else:
        _run_rounds(coder, workspace, len(codes), advance)
    return fitted(workspace, method)


def fitted(workspace: _kernel.Workspace, method: Method) -> Grammar:
    """The grammar that the workspace fitted last."""
    starts, symbols, residual, gains, model_bits, data_bits = workspace.grammar()
    return Grammar(starts, symbols, residual, frozen(gains), model_bits, data_bits, method)


def edit_all(coder: Settings, wholes: Sequence[Grammar], parts: Sequence[Sequence[Grammar]]) -> list[Edits]:
    """`edit` for a batch of a caller's joins."""
    if len(wholes) != len(parts):
        raise ValueError(f"got parts for {len(parts)} of {len(wholes)} wholes")
    if not (are_coded(wholes) and all(map(are_coded, parts))):
        raise TypeError(
            "GrammarCoder.join takes grammars from GrammarCoder.fit, since those of cs.fit each number "
            "their symbols differently; to join sequences, call cs.join_bits"
        )
    sizes = [len(whole._symbols) + len(whole._residual) for whole in wholes]
    return each(lambda i, cancelled: edit(coder, wholes[i], parts[i], cancelled), sizes)


def edit(coder: Settings, whole: Grammar, parts: Sequence[Grammar], cancelled: Codes) -> Edits:
    """The edits that make a whole's rules from its parts' rules."""
    grammars = [whole, *parts]
    if sum(len(grammar._symbols) for grammar in grammars) > _MOST_JOINED:
        raise ValueError(f"the rules of one join may hold {_MOST_JOINED:,} symbols in all; give fewer parts")
    alphabet = max(int(grammar._symbols.max(initial=0)) for grammar in grammars) + 1
    sparse = whole.method == "fast" and max(len(grammar.gains) for grammar in grammars) > _DENSE_RULES
    rules = [(grammar._starts, grammar._symbols) for grammar in grammars]
    return Edits(*_kernel.Workspace(coder, 0, alphabet, cancelled).join(rules[0], rules[1:], sparse))


def _run_rounds(coder: Settings, workspace: _kernel.Workspace, length: int, advance: Advance) -> None:
    """Make rules until none gains, or until the residual is short enough for the exact method."""
    # Pairs alone, until repeats are first wanted.
    _, left = workspace.round(None, 0 if coder.plain else 2**31 - 1, EXACT_UP_TO)
    unreported, sort_until = length, 0
    for number in range(_MOST_ROUNDS):
        if left <= EXACT_UP_TO:
            workspace.finish()
            break
        advance(max(0, unreported - left))
        unreported = min(unreported, left)
        outcome = None
        if coder.plain:
            outcome = workspace.round(None, 0, EXACT_UP_TO)
        elif number >= sort_until:
            outcome = workspace.round_without_sort(_stale_at(left), EXACT_UP_TO)
            if outcome is None:  # long repeats last, so it is tried again ever more rarely
                sort_until = 2 * number + 3
        if outcome is None:
            outcome = workspace.round(_suffix_order(*workspace.spelled()), _stale_at(left), EXACT_UP_TO)
        made, left = outcome
        if not made:
            break
    advance(unreported)


def _stale_at(length: int) -> int:
    """The length at which a residual's repeats are listed again. The sooner, the closer to the exact
    method; but the less of a residual fits in the caches, the more a sort costs per symbol."""
    return int(length * (0.97 if length < 2**16 else 0.9 if length < 2**20 else 0.8))


def _suffix_order(text: NDArray[np.uint8], positions: Codes) -> Codes:
    """The suffixes in order, given some bytes and the suffix that starts at each, or -1."""
    sorter = import_module("pydivsufsort")  # only long sequences need it
    # Its OpenMP threads cost milliseconds a call and make forked children hang. This setting reaches
    # only the calling thread, and only the library's own copy of the runtime where wheels bundle one.
    library = sorter.dll.libdivsufsort
    threads = library.omp_get_max_threads() if hasattr(library, "omp_set_num_threads") else 0
    if threads:
        library.omp_set_num_threads(1)
    try:
        order: Codes = sorter.divsufsort(text)
    finally:
        if threads:
            library.omp_set_num_threads(threads)
    order = positions.take(order)
    return order[order >= 0]
