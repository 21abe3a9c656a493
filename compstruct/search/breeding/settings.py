"""The paper's settings (§D.2), as the sections of a neat-python configuration file."""

from ..cppn.graph import ACTIVATIONS, INPUTS, OUTPUTS


def _gene(name: str, *, mean: float, sd: float, rate: float, power: float) -> dict[str, object]:
    return {
        f"{name}_init_mean": mean,
        f"{name}_init_stdev": sd,
        f"{name}_mutate_rate": rate,
        f"{name}_mutate_power": power,
        f"{name}_replace_rate": 0.1,
        f"{name}_min_value": -30,
        f"{name}_max_value": 30,
    }


GENOME = {
    "num_inputs": len(INPUTS),
    "num_outputs": len(OUTPUTS),
    "num_hidden": 0,
    "feed_forward": "true",
    "initial_connection": "full_direct",
    "single_structural_mutation": "false",  # left out, it would be on
    "conn_add_prob": 0.35,
    "conn_delete_prob": 0.08,
    "node_add_prob": 0.25,
    "node_delete_prob": 0.05,
    "enabled_default": "true",
    "enabled_mutate_rate": 0.01,
    "activation_default": "tanh",
    "activation_options": " ".join(ACTIVATIONS),
    "activation_mutate_rate": 0.12,
    "aggregation_default": "sum",
    "aggregation_options": "sum",
    "aggregation_mutate_rate": 0,
    "compatibility_disjoint_coefficient": 1.0,
    "compatibility_weight_coefficient": 0.8,
    **_gene("weight", mean=0, sd=1, rate=0.8, power=0.75),
    **_gene("bias", mean=0, sd=1, rate=0.7, power=0.75),
    **_gene("response", mean=1, sd=0.1, rate=0.1, power=0.1),
}
SPECIES = {"compatibility_threshold": 2.8}
STAGNATION = {"species_fitness_func": "max", "max_stagnation": 30, "species_elitism": 3}
REPRODUCTION = {"elitism": 2, "survival_threshold": 0.25, "min_species_size": 2}
