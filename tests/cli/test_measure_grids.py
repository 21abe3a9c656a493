import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import compstruct as cs
from compstruct.io.raster import grid_png
from tests.cli.test_report import page_facts
from tests.io.files import png

SPRITE = np.random.default_rng(0).integers(1, 9, (9, 12))
GRID = np.zeros((70, 100), int)
GRID[5:14, 6:18], GRID[45:57, 70:79] = SPRITE, SPRITE.T
GRID[50, 74] = 9
EXPECTED = cs.profile(GRID[..., None], coder=cs.TileCoder())


def measured(command, *arguments):
    status, out, err = command("measure", *arguments, "--json")
    assert (status, err) == (0, "")
    return json.loads(out)


@pytest.mark.parametrize(
    "array",
    [
        GRID - 4,
        GRID.astype(np.float16),
        np.asfortranarray(GRID.astype(">u8")),
        np.array(list(".abcdefghi"))[GRID],
        np.stack([GRID & bit > 0 for bit in (1, 2, 4, 8)], axis=-1),
    ],
    ids=["negative", "floats", "fortran", "strings", "channels"],
)
def test_an_array_is_measured_as_it_is(command, array):
    np.save("grid.npy", array)
    result = measured(command, "grid.npy")
    assert result == measured(command, "grid.npy", "--coder", "tiles")
    assert result["score"] == EXPECTED.score > 0
    assert result["image"]["format"] == "grid"


def test_an_array_is_a_sequence_if_it_is_narrow_or_a_column_is_picked(command):
    np.save("grid.npy", GRID)
    np.save("table.npy", GRID[:, 6:10])
    assert measured(command, "grid.npy", "--column", "8")["coder"] == "growth"
    assert "pick a column with --column, measure it with --grid" in command("measure", "table.npy").err
    assert measured(command, "table.npy", "--grid", "--leaf", "2")["coder"] == "tiles"


def save_colours(name, count):
    """A picture of so many colours. Its last row is the first to show them all."""
    pixels = np.zeros((16, 80, 3), np.uint8)
    pixels[-1, :count, 2] = np.arange(count)
    Image.fromarray(pixels).save(name)


def test_each_input_of_one_call_gets_the_coder_of_its_kind(command):
    np.save("grid.npy", GRID)
    Image.fromarray((100 + GRID).astype(np.uint8)).save("art.png")
    save_colours("64.png", 64)
    save_colours("65.png", 65)
    inputs = ["grid.npy", "art.png", "64.png", "65.png", "--text=abcdabcd"]
    rows = list(csv.DictReader(command("measure", *inputs, "--csv", "--report=page.html").out.splitlines()))
    assert [row["coder"] for row in rows] == ["tiles", "tiles", "tiles", "patch", "growth"]
    assert [float(row["score"]) for row in rows[:2]] == [EXPECTED.score] * 2
    page = Path("page.html").read_text(encoding="utf-8")
    assert re.findall(r'class="unit minor">\w+<td class="unit minor">(\w+)', page) == [
        row["coder"] for row in rows
    ]


def test_colours_that_are_wholly_transparent_do_not_count(command):
    hidden = np.random.default_rng(0).integers(256, size=(*GRID.shape, 3))
    pixels = np.dstack([np.where(GRID[..., None], GRID[..., None], hidden), 255 * (GRID > 0)])
    Image.fromarray(pixels.astype(np.uint8)).save("sprites.png")
    assert measured(command, "sprites.png")["score"] == EXPECTED.score


@pytest.mark.parametrize("name", ["art.png", "grid.npy"])
@pytest.mark.parametrize(
    "option", ["--preset=paper", "--repeats=2", "--seed=3", "--device=cpu", "--intensities=3"]
)
def test_an_option_of_the_patch_coder_selects_it(command, name, option):
    np.save("grid.npy", GRID[:16, :16] % 2)
    Image.fromarray((25 * GRID[:16, :16]).astype(np.uint8)).save("art.png")
    same = [] if "preset" in option else [option]
    assert measured(command, name, option) == measured(command, name, "--coder=patch", *same)


def test_options_that_the_tile_coder_lacks_select_another_or_are_named(command):
    np.save("grid.npy", GRID)
    save_colours("art.png", 3)
    assert measured(command, "art.png", "--size=16")["coder"] == "patch"
    assert "--size applied to none" in command("measure", "grid.npy", "--size=16").err
    assert "has no seeds" in command("measure", "art.png", "--coder=tiles", "--repeats=2").err
    assert "coder tiles" in command("measure", "art.png", "--text=abcdabcd", "--null=3", "--seed=1").out


def test_pixel_art_too_large_for_the_tile_coder_is_told_which_coder_takes_it(command, monkeypatch):
    monkeypatch.setattr("compstruct.coders.tiles.coder.MAX_PIXELS", 1000)
    save_colours("art.png", 3)
    status, _, err = command("measure", "art.png")
    assert (status, err.count("\n"), "--coder patch" in err) == (2, 1, True)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (GRID / 2, "whole numbers"),
        (np.where(GRID, np.nan, np.inf), "whole numbers"),
        (np.zeros((5, 20, 20), int), "is not one grid"),
        (np.arange(99), "is not one grid"),
        (GRID[:4], "needs at least 16×16"),
    ],
)
def test_an_array_that_is_no_grid_gets_one_line(command, array, message):
    np.save("grid.npy", array)
    status, out, err = command("measure", "grid.npy", "--coder", "tiles")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_pixel_art_keeps_its_pixels_and_colours_unless_told_otherwise(command):
    shades = Image.fromarray((100 + GRID).astype(np.uint8))  # four intensities would merge them all
    shades.save("art.png")
    shades.resize((300, 210), Image.Resampling.NEAREST).save("enlarged.png")
    assert measured(command, "art.png", "--coder", "tiles")["score"] == EXPECTED.score
    assert measured(command, "enlarged.png", "--coder", "tiles", "--size", "70")["score"] == EXPECTED.score
    assert measured(command, "art.png", "--coder", "tiles", "--size", "64")["shape"][0] == 64
    assert measured(command, "art.png", "--coder", "tiles", "--intensities", "4")["score"] == 0


def test_an_explanation_and_the_page_name_the_motif_and_its_copy(command):
    np.save("grid.npy", GRID - 1)
    _, out, _ = command("measure", "grid.npy", "--coder", "tiles", "--explain", "--report", "page.html")
    assert "16×13 pixels, 2 uses at (3, 4), (43, 68) mirrored with 1 wrong pixel" in out
    [join] = measured(command, "grid.npy", "--coder", "tiles", "--explain")["joins"]
    assert join["rules"][0]["spans"] == [[3, 16, 4, 20], [43, 59, 68, 81]]
    [facts] = page_facts()
    [motif] = facts["patterns"]
    assert np.cumsum(motif["starts"], axis=1).T.tolist() == [[5, 6], [45, 70]]
    assert motif["sizes"] == [[9, 12], [12, 9]]
    assert [box["patterns"] for box in facts["boxes"] if box["bits"]] == [[0]]


def test_the_patterns_of_a_grid_are_listed(command):
    half = np.random.default_rng(0).integers(1, 8, (7, 6))
    sprite, grid = np.hstack([half, half[:, ::-1]]), np.zeros((64, 80), int)
    grid[3:10, 4:16] = grid[21:28, 50:62] = sprite
    grid[40:52, 30:37] = sprite.T
    np.save("grid.npy", grid)
    out = command("measure", "grid.npy", "--explain").out
    assert "12×7 pixels, symmetric about column 9.5 in its first copy" in out
    assert "3 places: (3, 4), (21, 50), (40, 30) " in out
    found = measured(command, "grid.npy")
    [pattern] = found["patterns"]
    assert (found["pattern_count"], pattern["length"], pattern["symmetries"]) == (1, 84, [1])
    assert pattern["text"] == sprite[..., None].tolist()
    assert pattern["places"] == [[3, 4, 10, 16], [21, 50, 28, 62], [40, 30, 52, 37]]
    assert pattern["axes"] == [[[3, 10, 10, 10]], [[21, 56, 28, 56]], [[46, 30, 46, 37]]]
    assert (pattern["orientations"], pattern["mismatches"]) == ([0, 0, 4], [0, 0, 0])


def enlarged(high, wide):
    return GRID.astype(np.uint8).repeat(high, 0).repeat(wide, 1)


def framed(pixels, thickness, colour=99):
    return np.pad(pixels, thickness, constant_values=colour)


def white_with(alpha):
    return np.dstack([np.full((*GRID.shape, 3), 255), alpha]).astype(np.uint8)


PICTURES = {
    "16-bit.png": GRID.astype(np.uint16),
    "16-bit.tif": (GRID + 40_000).astype(np.uint16),
    "32-bit.tif": (GRID * 70_000 - 1).astype(np.int32),
    "float labels.tif": GRID.astype(np.float32),
    "dim floats.tif": (GRID / 5_000).astype(np.float32),
    "alpha.png": white_with(GRID * 25),
    "grey alpha.png": white_with(GRID * 25)[:, :, 2:],
    "twice.png": enlarged(2, 2),
    "stretched.png": enlarged(3, 5),
    "by a fraction.png": np.asarray(Image.fromarray(enlarged(1, 1)).resize((256, 179), 0)),
    "by a fraction, framed.png": framed(
        GRID[np.arange(303) * 70 // 303][:, np.arange(433) * 100 // 433], 7
    ).astype(np.uint8),
    "cropped.png": enlarged(4, 4)[3:-1, 1:-2],
    "framed.png": framed(enlarged(4, 4), 1),
    "thick frame.png": framed(enlarged(4, 4), ((10, 30), (8, 6))),
    "frame in a colour of its own.png": framed(enlarged(3, 3), 2, colour=1),
    "cropped in two frames.png": framed(framed(enlarged(4, 4)[1:, 2:-1], 1), 8, colour=255),
}


@pytest.mark.parametrize("name", PICTURES)
@pytest.mark.parametrize("options", [[], ["--coder=tiles"]])
def test_a_picture_of_a_grid_scores_as_the_grid(command, name, options):
    Image.fromarray(PICTURES[name]).save(name)
    result = measured(command, name, *options)
    assert (result["score"], result["shape"][:2]) == (EXPECTED.score, [70, 100])


def test_the_page_shows_deep_and_transparent_grids(command):
    names = ["16-bit.tif", "32-bit.tif", "alpha.png"]
    for name in names:
        Image.fromarray(PICTURES[name]).save(name)
    assert command("measure", *names, "--explain", "--report=page.html").status == 0


def test_many_labels_that_would_all_be_black_are_a_grid(command):
    labels = np.tile(np.random.default_rng(0).integers(300, size=(16, 16)), (2, 2))
    Image.fromarray(labels.astype(np.uint16)).save("labels.png")
    assert measured(command, "labels.png")["score"] == cs.profile(labels).score > 0


def test_a_grid_of_16_bit_colours_is_refused(command):
    rows = [np.repeat(row, 3).astype(">u2").tobytes() for row in GRID]
    Path("deep.png").write_bytes(png(width=100, height=70, rows=rows, bits=16, colour_type=2))
    assert "only 8 of its 16 bits" in command("measure", "deep.png").err


@pytest.mark.parametrize("grid", [GRID, np.pad(np.tile(SPRITE, (2, 2)), 3)], ids=["sparse", "margin"])
def test_the_picture_that_a_search_writes_scores_as_its_array(command, grid):
    Path("best.png").write_bytes(grid_png(grid[:, :, None]))
    assert measured(command, "best.png")["score"] == cs.profile(grid).score > 0


def save_table(name, rows, delimiter=",", above=""):
    Path(name).write_text(above + "".join(delimiter.join(map(str, row)) + "\n" for row in rows))


LETTERS = np.array(list(".abcdefghi"))[GRID]


@pytest.mark.parametrize(
    "table",
    [
        ("map.csv", GRID - 1),
        ("map.csv", GRID * 1.0, ";"),
        ("map.txt", GRID, " "),
        ("map.tsv", LETTERS, "\t"),
        ("map.csv", GRID, ",", ",".join(f"x{i}" for i in range(100)) + "\n"),
    ],
)
@pytest.mark.parametrize("option", ["--grid", "--coder=tiles"])
def test_a_table_is_a_grid_if_asked(command, table, option):
    save_table(*table)
    assert measured(command, table[0], option)["score"] == EXPECTED.score


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*GRID, GRID[0, 1:]], "line 71 has 99 filled cells"),
        ([range(100), *GRID], "--header or --no-header"),
        (GRID / 2, "whole numbers"),
    ],
)
def test_a_table_that_is_no_plain_grid_is_refused(command, rows, message):
    save_table("map.csv", rows)
    assert "--grid" in command("measure", "map.csv").err
    assert message in command("measure", "map.csv", "--grid").err


@pytest.mark.parametrize("verb", ["pairwise", "curriculum"])
def test_equal_cells_of_two_files_are_equal(command, verb):
    def bits(*files):
        status, out, _ = command(verb, *files, "--coder=tiles", "--json")
        assert status == 0
        lines = map(json.loads, out.splitlines())
        return np.concatenate(
            [np.ravel(line[key]) for line in lines for key in line if "bits" in key]
        ).tolist()

    own = GRID[:32, :32]
    other = np.where(own == 0, -1, own).T
    np.save("a.npy", own)
    np.save("b.npy", other)
    expected = bits("a.npy", "b.npy")
    assert any(expected)
    save_table("a.csv", LETTERS[:32, :32])
    save_table("b.csv", np.where(other < 0, "z", LETTERS[:32, :32].T))
    assert bits("a.csv", "b.csv") == expected
    Image.fromarray(enlarged(3, 3)[:96, :96]).save("a.png")
    Image.fromarray(np.dstack([other, 255 * (other > 0)]).astype(np.uint8)).save("b.png")
    assert bits("a.png", "b.png") == expected


def test_each_frame_of_an_animation_is_measured(command):
    blank, art = (Image.fromarray((shade * GRID).astype(np.uint8)) for shade in (0, 25))
    blank.save("film.gif", save_all=True, append_images=[art])
    results = map(json.loads, command("measure", "film.gif", "--json").out.splitlines())
    assert [result["score"] for result in results] == [0, EXPECTED.score]
