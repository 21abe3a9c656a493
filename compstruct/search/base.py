"""What `evolve` asks of a search, the base class of the built-in ones, and the checks on rewards."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from typing import Any, ClassVar, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.checks import Floats, Indices, whole_number
from ..core.objects import as_object, encode

_REQUIRED = ("ask", "tell", "generation", "best", "best_score", "state", "restore")


class Search(Protocol):
    """Proposes batches of candidates, and learns from their rewards. `evolve` runs and saves any such object.

    A run folder names your class but stores no code, so pass a new search to `resume`. Without one,
    `Run.load` gives a search that has only `best`, `best_score`, `generation`, `settings` and `state()`.

    These members are optional:

    - `shape` is that of one candidate, (length,) or (H, W, C). An `Objective` needs it.
    - `settings` holds the JSON values that, with `state`, decide what the search does. `resume` refuses a
      search whose settings differ. Its "population" sizes the budget of a chain.
    - `statistics` gives more columns of the history, for the last generation told.
    - `rescore(objective)` replaces each reward that the search keeps by the one that `objective`, a function
      of a batch, gives now. Without it, a run cannot be resumed once a release has changed its score.
    - `ask_codes()` and `codes_of(string)` give strings as integers, for a search that has an alphabet.
    - `cppn_winners(k)` and `genomes` give the CPPNs behind the best images and behind the last batch.
    """

    def ask(self) -> Any:
        """The batch to score. Until `tell`, each call gives the same one."""

    def tell(self, rewards: Floats, /) -> None:
        """Take one finite reward for each candidate asked. Larger is better."""

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the first batch, and -1 before it."""

    @property
    def best(self) -> Any:
        """The candidate with the largest reward so far."""

    @property
    def best_score(self) -> float:
        """The reward of `best`."""

    def state(self) -> dict[str, Any]:
        """All that the search's future depends on as of its last `tell`, as NumPy arrays and JSON values."""

    def restore(self, state: dict[str, Any], /) -> None:
        """Take up a saved `state`. Tuples and nested arrays return as lists, and nested keys as strings."""


class SearchCapabilities(NamedTuple):
    """The optional members of a `Search`, each with its default. No other code probes for them."""

    settings: Mapping[str, Any]
    statistics: Callable[[], Mapping[str, float]]
    ask_codes: Callable[[], Any]
    codes_of: Callable[[Any], ArrayLike]
    rescore: bool
    cppn_winners: bool


def search_capabilities(search: Search) -> SearchCapabilities:
    return SearchCapabilities(
        settings=getattr(search, "settings", {}),
        statistics=lambda: getattr(search, "statistics", {}),
        ask_codes=getattr(search, "ask_codes", search.ask),
        codes_of=getattr(search, "codes_of", lambda string: encode(as_object(string))),
        rescore=hasattr(search, "rescore"),
        cppn_winners=hasattr(search, "cppn_winners"),
    )


def check_is_search(search: object) -> None:
    if isinstance(search, type):
        raise TypeError(f"search must be an instance; write {search.__name__}()")
    present = dir(search)  # not hasattr, since `best` may raise before the first `tell`
    if missing := [name for name in _REQUIRED if name not in present]:
        raise TypeError(
            f"search must be a StringSearch(...), an ImageSearch(...), a GridSearch(...) or another "
            f"cs.Search, but {search!r} lacks {', '.join(missing)}"
        )


def candidate_shape(search: Search) -> tuple[int, ...]:
    if not hasattr(search, "shape"):
        raise TypeError(
            f"a cs.Objective needs the shape of one candidate; give {type(search).__name__} "
            "an attribute shape, such as (64,) or (32, 32, 3)"
        )
    return tuple(search.shape)


def string_codes(search: Search, string: object) -> Indices:
    """One of the search's strings as integers. Where it has an alphabet, a symbol always has the same one."""
    return np.asarray(search_capabilities(search).codes_of(string), np.int64)


_Asked = TypeVar("_Asked", bound=Any)  # a record with `candidates`
_Told = TypeVar("_Told", bound=Any)  # a record with `generation`


class BaseSearch(ABC, Generic[_Asked, _Told]):
    """The turns of ask and tell, and the settings. A subclass breeds a batch, and selects from it.

    All that changes is in two values: the batch that waits for rewards, and what the last `tell` left. Each
    is replaced rather than changed, so an interrupt never finds a search half updated.

    Args:
        shape: The shape of one candidate.
        settings: The subclass's keyword arguments, checked. Empty lists and dicts are left out.
        starting: How many different candidates the user gave to begin with.
    """

    kind: ClassVar[str]
    """What the candidates are. A run folder names the search by it."""

    def __init__(self, shape: tuple[int, ...], settings: dict[str, Any], *, starting: int) -> None:
        if starting > (population := settings["population"]):
            raise ValueError(
                f"{starting:,} starting {self.kind} exceed the population of {population:,}; raise that"
            )
        self.shape = shape
        self._settings = {name: value for name, value in settings.items() if value not in (None, [], {})}
        self._asked: _Asked | None = None
        self._told: _Told | None = None

    def ask(self) -> Any:
        """The batch to score: first the starting population, and from then on a new generation.

        Until `tell`, each call returns a copy of the same batch.
        """
        return self._decode(self._pending().candidates)

    def tell(self, rewards: ArrayLike) -> None:
        """Take one finite reward for each candidate asked.

        Rewards that are refused change nothing, so the call can be repeated.
        """
        if self._asked is None:
            raise RuntimeError(f"no {self.kind} are waiting for rewards; call ask() before each tell()")
        told = self._select(self._asked, checked_rewards(rewards, len(self._asked.candidates)))
        self._asked, self._told = None, told

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""
        return -1 if self._told is None else self._told.generation

    @property
    def best(self) -> Any:
        """The candidate with the largest reward so far."""
        return self.top(1)[0]

    @property
    @abstractmethod
    def best_score(self) -> float: ...

    @abstractmethod
    def top(self, k: int, *, min_distance: int = 1) -> Any: ...

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again."""
        return deepcopy(self._settings)

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A new search from `settings` that have been through JSON."""
        return cls(**settings)

    def __repr__(self) -> str:
        brief = (name for name in self._settings if name not in ("start", "fixed", "mutations"))
        call = f"{type(self).__name__}({', '.join(f'{name}={self._settings[name]!r}' for name in brief)})"
        if self._told is None:
            return f"<{call}, not started>"
        return f"<{call}, generation {self.generation}, best score {self.best_score:.4g}>"

    @abstractmethod
    def _breed(self) -> _Asked:
        """The next batch, with the state of the random generator after it."""

    @abstractmethod
    def _select(self, batch: _Asked, rewards: Floats) -> _Told:
        """What the search keeps once this batch has its rewards."""

    @abstractmethod
    def _decode(self, candidates: NDArray[Any]) -> Any:
        """A copy of some candidates, in the form that the caller gets."""

    def _pending(self) -> _Asked:
        if self._asked is None:
            self._asked = self._breed()
        return self._asked

    def _scored(self) -> _Told:
        if self._told is None:
            raise RuntimeError("nothing has been scored yet; call tell() with the rewards of ask() first")
        return self._told


def checked_rewards(
    rewards: ArrayLike, asked: int, name: Callable[[int], str] = "candidate {}".format
) -> Floats:
    """`rewards` as a new float64 array, provided they are `asked` finite numbers."""
    values = real_rewards(rewards, asked)
    if not (finite := np.isfinite(values)).all():
        culprit = int(finite.argmin())
        raise ValueError(
            f"the reward of {name(culprit)} is {values[culprit]}; "
            "give it a finite one, low if the candidate is unusable"
        )
    return values


def real_rewards(rewards: ArrayLike, asked: int) -> Floats:
    """`rewards` as a new float64 array, provided they are `asked` real numbers, finite or not."""
    remedy = "pass one number for each, in ask() order"
    if isinstance(rewards, np.ma.MaskedArray) and np.ma.getmaskarray(rewards).any():
        raise ValueError(f"some rewards for the {asked} candidates are masked; {remedy}")
    try:
        values = np.asarray(_without_tensors(rewards))
    except ValueError:
        raise ValueError(f"got ragged rewards for {asked} candidates; {remedy}") from None
    if values.dtype.kind not in "biuf":
        raise TypeError(f"the rewards for {asked} candidates are not all real numbers; {remedy}")
    if values.shape != (asked,):
        got = f"{len(values)} rewards" if values.ndim == 1 else f"rewards of shape {values.shape}"
        raise ValueError(f"got {got} for {asked} candidates; {remedy}")
    return values.astype(np.float64)


def _without_tensors(rewards: Any) -> Any:
    """A torch tensor, or a list of them, as plain numbers, whatever its gradient, precision and device."""
    if hasattr(rewards, "detach"):
        return rewards.tolist()
    if isinstance(rewards, list | tuple):
        return [reward.tolist() if hasattr(reward, "detach") else reward for reward in rewards]
    return rewards


def spread_out(ranked: Iterable[NDArray[Any]], k: int, min_distance: int) -> list[int]:
    """The ranks of up to `k` objects: the best, then each next that is far enough from all those taken.

    Args:
        ranked: Distinct objects, best first, each as (place, channel).
        min_distance: The least number of places at which two of the chosen differ.
    """
    k = whole_number("k", k, least=0)
    min_distance = whole_number("min_distance", min_distance, least=0)
    ranks: list[int] = []
    taken: NDArray[Any] | None = None  # (object, place, channel)
    for rank, x in enumerate(ranked):
        if len(ranks) == k:
            break
        if taken is None or (taken != x).any(axis=2).sum(axis=1).min() >= min_distance:
            ranks.append(rank)
            if min_distance > 1:  # distinct objects differ in one place at least
                taken = x[None] if taken is None else np.concatenate([taken, x[None]])
    return ranks
