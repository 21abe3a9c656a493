import csv
import json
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
    [facts] = page_facts()
    [motif] = facts["patterns"]
    assert (motif["starts"], motif["sizes"]) == ([[3, 40], [4, 64]], [[13, 16], [16, 13]])
    assert [box["patterns"] for box in facts["boxes"] if box["bits"]] == [[0]]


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
