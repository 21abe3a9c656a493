"""Trees, prescribed objectives, decompose, pairwise and curriculum on the command line."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import compstruct as cs
from compstruct.cli.inputs import for_one_coder
from compstruct.io.options import ReadOptions
from compstruct.io.quantize import Quantizer
from compstruct.io.read import read_files

LINES = ["the cat sat on the mat", "a dog lay on a log", "the cat sat on a log", "a dog lay on the mat."]
TEXT = "\n".join(LINES)
GRID = np.tile(np.random.default_rng(0).integers(9, size=(8, 8)), (10, 10))
CUTS = [0, 23, 42, 63, 84]
EVERY = "growth,distinct=false"
FILES = [f"{i}.txt" for i in range(4)]


@pytest.fixture(autouse=True)
def _files(tmp_path):
    for name, text in zip(["all.txt", "empty.txt", *FILES], [TEXT, "", *LINES], strict=True):
        (tmp_path / name).write_text(text)
    (tmp_path / "gap.json").write_text("[[0, 9, 20], [21, 84]]")
    Image.linear_gradient("L").save(tmp_path / "ramp.png")
    Image.fromarray(20 * GRID.astype(np.uint8)).save(tmp_path / "art.png")
    np.save(tmp_path / "grid.npy", GRID)


def records(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize(
    ("options", "tree"),
    [
        ("--leaf 9 --branching 3", cs.BalancedTree(leaf=9, branching=3)),
        ("--tree chain --leaf 20", cs.ChainTree(leaf=20)),
        ("--tree [0,[23,42,63],84]", cs.Tree.from_sizes([23, [19, 21], 21])),
        ("--cut-before ^", cs.BalancedTree().over(CUTS)),
        ("--cut-before ^ --tree chain", cs.ChainTree().over(CUTS)),
    ],
)
def test_measure_takes_any_tree_and_records_it(command, options, tree):
    [found] = records(command("measure", "all.txt", "--json", "--explain", "--null=3", *options.split()))
    profile = cs.profile(TEXT, tree=tree)
    assert found["levels"] == profile.levels.tolist()
    assert found["joins"][0]["bits"] == profile.joins.top(1)[0].bits
    assert cs.Objective.from_json(json.dumps(found["settings"])).tree == tree


def test_tokens_are_cut_where_one_matches_in_full(command):
    [found] = records(
        command("measure", "all.txt", "--json", "--unit=word", "--cut-before=a", "--branching=9")
    )
    assert found["settings"]["tree"]["leaves"] == [6, 4, 6, 2, 6]


def test_windows_take_the_tree(command):
    [found] = records(command("measure", "all.txt", "--json", "--window=48", "--tree=chain"))
    assert found["level_widths"] == [32, 48]


def test_a_long_chain_is_announced(command):
    slow = "--coder=tests.toy:SlowPairCoder"
    assert "will take roughly" in command("measure", "all.txt", slow, "--tree=chain").err
    assert not command("measure", "all.txt", "--coder=tests.toy:PairCoder", "--tree=chain").err


@pytest.mark.skipif(find_spec("torch") is None, reason="needs the image extra")
def test_images_evolve_on_a_chain_and_are_measured_on_one(command):
    assert command("evolve", "images", "--objective=accumulation", "--out=run").status == 0
    assert cs.Run.load("run").settings["objective"]["tree"] == {"name": "chain", "leaf": 8}
    [found] = records(command("measure", "ramp.png", "--json", "--size=16", "--tree=chain", "--leaf=5"))
    assert len(found["levels"]) == 2


@pytest.mark.parametrize(
    ("options", "objective"),
    [
        ("--objective scale:32", cs.Objective("scale", width=32)),
        ("--objective nested --weights 0,1,1,2,2 --p 0.5", cs.Objective(weights=[0, 1, 1, 2, 2], p=0.5)),
        ("--objective accumulation --leaf 32", cs.Objective("accumulation", tree=cs.ChainTree(leaf=32))),
        (
            "--objective target:0,.5 --branching 4",
            cs.Objective("target", levels=[0, 0.5], tree=cs.BalancedTree(branching=4)),
        ),
    ],
)
def test_evolve_takes_a_prescribed_profile_and_resumes(command, options, objective):
    assert command("evolve", "strings", "--symbols=3", "--out=run", *options.split()).status == 0
    assert command("resume", "run", "--generations=5").status == 0
    run, objective = cs.Run.load("run"), replace(objective, coder=cs.GrowthCoder(distinct=False))
    assert run.settings["objective"] == objective.settings(run.best)
    assert run.best_score == objective([run.best])[0]


@pytest.mark.parametrize(("options", "coder"), [([], EVERY), (["--coder=grammar"], "grammar")])
def test_decompose_gives_a_tree_that_measure_takes(command, options, coder):
    text = "\n".join([*LINES, *reversed(LINES), *LINES[1:], *LINES])
    Path("long.txt").write_text(text)
    outcome = command("decompose", "long.txt", "--json", "--grain=3", *options)
    best = cs.profile(text, coder=coder, tree=cs.maximal_tree(text, grain=3, coder=coder))
    balanced = cs.profile(
        text, coder=coder, tree=cs.BalancedTree().over([*range(0, len(text), 3), len(text)])
    )
    [found] = records(outcome)
    assert found["total"] == best.bits.sum() > found["balanced_total"] == balanced.bits.sum() > 0
    assert [join["bits"] for join in found["joins"]] == best.bits.tolist()
    Path("tree.json").write_text(outcome.out)
    [again] = records(command("measure", "long.txt", "--json", "--tree=tree.json", "--coder", found["coder"]))
    assert again["score"] == best.score


def test_decompose_shows_the_costliest_joins_and_goes_on_after_a_bad_input(command):
    status, out, err = command("decompose", "ramp.png", "all.txt", "--top=2")
    bits = cs.profile(TEXT, coder=EVERY, tree=cs.maximal_tree(TEXT)).bits
    assert (status, "ramp.png: this is an image" in err) == (2, True)
    assert f"at grain 1: {bits.sum():,.1f} bits" in out
    assert [line.split()[3] for line in out.splitlines()[4:]] == [f"{b:.1f}" for b in sorted(bits)[:-3:-1]]


@pytest.mark.parametrize(
    ("arguments", "coder"),
    [
        ("decompose all.txt", EVERY),
        ("decompose all.txt --exact", "grammar"),
        ("pairwise 0.txt 1.txt", "growth"),
        ("pairwise 0.txt 1.txt --coder context,depth=4", "context,depth=4"),
        ("curriculum 0.txt 1.txt", "growth"),
        ("curriculum 0.txt --next 1.txt", "growth"),
        ("curriculum 0.txt --next 1.txt --coder grammar", "grammar"),
        ("pairwise art.png art.png", "tiles"),
        ("curriculum grid.npy --next grid.npy", "tiles"),
        ("pairwise art.png art.png --size 16", "patch"),
    ],
)
def test_every_output_names_its_coder(command, arguments, coder):
    assert {line["coder"] for line in records(command(*arguments.split(), "--json"))} == {coder}
    assert f"coder {coder}\n" in command(*arguments.split()).out


@pytest.mark.parametrize("arguments", ["grid.npy", "art.png", "art.png --coder tiles"])
def test_pairwise_takes_grids_and_pixel_art_whole(command, arguments):
    [found] = records(command("pairwise", "--json", *arguments.split()))
    own = GRID if arguments == "grid.npy" else cs.quantize("art.png", size=None, intensities=256)
    assert found["shared_bits"] == cs.pairwise([own], coder="tiles").shared_bits[0].tolist()


@pytest.mark.parametrize("name", ["grid.npy", "art.png"])
@pytest.mark.parametrize("options", ["", "--size=16", "--coder=tiles", "--coder=tiles --intensities=3"])
def test_all_commands_read_an_image_alike_and_give_it_one_coder(command, name, options):
    def read_by(*arguments):
        line = json.loads(command(*arguments, name, "--json", *options.split()).out.splitlines()[0])
        return {field: line[field] for field in ("shape", "image", "coder")}

    assert read_by("measure") == read_by("pairwise") == read_by("curriculum", name)


def test_beside_a_photograph_pixel_art_is_a_picture_too(tmp_path):
    quantizer = Quantizer(size=64, intensities=4, pixel_art=True)
    inputs = list(
        read_files([str(tmp_path / "art.png"), str(tmp_path / "ramp.png")], ReadOptions(), quantizer)
    )
    assert for_one_coder(inputs[:1], quantizer)[0].image.pixels.shape == (80, 80, 3)
    art, _ = for_one_coder(inputs, quantizer)
    assert np.array_equal(art.image.pixels, cs.quantize(tmp_path / "art.png"))


def test_pairwise_gives_a_row_of_each_matrix_per_input(command):
    rows = records(command("pairwise", *FILES, "--json", "--unit=word", "--separate"))
    found = cs.pairwise([line.split() for line in LINES], separate=True)
    assert [row["shared_bits"] for row in rows] == found.shared_bits.tolist()
    assert [row["join_bits"] for row in rows] == found.join_bits.tolist()
    last = command("pairwise", *FILES).out.splitlines()[-1].split()
    assert last == ["4", *(f"{bits:.0f}" for bits in cs.pairwise(LINES).shared_bits[3])]


@pytest.mark.parametrize("order", ["given", "best", "greedy"])
def test_curriculum_lists_the_inputs_in_their_turn(command, order):
    found = cs.curriculum(LINES, order=order)
    turns = records(command("curriculum", *FILES, "--json", f"--order={order}"))
    assert [(turn["source"], turn["bits"]) for turn in turns] == [
        (FILES[item], bits) for item, bits in zip(found.order, found.bits, strict=True)
    ]
    rows = command("curriculum", *FILES, f"--order={order}").out.splitlines()[2:]
    assert [row.split()[-1] for row in rows] == [turn["source"] for turn in turns]


def test_curriculum_ranks_the_candidates_for_the_next_item(command):
    arguments = ["curriculum", "0.txt", "--next=1.txt", "--next=2.txt"]
    ranked = records(command(*arguments, "--json"))
    assert [row["bits"] for row in ranked] == cs.next_item(LINES[:1], LINES[1:3]).bits[::-1].tolist()
    assert command(*arguments).out.startswith("next: 2.txt\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("measure all.txt --tree [0,9,20]", "covers 20 symbols but the object has 84"),
        ("measure all.txt --tree gap.json", "gap from 20 to 21"),
        ("measure all.txt --tree all.txt", "not one JSON value"),
        ("measure all.txt --tree chian", "balanced, chain"),
        ("measure all.txt --tree chain --branching 3", "--branching does nothing"),
        ("measure all.txt --coder grammar --tree chain --leaf 1 --budget 0.001", "choose a leaf of"),
        ("measure all.txt --cut-before (", "no regular expression"),
        ("measure all.txt --cut-before zebra", "marks no cut"),
        ("measure all.txt --cut-before ^ --window 16", "do not go together"),
        ("measure ramp.png --cut-before ^", "cannot be cut at a pattern"),
        ("evolve strings --out run --objective scale:24", "widths 8, 16, 32, 64, 128"),
        ("evolve strings --out run --objective scale", "scale:WIDTH"),
        ("evolve strings --out run --objective target:1,x", "a number for each level"),
        ("evolve strings --out run --weights 1,2", "5 levels"),
        ("decompose all.txt --grain 1 --budget 0.001", "choose a grain of"),
        ("decompose all.txt --grain fine", "whole number or auto"),
        ("decompose", "no input"),
        ("curriculum 0.txt", "two items or more"),
        ("curriculum 0.txt missing.txt", "missing.txt: no such file"),
        ("curriculum 0.txt --next 1.txt --order best", "do not go together"),
        ("pairwise 0.txt empty.txt", "empty.txt"),
    ],
)
def test_bad_usage_is_one_line_with_the_remedy(command, arguments, message):
    status, out, err = command(*arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not Path("run").exists()
