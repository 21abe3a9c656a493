import gzip
import html
import json
import re
import shutil
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import compstruct as cs
from compstruct.page.data import pack
from compstruct.page.listing import Entry
from compstruct.page.source import Source
from compstruct.runs.replicates import measure_winners

TEXT = "the cat sat on the mat; the cat sat on the hat; a cat, a mat, a hat"
FIXTURES = Path(__file__).parents[1] / "runs" / "format-1"


def words(path="page.html"):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", Path(path).read_text(encoding="utf-8"))).split())


def unpacked(facts):
    return json.loads(gzip.decompress(b64decode(facts)))


def page_facts(path="page.html"):
    """What the script knows of each section."""
    return list(map(unpacked, re.findall('data-facts="([^"]*)', Path(path).read_text(encoding="utf-8"))))


def test_a_page_changes_no_output_and_is_the_same_each_time(command):
    plain = command("measure", "--text", TEXT, "--json")
    assert command("measure", "--text", TEXT, "--json", "--report", "page.html")[:2] == plain[:2]
    first = Path("page.html").read_bytes()
    assert f"growth coder {cs.profile(TEXT, coder=cs.GrowthCoder()).score:.4f}" in words()
    assert "Each box is a join" not in words()
    assert command("measure", "--text", TEXT, "--report", "page.html").status == 0
    assert Path("page.html").read_bytes() == first


def test_every_input_gets_a_row_or_a_reason(command):
    for n in range(11):
        Path(f"{n}.txt").write_text(TEXT[n : n + 16])
    files = [f"{n}.txt" for n in range(11)]
    assert command("measure", *files, "gone.txt", "--window=16", "--report", "page.html").status == 2
    assert f"10.txt 16 character growth {cs.profile(TEXT[10:26]).score:.4f}" in words()
    assert "The first 10 are drawn" in words()
    assert "Left out gone.txt" in words()


def test_a_coder_of_your_own_gets_its_rules_on_the_page(command):
    Image.linear_gradient("L").save("ramp.png")
    own = "--coder=tests.toy:ExplainingPairCoder"
    assert command("measure", "ramp.png", "--size=16", "--text", TEXT, own, "--report=page.html").status == 0
    text, image = sorted(page_facts(), key=lambda facts: "shape" in facts)
    assert "th" in [TEXT[own["starts"][0][0] :][: own["length"]] for own in text["patterns"]]
    assert {own["length"] for own in image["patterns"]} == {4}


@pytest.mark.parametrize(
    ("options", "shown", "absent"),
    [
        (["--window", "16"], "Which stretches score", "Where is the structure"),
        (
            ["--coder", "context", "--null", "5", "--kmer", "2"],
            "5 shuffles of its 2-mers",
            "What repeats?",
        ),
        (["--tree", "chain", "--leaf", "8", "--robustness"], "score over offsets", "Which stretches"),
        (
            ["--preset", "paper"],
            "Each box is a join",
            "first paid for there",
        ),
    ],
)
def test_the_page_follows_the_options(command, options, shown, absent):
    assert command("measure", "--text", TEXT, *options, "--report", "page.html").status == 0
    assert shown in words()
    assert absent not in words()


def test_an_image_is_shown_as_it_was_measured(command):
    pixels = 85 * np.random.default_rng(0).integers(4, size=(16, 16, 3), dtype=np.uint8)
    Image.fromarray(pixels).save("in.png")
    assert (
        command("measure", "in.png", "--coder", "patch,width=4,steps=5", "--report", "page.html").status == 0
    )
    Path("out.png").write_bytes(
        b64decode(re.search('image/png;base64,([^"]*)', Path("page.html").read_text("utf-8"))[1])
    )
    with Image.open("out.png") as shown:
        assert np.array_equal(shown, pixels)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("mine.html", "is not a compstruct page"),
        ("in.html", "is an input"),
        ("page.txt", "end its name in .html"),
    ],
)
def test_no_other_file_is_overwritten(command, target, message):
    for name in ("mine.html", "in.html", "page.txt"):
        Path(name).write_text(TEXT)
    status, out, err = command("measure", "in.html", "--report", target)
    assert (status, out, Path(target).read_text()) == (2, "", TEXT)
    assert message in err


def test_no_page_is_written_of_nothing(command):
    assert command("measure", "--text", "abc", "--report", "page.html").status == 2
    assert not Path("page.html").exists()


def test_the_text_and_the_copies_of_a_page_keep_to_their_budgets():
    x, starts = np.random.default_rng(0).bytes(60_000), np.arange(60_000)[:, None]
    entries = [Entry(copies=own + np.arange(2), length=1) for own in (starts[-9:], starts)]
    packed = pack(Source(x, "byte"), entries, {}, share=0.01)
    assert 15_000 < len(gzip.decompress(b64decode(packed.cells))) == round(packed.kept * len(x)) <= 23_000
    few, many = unpacked(packed.facts)["patterns"]
    assert [(len(own["starts"][0]), own["count"]) for own in (few, many)] == [(9, 9), (9_991, 60_000)]
    assert ("text" in few, "text" in many) == (True, False)  # the page does not hold the first one's copies


def test_values_with_spaces_in_them_stay_apart(command):
    Path("log.csv").write_text("event\n" + "get review\ndecide\n" * 8)
    assert command("measure", "log.csv", "--column", "event", "--report", "page.html").status == 0
    [facts] = page_facts()
    assert (facts["alphabet"], facts["gap"]) == (["get review", "decide"], " | ")


def test_replicates_are_one_group_and_a_damaged_run_is_named(command):
    assert (
        command("evolve", "strings", "--seeds=0-2", "--coder=growth,distinct=false", "--out=runs").status == 0
    )
    for path in Path("runs/seed-1").glob("checkpoint*"):
        path.write_text("torn")
    scores = [cs.Run.load(f"runs/seed-{seed}").best_score for seed in (0, 2)]
    status, out, err = command("report", "runs", "runs/seed-0")
    assert (status, out) == (2, "report.html\n")
    assert "seed-1" in err
    mean, sd = re.search(
        r"compositionality, growth coder \(distinct=false\) (\S+) ± (\S+)", words("report.html")
    ).groups()
    assert (float(mean), float(sd)) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)), abs=1e-3)


def test_a_winner_is_measured_as_its_run_did_and_a_copy_is_no_replicate(command):
    assert (
        command("evolve", "strings", "--p", "2", "--symbols", "2", "--coder=grammar", "--out", "run").status
        == 0
    )
    shutil.copytree("run", "copy")
    assert command("report", "run", "copy", "--out", "page.html").status == 0
    assert f"grammar coder {cs.Run.load('run').best_score:.4f}" in words()
    assert "seeds 1 1" in words()


def test_runs_under_your_own_function_are_shown_too(command):
    for name, length in ("long", 16), ("short", 6):
        search = cs.StringSearch(alphabet=["$x^$", "<b>"], length=length, population=8, offspring=4)
        cs.evolve(
            search,
            lambda batch: [-x.count("<b>") for x in batch],
            generations=2,
            out=name,
            callback=lambda run: True,
        )
    assert command("report", "long", "short", "--out", "page.html").status == 0
    assert "(1 unfinished)" in words()
    assert "the profiles are under the growth coder" in words()
    assert "Its winners have no profile: too short" in words()
    assert "<b>" not in Path("page.html").read_text("utf-8").partition('<section id="terms">')[0]


def test_a_winner_is_profiled_without_its_runs_placeholders(command):
    search = cs.StringSearch(alphabet="ACG-", length=48, fixed=dict.fromkeys(range(12), "-"))
    run = cs.evolve(search, cs.Objective(placeholders="-"), generations=9, out="gapped")
    assert measure_winners([run], workers=1)[0][0].score == run.best_score > 0
    assert command("report", "gapped", "--out", "page.html").status == 0


def test_runs_of_the_first_format_are_reported_and_left_as_they_were(command):
    shutil.copytree(FIXTURES, "old")
    before = {path: path.read_bytes() for path in Path("old").rglob("*") if path.is_file()}
    assert command("report", "old", "--out", "page.html").status == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert all(f'<td title="{path.parent}">' in page for path in Path("old").rglob("run.json"))
    assert {path: path.read_bytes() for path in Path("old").rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(("name", "outdated"), [("growth", True), ("default-64", False)])
def test_the_page_says_which_scores_an_earlier_release_stored(command, name, outdated):
    shutil.copytree(FIXTURES / name, "run")
    assert command("report", "run", "--out", "page.html").status == 0
    assert cs.Run.load("run").outdated == ("scores that an earlier release stored" in words()) == outdated


@pytest.mark.parametrize(("folder", "message"), [("nowhere", "is not a folder"), (".", "holds no run")])
def test_a_folder_without_runs_is_refused(command, folder, message):
    status, _, err = command("report", folder)
    assert status == 2
    assert message in err
