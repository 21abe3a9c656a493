import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser

import neat
import pytest

from compstruct.search import neat as breeding
from compstruct.search.neat import first_generation, next_generation
from tests.search.grown import grown, sizes


class TanhOutputs(neat.DefaultGenome):
    def mutate(self, config):
        super().mutate(config)
        for key in config.output_keys:
            self.nodes[key].activation = "tanh"


@pytest.fixture(autouse=True)
def _restore_the_global_generator():
    state = random.getstate()
    yield
    random.setstate(state)


def stock_population(folder, size, seed):
    """neat-python as its own manual uses it: a configuration file and the global generator."""
    parser = ConfigParser()
    parser.read_dict(
        {
            "NEAT": {
                "pop_size": size,
                "fitness_criterion": "max",
                "fitness_threshold": 0,
                "no_fitness_termination": True,
                "reset_on_extinction": False,
            },
            "TanhOutputs": breeding.GENOME,
            "DefaultSpeciesSet": breeding.SPECIES,
            "DefaultStagnation": breeding.STAGNATION,
            "DefaultReproduction": breeding.REPRODUCTION,
        }
    )
    with (folder / "neat.ini").open("w") as file:
        parser.write(file)
    kinds = TanhOutputs, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    return neat.Population(neat.Config(*kinds, folder / "neat.ini"), seed=seed)


def genes(genomes):
    return {
        key: [*map(str, g.nodes.values()), *map(str, g.connections.values())] for key, g in genomes.items()
    }


def test_generations_equal_neat_pythons_own_run_even_when_interleaved_with_it(tmp_path, monkeypatch):
    monkeypatch.setattr(breeding, "ROOM_PER_SPECIES", 2)  # neat-python's own limit
    stock, ours, species = stock_population(tmp_path, 60, seed=5), first_generation(60, seed=5), set()

    def evaluate(genomes, config):
        nonlocal ours
        assert genes(dict(genomes)) == genes(ours.genomes)
        for _, genome in genomes:
            genome.fitness = float(min(len(genome.nodes), 5))  # it levels off, so species stagnate
        species.update(ours.species)
        ours = next_generation(ours, [genome.fitness for _, genome in genomes])

    stock.run(evaluate, 45)
    assert species - ours.species.keys()


def test_the_global_generator_is_neither_read_nor_advanced():
    outcomes = []
    for seed in range(2):
        random.seed(seed)
        outcomes.append(grown(10, 5).cppns())
        assert random.getstate() == random.Random(seed).getstate()
    assert outcomes[0] == outcomes[1]


def test_threads_do_not_share_a_generator():
    def evolve(seed):
        return grown(30, 10, seed).cppns()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(evolve, range(4))) == list(map(evolve, range(4)))


def test_a_step_can_be_taken_again():
    parents = grown(20, 10)
    first, second = (next_generation(parents, sizes(parents)) for _ in range(2))
    assert genes(first.genomes) == genes(second.genomes)


@pytest.mark.parametrize("size", [3, 4, 7, 12])
def test_a_small_population_keeps_its_size_and_breeds_however_many_species_arise(size, monkeypatch):
    monkeypatch.setitem(breeding.SPECIES, "compatibility_threshold", 0.5)
    generation, noise = first_generation(size, seed=size), random.Random(0)
    for _ in range(40):
        parents, generation = (
            generation,
            next_generation(generation, [9 * noise.random() for _ in range(size)]),
        )
        assert len(generation.genomes) == size
        assert generation.genomes.keys() - parents.genomes.keys()


def test_a_surplus_too_large_for_one_round_of_trimming_is_trimmed():
    reproduction = breeding.Reproduction(None, None, None)
    assert reproduction.compute_spawn([1.0] + [0.0] * 9, [21] + [1] * 9, 30, 2) == [12] + [2] * 9


def test_nothing_accumulates(monkeypatch):
    for growth in ("node_add_prob", "conn_add_prob"):
        monkeypatch.setitem(breeding.GENOME, growth, 0)
    assert len(pickle.dumps(grown(6, 300))) < 1.2 * len(pickle.dumps(grown(6, 5)))
