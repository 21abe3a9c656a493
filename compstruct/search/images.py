"""The search over images, which evolves CPPNs with NEAT (§4.2)."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from hashlib import sha256
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._util.checks import Floats, whole_number
from .._util.errors import require_extra
from .base import BaseSearch, checked_rewards, spread_out
from .cppn import CPPN, MOST_INTENSITIES, CPPNStatistics, as_rows, render_all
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


class _Asked(NamedTuple):
    neat: Generation
    genomes: tuple[CPPN, ...]
    candidates: NDArray[np.uint8]


class _Told(NamedTuple):
    generation: int
    neat: Generation
    genomes: tuple[CPPN, ...]
    rewards: list[float]
    leaders: tuple[Leader, ...]


class ImageSearch(BaseSearch[_Asked, _Told]):
    """Evolve images toward any reward. The defaults are the paper's settings. It needs the extra `[cppn]`.

    The caller owns the loop, and larger rewards are better::

        search = ImageSearch(seed=7)
        for generation in range(100):
            search.tell(objective.reseeded(generation)(search.ask()))

    A batch is an int64 array of shape (B, H, W, 3): a whole generation, each species' elites included.

    Args:
        size: Pixels along each side of an image.
        intensities: Each of the three channels holds the integers below this.
        start: CPPNs to begin with. Their mutants fill the rest of the starting population.
        population: Images in each generation.
        seed: Seed of the search's own random generator.
    """

    kind = "images"

    def __init__(
        self,
        *,
        size: int = 64,
        intensities: int = 4,
        start: Iterable[CPPN] | None = None,
        population: int = 200,
        seed: int = 0,
    ) -> None:
        size = whole_number("size", size, least=2, most=LONGEST_SIDE)
        given = [] if start is None else _checked_start(start)
        settings = {
            "size": size,
            "intensities": whole_number("intensities", intensities, least=2, most=MOST_INTENSITIES),
            "population": whole_number("population", population, least=3, most=100_000),
            "seed": whole_number("seed", seed, least=0),
            "start": given,
        }
        super().__init__((size, size, 3), settings, starting=len(given))
        require_extra("cppn", "neat", "numba")

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**{**settings, "start": [CPPN(**rows) for rows in settings.get("start", ())]})

    @property
    def genomes(self) -> tuple[CPPN, ...]:
        """The CPPNs of the images last asked, in their order."""
        if (latest := self._asked or self._told) is None:
            raise RuntimeError("there are no genomes yet; call ask() first")
        return latest.genomes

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
        return self._decode(self._render(self.top_genomes(k, min_distance=min_distance)))

    def top_genomes(self, k: int, *, min_distance: int = 1) -> tuple[CPPN, ...]:
        """The CPPNs that draw `top`."""
        genomes = [leader.genome for leader in self._scored().leaders]
        pixels = (self._render([genome]).reshape(-1, 3) for genome in genomes)
        return tuple(genomes[rank] for rank in spread_out(pixels, k, min_distance))

    @property
    def statistics(self) -> dict[str, float]:
        """``mean_X`` and ``max_X`` over the last generation told, for each field X of `CPPNStatistics`."""
        summary: dict[str, float] = {}
        rows = [genome.statistics for genome in self._scored().genomes]
        for name, values in zip(CPPNStatistics._fields, zip(*rows, strict=True), strict=True):
            summary |= {f"mean_{name}": fmean(values), f"max_{name}": float(max(values))}
        return summary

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
            apart = spread_out(pixels, k, math.ceil(_WINNERS_APART * self.shape[0] ** 2))
            entrants = [entrants[rank] for rank in dict.fromkeys([*apart, *range(len(entrants))])]
        images = self._decode(self._render(own.genome for own in entrants[:k]))
        return [(image, own.genome, own.reward) for image, own in zip(images, entrants, strict=False)]

    def state(self) -> dict[str, Any]:
        """The last generation told and the best images so far."""
        from .neat import generation_to_json

        told = self._scored()
        leaders = [
            {"reward": reward, "genome": as_rows(genome), "digest": digest.hex()}
            for reward, genome, digest in told.leaders
        ]
        # These names and layouts are part of the run folder's format.
        neat = generation_to_json(told.neat)
        return {"neat": neat, "leaders": leaders, "rewards": np.array(told.rewards)}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state` of a search with the same settings."""
        from .neat import generation_from_json

        neat = generation_from_json(state["neat"])
        genomes = neat.cppns()
        rewards = checked_rewards(state["rewards"], len(genomes)).tolist()
        leaders = tuple(
            Leader(float(saved["reward"]), CPPN(**saved["genome"]), bytes.fromhex(saved["digest"]))
            for saved in state["leaders"]
        )
        if not (genomes and leaders):
            raise ValueError("its population is empty")
        self._asked, self._told = None, _Told(neat.number, neat, genomes, rewards, leaders)

    def _champions(self) -> list[Leader]:
        """The best member of each species in the last generation told, best first."""
        told = self._scored()
        rewards = dict(zip(told.neat.genomes, told.rewards, strict=True))
        genomes = dict(zip(told.neat.genomes, told.genomes, strict=True))
        keys = [max(species.members, key=rewards.__getitem__) for species in told.neat.species.values()]
        keys.sort(key=lambda key: -rewards[key])
        images = self._render(genomes[key] for key in keys)
        return [Leader(rewards[k], genomes[k], _digest(image)) for k, image in zip(keys, images, strict=True)]

    def _breed(self) -> _Asked:
        from .neat import first_generation, next_generation  # loads neat-python, an extra

        if self._told is None:
            settings = self._settings
            neat = first_generation(settings["population"], settings["seed"], settings.get("start", ()))
        else:
            neat = next_generation(self._told.neat, self._told.rewards)
        genomes = neat.cppns()
        return _Asked(neat, genomes, self._render(genomes))

    def _select(self, batch: _Asked, rewards: Floats) -> _Told:
        """The leaders are each image once, with its largest reward. Among equals the elder comes first."""
        elders = self._told.leaders if self._told else ()
        newcomers = map(Leader, rewards.tolist(), batch.genomes, map(_digest, batch.candidates))
        distinct: dict[bytes, Leader] = {}
        for entrant in sorted([*elders, *newcomers], key=lambda entrant: -entrant.reward):
            distinct.setdefault(entrant.digest, entrant)
        leaders = tuple(distinct.values())[: self._settings["population"]]
        return _Told(batch.neat.number, batch.neat, batch.genomes, rewards.tolist(), leaders)

    def _decode(self, candidates: NDArray[np.uint8]) -> NDArray[np.int64]:
        return candidates.astype(np.int64)

    def _render(self, genomes: Iterable[CPPN]) -> NDArray[np.uint8]:
        size = self._settings["size"]
        return render_all(genomes, size, size, self._settings["intensities"]).astype(np.uint8)


def _digest(image: NDArray[np.uint8]) -> bytes:
    return sha256(image.tobytes()).digest()


def _checked_start(start: Iterable[CPPN]) -> list[CPPN]:
    given = list(start) if isinstance(start, Iterable) else None
    if given is None or not all(isinstance(genome, CPPN) for genome in given):
        raise TypeError("start must be a list of CPPNs, such as [cs.CPPN.load(path)]; pixels cannot be bred")
    return list(dict.fromkeys(given))
