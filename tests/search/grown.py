from compstruct.search.neat import first_generation, next_generation


def sizes(generation):
    return [float(len(genome.nodes) + len(genome.connections)) for genome in generation.genomes.values()]


def grown(population, generations, seed=0):
    """A generation bred for large genomes."""
    generation = first_generation(population, seed)
    for _ in range(generations):
        generation = next_generation(generation, sizes(generation))
    return generation
