"""Images in the commands that take collections, and budgets that cover many chains."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

import compstruct as cs
from tests.coders.patch.pictures import waves

CODER = "patch,width=8,layers=1,steps=20,learning_rate=0.05,device=cpu"


def saved(name, image):
    Image.fromarray((image * 85).astype(np.uint8)).save(name)
    return image


def test_pairwise_and_curriculum_take_images(command):
    images = [saved(f"{seed}.png", waves(seed, 16, 16)) for seed in range(3)]
    files, coder = ["0.png", "1.png", "2.png", "--coder", CODER], cs.load_coder(CODER)
    rows = map(json.loads, command("pairwise", *files, "--json").out.splitlines())
    assert [row["join_bits"] for row in rows] == cs.pairwise(images, coder=coder).join_bits.tolist()
    rows = map(json.loads, command("curriculum", *files, "--json").out.splitlines())
    assert [row["bits"] for row in rows] == cs.curriculum(images, coder=coder).bits.tolist()
    assert "pixels" in command("curriculum", *files, "--next", "0.png").out


def test_items_that_cannot_be_put_together_are_named(command):
    saved("narrow.png", waves(0, 16, 16)), saved("wide.png", waves(0, 16, 20))
    assert "narrow.png is measured 16 pixels wide" in command("pairwise", "narrow.png", "wide.png").err
    assert "give one kind" in command("curriculum", "wide.png", "--text", "abcdabcd").err


def test_a_chains_budget_covers_its_shuffles_and_a_generation(command):
    Path("x.txt").write_text("the cat sat on the mat " * 20)
    chain = ["measure", "x.txt", "--coder", "grammar", "--tree", "chain", "--budget", "1"]
    assert command(*chain).status == 0
    assert "999 shuffles would take" in command(*chain, "--null", "999").err
    refused = command(
        "evolve", "strings", "--objective", "accumulation", "--coder=grammar", "--length=60000", "--out=run"
    )
    assert "one generation of 20 chains" in refused.err
    assert not Path("run").exists()
