import dataclasses
import json
import math
import os
import pickle
import subprocess
import sys
import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from tests.naive import cppn as naive
from tests.search.grown import grown

OUTPUTS = [(key, "tanh", 0.0, 1.0) for key in range(3)]


@pytest.fixture(scope="module")
def evolved():
    generations = [grown(20, 40, seed) for seed in range(2)]
    return [pair for g in generations for pair in zip(g.genomes.values(), g.cppns(), strict=True)]


@pytest.fixture
def diamond():
    """x and y meet in 3, which reaches red through 4 and 5. No input reaches 6, and 7 reaches no output."""
    hidden = {3: "gauss", 4: "sigmoid", 5: "gauss", 6: "identity", 7: "tanh"}
    links = [(-1, 3), (-2, 3), (3, 4), (3, 5), (4, 0), (5, 0), (-2, 1), (6, 4), (4, 7)]
    return cs.CPPN(
        nodes=OUTPUTS + [(key, activation, 0.1, 0.9) for key, activation in hidden.items()],
        connections=[(*link, 0.5) for link in links],
    )


def test_rendering_matches_neat_python(evolved):
    for genome, cppn in evolved:
        outputs = naive.render(genome, 15, 19)  # more than one block of the kernel
        # Sums run in another order, and layers of large weights magnify the last bit.
        assert_allclose(cppn.render((15, 19), intensities=None), (outputs + 1) / 2, rtol=0, atol=1e-9)
        assert_array_equal(cppn.render((15, 19), intensities=5), naive.quantise(outputs, 5))


def test_those_genomes_have_every_activation_and_loose_ends(evolved):
    cppns = [cppn for _, cppn in evolved]
    assert len({node.activation for cppn in cppns for node in cppn.nodes}) == 4
    assert any(
        {c.source for c in g.connections} - {c.target for c in g.connections} - {-1, -2} for g in cppns
    )
    assert any({n.key for n in g.nodes[3:]} - {c.source for c in g.connections} for g in cppns)


def test_x_runs_across_y_runs_down_and_an_unconnected_output_is_its_bias():
    cppn = cs.CPPN(nodes=[*OUTPUTS[:2], (2, "tanh", 0.2, 1)], connections=[(-1, 0, 9), (-2, 1, 0.3)])
    y, x = np.mgrid[-1:1:300j, -1:1:201j]  # more than one strip
    expected = np.tanh(2.5 * np.dstack([9 * x, 0.3 * y, np.full_like(x, 0.2)]))
    assert_allclose(cppn.render((300, 201), intensities=None), (expected + 1) / 2, rtol=0, atol=1e-14)


def test_overflow_still_gives_an_image():
    nodes = [*OUTPUTS, (3, "identity", 0, 1e300)]
    image = cs.CPPN(nodes=nodes, connections=[(-1, 3, 1e300), (3, 0, 0), (3, 1, 1)]).render(4)
    assert set(image.flat) <= {0, 1, 2, 3}


def test_a_large_image_needs_little_more_memory_than_itself(diamond):
    diamond.render(1)
    tracemalloc.start()
    image = diamond.render(1024)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes + 2**22


@pytest.mark.parametrize("options", [{"size": 0}, {"size": 2.5}, {"size": (1, 2, 3)}, {"intensities": 1}])
def test_bad_render_options_are_named(diamond, options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        diamond.render(**options)


def test_rendering_needs_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
    }
    code = f"import compstruct as cs; cs.CPPN(nodes={OUTPUTS}, connections=[]).render()"
    subprocess.run([sys.executable, "-c", code], env=os.environ | nowhere, check=True)


def test_statistics_describe_the_active_part(diamond):
    assert diamond.statistics._asdict() == {
        "nodes": 8,
        "connections": 9,
        "active_hidden_nodes": 3,
        "active_hidden_share": 3 / 5,
        "active_connections": 7,
        "depth": 3,
        "log_paths": math.log10(1 + 5),
        "reuse": 1 / 3,
        "combining": 1 / 3,
        "fan_in": 2,
        "fan_out": 2,
        "activations": 2,
    }
    assert repr(diamond) == "<CPPN: 8 nodes, 9 connections, depth 3>"
    assert cs.CPPN(nodes=OUTPUTS, connections=[]).statistics == (3, *[0] * 11)


def test_statistics_match_a_list_of_all_paths(evolved):
    for _, cppn in evolved:
        paths, statistics = naive.paths(cppn), cppn.statistics
        assert statistics.log_paths == math.log10(1 + len(paths))
        assert statistics.depth == max(map(len, paths)) - 1
        assert statistics.active_hidden_nodes == len({key for path in paths for key in path[1:-1]})
        assert statistics.active_connections == len({link for path in paths for link in pairwise(path)})


def test_a_cppn_is_a_value(diamond):
    reordered = cs.CPPN(nodes=reversed(diamond.nodes), connections=reversed(diamond.connections))
    assert {diamond} == {reordered, pickle.loads(pickle.dumps(diamond))}
    with pytest.raises(dataclasses.FrozenInstanceError):
        diamond.nodes = ()


def test_saving_loses_nothing(evolved, tmp_path):
    for _, cppn in evolved[::10]:
        cppn.save(tmp_path / "genome.json")
        assert cs.CPPN.load(tmp_path / "genome.json") == cs.CPPN.from_json(cppn.to_json()) == cppn


def test_format_1_stays_readable_and_unknown_fields_are_ignored():
    nodes = [{"key": key, "activation": "tanh", "bias": 0, "response": 1} for key in range(3)]
    connections = [{"source": -1, "target": 2, "weight": 0.5, "note": ""}]
    saved = {"format_version": 1, "kind": "cppn", "nodes": nodes, "connections": connections, "note": ""}
    assert cs.CPPN.from_json(json.dumps(saved)) == cs.CPPN(nodes=OUTPUTS, connections=[(-1, 2, 0.5)])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"source": 4, "target": 7', '"source": 4, "target": 3', "cycle, (3 -> 4 -> 3|4 -> 3 -> 4)"),
        ('"source": 4, "target": 7', '"source": 4, "target": 0', "4 -> 0 is given twice"),
        ('"target": 7', '"target": 9', "node 9, which is missing"),
        ('"target": 7', '"target": -1', "target must be at least 0"),
        ('"key": 7', '"key": 6', "node 6 is given twice"),
        ('"key": 2', '"key": 8', "an output is missing"),
        ('"sigmoid"', '"relu"', "node 4 has the activation 'relu'"),
        ('"tanh"', '"gauss"', "node 0 .* only tanh"),
        ("0.5", "NaN", "weight of connection .* must be a finite number"),
        ("0.1", "9" * 400, "bias of node 3 must be a finite number"),
        ("0.9", '"high"', "response of node 3 must be a number"),
        ('"bias"', '"bais"', "lacks the field 'bias'"),
        ('"nodes"', '"knots"', "nodes are not a list"),
        ('"cppn"', '"images"', "kind"),
        ('"format_version": 1', '"format_version": 2', "upgrade compstruct"),
        ("]\n}", "", "not valid JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_damage_is_named(diamond, tmp_path, old, new, message):
    (tmp_path / "genome.json").write_text(diamond.to_json().replace(old, new, 1))
    with pytest.raises(ValueError, match=rf"cannot read .*genome\.json as a CPPN: .*{message}"):
        cs.CPPN.load(tmp_path / "genome.json")
