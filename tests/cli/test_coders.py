import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import compstruct as cs

TEXT = "the cat sat on the mat and the cat sat on the hat " * 2
TINY = "patch,width=4,layers=1,steps=5"


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr("compstruct.bench.predictions.SEQUENCES_EACH", 4)
    monkeypatch.setattr("compstruct.bench.predictions.UNCUT_EACH", 2)
    monkeypatch.setattr("compstruct.bench.predictions.MOST_EACH", 4)
    monkeypatch.setattr("compstruct.bench.predictions.PICTURES_EACH", 1)


def lines(outcome, kind="trial"):
    return [line for line in map(json.loads, outcome.out.splitlines()) if line["kind"] == kind]


def test_programs_have_their_own_suite_coders_and_predictions(command, monkeypatch):
    monkeypatch.setattr("compstruct.bench.compare_coders.PROGRAMS_EACH", 3)
    library, growth, paper = lines(command("coders", "--programs", "--json"), "summary")
    assert [own["coder"] for own in (library, growth, paper)] == ["library", "growth", "grammar"]
    assert (library["failure"], library["predictions_tested"], growth["predictions_tested"]) == (None, 16, 14)
    assert library["predictions_met"] > growth["predictions_met"]
    assert library["code_length"] < min(growth["code_length"], paper["code_length"])


def test_the_suite_gives_tables_and_a_figure(command):
    outcome = command("coders", "--coder", "grammar", "--coder", "context,depth=2", "--figure", "a.png")
    summary, balanced, uncut, scores, agreement = (own.splitlines() for own in outcome.out.split("\n\n"))
    assert summary[0].endswith("false alarms  planted scale found")
    assert [row.split()[0] for row in summary[1:]] == ["grammar", "context,depth=2"]
    assert balanced[0].startswith("prediction, on the balanced tree")
    assert uncut[0].startswith("prediction, with no options")
    failures = sum(row.split()[-2].endswith("*") for row in balanced[1:11] + uncut[1:12])
    assert summary[1].split()[1:5] == ["passes", str(21 - failures), "of", "21"]
    assert failures > 10
    assert (outcome.status, len(scores), agreement[1].split()[:2]) == (0, 14, ["grammar", "1.00"])
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_json_has_a_line_per_coder_and_file_and_goes_on_after_a_bad_file(command, small_samples):
    Path("a.txt").write_text(TEXT)
    Path("brief.txt").write_text("two words")
    outcome = command("coders", "brief.txt", "a.txt", "absent.txt", "--unit", "word", "--json")
    assert (outcome.status, len(outcome.err.splitlines())) == (2, 2)
    assert "brief.txt: too short" in outcome.err
    assert len(lines(outcome)) == 6
    assert [(line["failure"], line["predictions_tested"]) for line in lines(outcome, "summary")] == [
        (None, 21)
    ] * 6
    for line in lines(outcome):
        objective = cs.Objective.from_json(json.dumps(line["settings"]))
        assert objective.coder == cs.load_coder(line["coder"])
        assert (line["source"], line["family"]) == ("a.txt", None)
        assert line["predictions"]["prose outscores loop"]["holds"] == (line["coder"] == "growth")
        assert [own["tree"] for own in line["predictions"].values()] == ["balanced"] * 10 + [None] * 11
        assert line["score"] == objective([cs.read("a.txt", unit="word")[0].sequence])[0]


def test_the_summary_comes_as_csv_and_markdown_with_intervals(command):
    arguments = "coders", "--coder", "growth", "--coder", "paper", "--seeds", "2", "--no-predictions"
    header, *rows = command(*arguments, "--csv").out.splitlines()
    assert ([row.split(",")[0] for row in rows], "speed_high" in header) == (['"growth"', '"paper"'], True)
    titles, _, growth, _ = command(*arguments, "--markdown").out.splitlines()
    assert titles.startswith("| coder | check_coder | bits/symbol | zlib | lzma | symbols/s |")
    assert growth.startswith("| growth | passes | 2.")
    assert " to " in growth


def test_images_come_from_the_suite_or_from_files(command, small_samples):
    suite = lines(command("coders", "--images", "--coder", TINY, "--json"))
    assert [(line["size"], line["found"]) for line in suite] == [(1024, None)] * 14
    assert suite[0]["predictions"]["nested outscores crowd"]["sample"] == 1
    Image.fromarray(np.arange(1024).reshape(32, 32).astype(np.uint8)).save("ramp.png")
    outcome = command("coders", "ramp.png", "--size", "16", "--coder", f"{TINY},intensities=2")
    assert (outcome.status, outcome.out.split()[:3]) == (0, ["coder", "check_coder", "bits/pixel"])
    assert (outcome.out.count(TINY), outcome.out.count("(1)")) == (1, 2)  # a long name heads no column


def test_pixel_art_and_grids_go_whole_to_the_coders_that_take_them(command, small_samples):
    grid = np.tile(np.random.default_rng(0).integers(9, size=(8, 8)), (10, 10))
    np.save("grid.npy", grid)
    Image.fromarray(20 * grid.astype(np.uint8)).save("art.png")
    found = lines(command("coders", "grid.npy", "art.png", "--json"))
    assert [line["coder"] for line in found] == ["tiles"] * 2 + ["tiles,distinct=false"] * 2
    assert [line["size"] for line in found] == [80 * 80] * 4
    assert found[0]["score"] == cs.profile(grid).score > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--coder", "nobody"], "unknown coder"),
        (["--figure", "a.doc"], ".png, .svg, .pdf"),
        (["--figure", "absent/a.png"], "folder that exists"),
        (["a.svg", "--figure", "a.svg"], "overwritten"),
        (["a.svg", "--images"], "generated suite"),
        (["--programs", "--images"], "generated suite"),
        (["--coder", "library"], "only whole syntax trees"),
        (["--unit", "word"], "reading of files"),
        (["--seed", "-1"], "at least 0"),
        (["--images", "--coder", "context"], "takes sequences"),
    ],
)
def test_bad_usage_is_one_line(command, arguments, message):
    Path("a.svg").write_text(TEXT)
    status, out, err = command("coders", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
