"""--coder in every command that takes one, and the options that vary the coder and the cuts."""

import csv
import json
from importlib.util import find_spec
from statistics import stdev

import pytest
from PIL import Image

import compstruct as cs
from tests.toy import PairCoder

TEXT = "the cat sat on the mat; the cat sat on the hat; " * 2
OWN = "tests.toy:PairCoder"
TINY = "patch,width=4,layers=1,steps=5"
needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="needs the image extra")


@pytest.fixture(autouse=True)
def _picture(tmp_path):
    Image.radial_gradient("L").save(tmp_path / "disc.png")


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize("name", ["context,depth=2", "decodable", "refined", OWN])
def test_measure_uses_the_named_coder(command, name):
    (found,) = records(command("measure", "--text", TEXT, "--coder", name, "--json"))
    assert found["score"] == cs.profile(TEXT, coder=cs.load_coder(name)).score
    (track,) = records(command("measure", "--text", TEXT, "--coder", name, "--window=48", "--json"))
    assert track["score"] == cs.profile(TEXT[:48], coder=cs.load_coder(name)).score


@pytest.mark.parametrize("name", ["decompose", "pairwise", "curriculum"])
def test_the_analyses_use_the_named_coder(command, name):
    arguments = [name, "--text", TEXT[:30], "--text", TEXT[20:60], "--json"]
    own, usual = records(command(*arguments, "--coder", OWN))[-1], records(command(*arguments))[-1]
    assert own.pop("settings")["coder"] == {"name": "custom", "class": OWN}
    assert own != {field: usual[field] for field in own}


def test_exact_adds_to_the_named_settings(command):
    (found,) = records(command("measure", "--text", TEXT, "--coder=refined,slide=3", "--exact", "--json"))
    assert {"exact": True, "refine": True, "slide": 3}.items() < found["settings"]["coder"].items()


@needs_torch
def test_image_settings_come_from_the_name_and_the_options(command):
    name = f"{TINY},intensities=7"
    (found,) = records(command("measure", "disc.png", "--size=16", "--coder", name, "--seed=2", "--json"))
    image = cs.quantize("disc.png", size=16, intensities=7)
    assert found["score"] == cs.profile(image, coder=cs.load_coder(f"{name},seed=2")).score
    (run,) = records(command("evolve", "images", "--out=run", "--coder", name, "--seed=2", "--json"))
    assert run["settings"]["objective"]["coder"] == found["settings"]["coder"]
    assert run["settings"]["search"]["intensities"] == 7


def test_the_decodable_coder_writes_its_grammar(command, tmp_path):
    assert command("measure", "--text", TEXT, "--coder=decodable", "--grammar=g.json").status == 0
    grammar = cs.Grammar.from_json((tmp_path / "g.json").read_text())
    assert (grammar.expand(), grammar.model_bits) == (
        TEXT,
        cs.fit(TEXT, coder=cs.DecodableCoder()).model_bits,
    )


def test_a_coder_of_your_own_explains_sequences_and_images(command):
    Image.linear_gradient("L").save("ramp.png")
    options = ["--coder=tests.toy:ExplainingPairCoder", "--explain", "--top=99"]
    assert "0.0 bits  'th'" in command("measure", "--text", TEXT, *options).out
    status, out, err = command("measure", "ramp.png", "--size=16", *options)
    assert (status, err) == (0, "")
    assert "join 0:16, 0:16" in out
    assert "2×2 pixels, 1 use at (0, 0)" in out
    (found,) = records(command("measure", "ramp.png", "--size=16", *options, "--json"))
    (rule,) = found["joins"][0]["rules"]
    assert (rule["length"], rule["positions"], rule["text"]) == ([2, 2], [[0, 0]], None)
    assert "leave out --repeats" in command("measure", "ramp.png", *options, "--repeats=2").err


class Tunable(PairCoder):
    """Has the settings that the command has options for."""

    def __init__(self, **params):
        object.__setattr__(
            self, "params", {"exact": False, "seed": 0, "device": "auto", "intensities": 4} | params
        )

    def get_params(self):
        return self.params

    def with_params(self, **changes):
        return Tunable(**self.params | changes)


def test_options_set_the_parameters_of_your_own_coder(command):
    options = [
        f"--coder={__name__}:Tunable",
        "--exact",
        "--seed=3",
        "--device=cpu",
        "--intensities=2",
        "--json",
    ]
    image, text = records(command("measure", "disc.png", "--size=16", "--text", TEXT, *options))
    assert image["settings"]["coder"]["params"] == {
        "exact": False,
        "seed": 3,
        "device": "cpu",
        "intensities": 2,
    }
    assert image["seeds"] == [3]
    assert text["settings"]["coder"]["params"]["exact"] is True


@pytest.mark.parametrize("seed", [0, 2])
def test_an_option_overrides_the_setting_of_its_name(command, seed):
    options = ["--size=16", f"--coder={__name__}:Tunable,seed=1", f"--seed={seed}", "--json"]
    assert records(command("measure", "disc.png", *options))[0]["seeds"] == [seed]


def test_an_image_takes_a_coder_of_your_own(command):
    status, out, _ = command("measure", "disc.png", "--size=16", "--coder", OWN)
    assert status == 0
    assert f"coder {OWN}" in out
    assert f"score {cs.profile(cs.quantize('disc.png', size=16), coder=PairCoder()).score:.4f}" in out


@pytest.mark.parametrize("seeds", [[], ["--seeds=0-1"]])
def test_a_run_under_your_own_coder_resumes_only_when_it_is_named_again(command, seeds):
    start = ["evolve", "strings", "--coder", OWN, "--offsets=0,5", "--json", *seeds]
    whole = records(command(*start, "--out=whole", "--generations=4"))
    records(command(*start, "--out=cut", "--generations=2"))
    status, _, err = command("resume", "cut", "--generations=4")
    assert status == 2
    assert "--coder module:Class" in err
    resumed = records(command("resume", "cut", "--generations=4", "--coder", OWN, "--json"))
    assert [(r["best"], r["generation"]) for r in resumed] == [(r["best"], 4) for r in whole]
    assert resumed[0]["settings"]["objective"]["offsets"] == [0, 5]


def test_robustness_gives_the_library_s_numbers_in_every_form(command):
    arguments = ["measure", "--text", TEXT, "--robustness", "--offsets=0-1,9"]
    expected = cs.robustness(TEXT, offsets=[0, 1, 9])
    scores = list(expected.offsets.values())
    spreads = records(command(*arguments, "--json"))[0]["robustness"]
    assert list(spreads) == ["coders", "offsets"]
    assert (spreads["offsets"]["values"], spreads["offsets"]["scores"]) == ([0, 1, 9], scores)
    (row,) = csv.DictReader(command(*arguments, "--csv").out.splitlines())
    assert float(row["offsets_sd"]) == stdev(scores) > 0
    assert float(row["coders_max"]) == max(expected.coders.values())
    table = command(*arguments).out
    assert f"9: {scores[2]:.4f}" in table
    assert f"context: {expected.coders['context']:.4f}" in table


@needs_torch
def test_an_image_s_robustness_has_seeds(command):
    arguments = ["measure", "disc.png", "--size=16", "--coder", TINY, "--robustness", "--json"]
    (found,) = records(command(*arguments))
    seeds = found["robustness"]["seeds"]
    assert (len(set(seeds["scores"])), seeds["scores"][0]) == (4, found["score"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("measure --text=abcdefgh --coder=context --explain", "--explain needs a coder that names"),
        ("measure --text=abcdefgh --coder=context --grammar=g.json", "--grammar needs a coder that fits"),
        ("decompose --text=abcdefgh --coder=decodable --exact", "--exact needs a coder with that"),
        ("measure --text=abcdefgh --coder=patch", "takes images, not sequences"),
        ("evolve strings --out=run --coder=patch", "takes images, not sequences"),
        ("measure disc.png --coder=context", "takes sequences, not images"),
        ("evolve images --out=run --coder=grammar", "takes sequences, not images"),
        (f"measure disc.png --coder={OWN} --device=cpu", "has no setting for --device"),
        ("measure disc.png --coder=context --repeats=2", "no seeds"),
        (f"pairwise --text=abcd --text=abcd --coder={OWN} --separate", "--separate needs boundaries"),
        ("measure --text=abcdefgh --robustness --window=8", "do not go together"),
        ("measure --text=abcdefgh --offsets=1", "without --robustness"),
        ("evolve strings --out=run --offsets=x", "--offsets takes numbers"),
    ],
)
def test_what_does_not_suit_is_one_line(command, tmp_path, arguments, message):
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (tmp_path / "run").exists()
