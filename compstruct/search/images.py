"""The search over images, which evolves CPPNs with NEAT (§4.2)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._util.checks import whole_number
from .._util.errors import require_cppn_extra
from .base import NOT_SCORED, checked_rewards, spread_out
from .cppn import CPPN, MOST_INTENSITIES, as_rows, render_all, summarise
from .cppn_render import LONGEST_SIDE

if TYPE_CHECKING:
    from .neat import Generation

_WINNERS_APART = 0.1  # the share of their pixels in which winners differ, where the population allows it


class Leader(NamedTuple):
    """One of the best images so far."""

    reward: float
    genome: CPPN
    digest: bytes
    """The hash of its pixels, which are not kept: the genome draws them again when they are wanted."""


def digest_of(image: NDArray[np.uint8]) -> bytes:
    return sha256(image.tobytes()).digest()


def best_distinct(entrants: Iterable[Leader], most: int) -> tuple[Leader, ...]:
    """Each image once, with its largest reward, best first; among equals, the earlier entrant first."""
    distinct: dict[bytes, Leader] = {}
    for entrant in sorted(entrants, key=lambda entrant: -entrant.reward):
        distinct.setdefault(entrant.digest, entrant)
    return tuple(distinct.values())[:most]


class _Asked(NamedTuple):
    generation: Generation
    genomes: tuple[CPPN, ...]
    images: NDArray[np.uint8]


class _Told(NamedTuple):
    generation: Generation
    genomes: tuple[CPPN, ...]
    rewards: list[float]
    leaders: tuple[Leader, ...]
    statistics: dict[str, float]


class ImageSearch:
    """Evolve images toward any reward. The defaults are the paper's settings. It needs the extra `[cppn]`.

    The caller owns the loop, and larger rewards are better::

        search = ImageSearch(seed=7)
        for generation in range(100):
            search.tell(objective.reseeded(generation)(search.ask()))

    Args:
        size: Pixels along each side of an image.
        intensities: Each of the three channels holds the integers below this.
        start: CPPNs to begin with. Their mutants fill the rest of the starting population.
        population: Images in each generation.
        seed: Seed of the search's own random generator.
    """

    kind: ClassVar[str] = "images"

    def __init__(
        self,
        *,
        size: int = 64,
        intensities: int = 4,
        start: Iterable[CPPN] | None = None,
        population: int = 200,
        seed: int = 0,
    ) -> None:
        self._size = whole_number("size", size, least=2, most=LONGEST_SIDE)
        self._intensities = whole_number("intensities", intensities, least=2, most=MOST_INTENSITIES)
        self._population = whole_number("population", population, least=3, most=100_000)
        self._seed = whole_number("seed", seed, least=0)
        self._start = () if start is None else _checked_start(start, self._population)
        require_cppn_extra("neat", "numba")

        # Each is replaced rather than changed, so an interrupt never finds the search half updated.
        self._asked: _Asked | None = None
        self._told: _Told | None = None

    def ask(self) -> NDArray[np.int64]:
        """The (B, H, W, 3) images to score: a whole generation, each species' elites included.

        Until `tell`, each call returns a copy of the same batch.
        """
        if self._asked is None or self._asked.generation.number == self.generation:
            generation = self._breed()
            genomes = generation.cppns()
            self._asked = _Asked(generation, genomes, self._render(genomes).astype(np.uint8))
        return self._asked.images.astype(np.int64)

    def tell(self, rewards: ArrayLike) -> None:
        """Take one finite reward for each image asked.

        Rewards that are refused change nothing, so the call can be repeated.
        """
        if self._asked is None or self._asked.generation.number == self.generation:
            raise RuntimeError("no images are waiting for rewards; call ask() before each tell()")
        generation, genomes, images = self._asked
        values = checked_rewards(rewards, len(genomes)).tolist()
        elders = self._told.leaders if self._told else ()
        newcomers = map(Leader, values, genomes, map(digest_of, images))
        leaders = best_distinct([*elders, *newcomers], self._population)
        self._told = _Told(
            generation, genomes, values, leaders, summarise([genome.statistics for genome in genomes])
        )

    @property
    def genomes(self) -> tuple[CPPN, ...]:
        """The CPPNs of the images last asked, in their order."""
        if self._asked is None:
            raise RuntimeError("there are no genomes yet; call ask() first")
        return self._asked.genomes

    @property
    def generation(self) -> int:
        """The last generation told: 0 for the starting population, and -1 before it."""
        return self._told.generation.number if self._told else -1

    @property
    def best(self) -> NDArray[np.int64]:
        """The image with the largest reward so far; the earliest, if several have it."""
        return self.best_genome.render(self._size, intensities=self._intensities)

    @property
    def best_genome(self) -> CPPN:
        """The CPPN that draws `best`."""
        return self._scored().leaders[0].genome

    @property
    def best_score(self) -> float:
        """The reward of `best`. If rewards are noisy, it is the luckiest of many draws."""
        return self._scored().leaders[0].reward

    def top(self, k: int, *, min_distance: int = 1) -> NDArray[np.int64]:
        """The `k` best images so far, best first; fewer, if the `population` remembered hold no more.

        Each differs from all better ones in the batch at `min_distance` pixels or more.
        """
        return self._render(self.top_genomes(k, min_distance=min_distance))

    def top_genomes(self, k: int, *, min_distance: int = 1) -> tuple[CPPN, ...]:
        """The CPPNs that draw `top`."""
        genomes = [leader.genome for leader in self._scored().leaders]
        pixels = (self._render([genome]).astype(np.uint8).reshape(-1, 3) for genome in genomes)
        return tuple(genomes[rank] for rank in spread_out(pixels, k, min_distance))

    @property
    def statistics(self) -> dict[str, float]:
        """``mean_X`` and ``max_X`` over the last generation told, for each field X of `CPPNStatistics`."""
        return dict(self._scored().statistics)

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that start this search again."""
        return {
            "size": self._size,
            "intensities": self._intensities,
            "population": self._population,
            "seed": self._seed,
        } | ({"start": list(self._start)} if self._start else {})

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items() if name != "start")
        if self._told is None:
            return f"<ImageSearch({settings}), not started>"
        return f"<ImageSearch({settings}), generation {self.generation}, best score {self.best_score:.4g}>"

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """A new search from `settings` that have been through JSON."""
        return cls(**{**settings, "start": [CPPN(**rows) for rows in settings.get("start", ())]})

    def cppn_winners(self, k: int, *, varied: bool = True) -> list[tuple[NDArray[np.int64], CPPN, float]]:
        """The pixels, the CPPN and the largest reward of `k` winners.

        They are the best image so far, then the best of each species in the last generation, then the next
        best so far. Near-copies come last. Unless `varied`, they are simply the best images so far.
        """
        entrants = list(self._scored().leaders)
        if varied:
            known = {leader.digest: leader for leader in entrants}
            champions = [known.get(champion.digest, champion) for champion in self._champions()]
            entrants = list({own.digest: own for own in [entrants[0], *champions, *entrants]}.values())
            pixels = (self._render([own.genome]).reshape(-1, 3) for own in entrants)
            apart = spread_out(pixels, k, math.ceil(_WINNERS_APART * self._size**2))
            entrants = [entrants[rank] for rank in dict.fromkeys([*apart, *range(len(entrants))])]
        images = self._render(own.genome for own in entrants[:k])
        return [(image, own.genome, own.reward) for image, own in zip(images, entrants, strict=False)]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one image."""
        return self._size, self._size, 3

    def state(self) -> dict[str, Any]:
        """The last generation told and the best images so far."""
        from .neat import generation_to_json

        told = self._scored()
        leaders = [
            {"reward": reward, "genome": as_rows(genome), "digest": digest.hex()}
            for reward, genome, digest in told.leaders
        ]
        # These names and layouts are part of the run folder's format.
        neat = generation_to_json(told.generation)
        return {"neat": neat, "leaders": leaders, "rewards": np.array(told.rewards)}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state` of a search with the same settings."""
        from .neat import generation_from_json

        generation = generation_from_json(state["neat"])
        genomes = generation.cppns()
        rewards = checked_rewards(state["rewards"], len(genomes)).tolist()
        leaders = tuple(
            Leader(float(saved["reward"]), CPPN(**saved["genome"]), bytes.fromhex(saved["digest"]))
            for saved in state["leaders"]
        )
        if not (genomes and leaders):
            raise ValueError("its population is empty")
        self._asked = _Asked(generation, genomes, np.empty(0, np.uint8))  # told, so its pixels are not read
        self._told = _Told(
            generation, genomes, rewards, leaders, summarise([genome.statistics for genome in genomes])
        )

    def _scored(self) -> _Told:
        if self._told is None:
            raise RuntimeError(NOT_SCORED)
        return self._told

    def _champions(self) -> list[Leader]:
        """The best member of each species in the last generation told, best first."""
        told = self._scored()
        rewards = dict(zip(told.generation.genomes, told.rewards, strict=True))
        genomes = dict(zip(told.generation.genomes, told.genomes, strict=True))
        keys = [max(species.members, key=rewards.__getitem__) for species in told.generation.species.values()]
        keys.sort(key=lambda key: -rewards[key])
        images = self._render(genomes[key] for key in keys).astype(np.uint8)
        return [
            Leader(rewards[k], genomes[k], digest_of(image)) for k, image in zip(keys, images, strict=True)
        ]

    def _breed(self) -> Generation:
        from .neat import first_generation, next_generation  # loads neat-python, an extra

        if self._told is None:
            return first_generation(self._population, self._seed, self._start)
        return next_generation(self._told.generation, self._told.rewards)

    def _render(self, genomes: Iterable[CPPN]) -> NDArray[np.int64]:
        return render_all(genomes, self._size, self._size, self._intensities)


def _checked_start(start: object, population: int) -> tuple[CPPN, ...]:
    given = list(start) if isinstance(start, Iterable) else [None]
    genomes = [genome for genome in given if isinstance(genome, CPPN)]
    if len(genomes) < len(given):
        raise TypeError("start must be a list of CPPNs, such as [cs.CPPN.load(path)]; pixels cannot be bred")
    distinct = tuple(dict.fromkeys(genomes))
    if len(distinct) > population:
        raise ValueError(
            f"{len(distinct):,} starting CPPNs exceed the population of {population:,}; raise that"
        )
    return distinct
