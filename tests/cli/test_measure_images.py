import io
import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import compstruct as cs

TEXT = "the cat sat on the mat"
needs_torch = pytest.mark.skipif(find_spec("torch") is None, reason="needs the image extra")


@pytest.fixture(autouse=True)
def _pictures(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "ramp.png")
    Image.new("RGBA", (120, 90)).save(tmp_path / "clear.png")


@needs_torch
def test_json_gives_the_mean_and_sd_of_the_library_over_seeds(command):
    options = ["--size=16", "--intensities=3", "--repeats=2", "--seed=5", "--device=cpu"]
    status, out, err = command("measure", "ramp.png", "--json", *options)
    image = cs.quantize("ramp.png", size=16, intensities=3)
    coder = cs.PatchCoder(intensities=3, seed=5, device="cpu")
    runs = [cs.profile(image, coder=each) for each in (coder, coder.reseeded(1))]
    numbers = {
        name: [getattr(run, name) for run in runs] for name in ["score", "levels", "model_bits", "data_bits"]
    }
    assert (status, err) == (0, "")
    assert runs[0].score != runs[1].score
    assert json.loads(out) == {
        "format_version": 1,
        "source": "ramp.png",
        "name": "ramp.png",
        "format": "image",
        "unit": "pixel",
        "encoding": None,
        "notes": [],
        "coder": "patch",
        "method": "exact",
        "level_methods": ["exact"],
        "image": {"format": "PNG", "width": 256, "height": 256, "notes": []},
        "shape": [16, 16, 3],
        "size": 256,
        "level_widths": [16],
        **{name: np.mean(values, axis=0).tolist() for name, values in numbers.items()},
        "sd": {name: np.std(values, axis=0, ddof=1).tolist() for name, values in numbers.items()},
        "seeds": [5, coder.reseeded(1).seed],
        "settings": cs.Objective(coder=coder).settings(image),
    }


@needs_torch
def test_the_table_says_what_was_done_and_a_long_wait_is_announced(command):
    _, out, err = command("measure", "clear.png", "--repeats", "2")
    title, how, summary, header, *rows = out.splitlines()
    assert title == "clear.png: 120×90 PNG, laid on white"
    assert how == "  shrunk to 85×64, RGB with 4 intensities a channel; mean ± sd of 2 seeds"
    assert header.endswith("bits per pixel")
    assert all(" ± 0.000" in line for line in [summary, *rows])
    assert err.startswith("measuring 85×64 pixels 2 times will take roughly ")
    assert err.count("will take") == 1


@needs_torch
def test_one_seed_has_no_sd(command):
    record = json.loads(command("measure", "clear.png", "--size", "16", "--json").out)
    assert (record["seeds"], record["sd"]) == ([0], None)


@needs_torch
def test_signs_are_spelled_out_for_an_ascii_output(command, monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    command("measure", "clear.png", "--size", "16", "--repeats", "2")
    assert b"21x16" in stream.buffer.getvalue()
    assert b" +/- 0.000" in stream.buffer.getvalue()


def test_without_torch_texts_are_still_measured(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    status, out, err = command("measure", "clear.png", "--text", TEXT, "--json", "--device=cuda", "--size=16")
    assert (status, json.loads(out)["source"]) == (2, "--text")
    assert err.startswith("compstruct: clear.png: patch networks on this device need torch")
    assert err.count("\n") == 1


def test_a_damaged_tiff_gets_one_line_and_none_from_libtiff():
    Image.linear_gradient("L").save(file := io.BytesIO(), "TIFF", compression="tiff_lzw")
    damaged = file.getvalue()[:20] + b"\xff" * 50 + file.getvalue()[70:]
    done = subprocess.run(
        [sys.executable, "-m", "compstruct", "measure", "-"], input=damaged, capture_output=True
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert done.stderr.startswith(b"compstruct: -: the image is cut short, damaged")


def test_image_options_without_an_image_get_a_note(command):
    status, _, err = command("measure", "--text", TEXT, "--size", "64", "--repeats", "3")
    assert status == 0
    assert err == "compstruct: --size, --repeats applied to none of the inputs, and so changed nothing\n"


@pytest.mark.parametrize("option", ["size=8", "intensities=1", "repeats=0", "seed=-1", "device=tpu"])
def test_a_bad_option_is_refused_once(command, option):
    status, out, err = command("measure", "ramp.png", "clear.png", f"--{option}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert option.partition("=")[0] in err


def test_a_missing_torch_is_noticed_before_a_wait_is_announced(command, monkeypatch):
    monkeypatch.setattr("compstruct._util.errors.is_installed", lambda module: False)
    status, _, err = command("measure", "clear.png", "--device=cuda", "--repeats=2")
    assert (status, err.count("\n"), "need torch" in err) == (2, 1, True)
