"""The pages in headless Chromium, with the network off."""

import io
import os
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import compstruct as cs
from compstruct.analysis.robustness import Repeats
from compstruct.cli import main
from tests.cli.test_programs import PYTHON, clone
from tests.toy import PairCoder

AWKWARD = "</script><img src=x> $x^$ {{ 7*7 }} &amp; <!-- שלום עולם 🐈 \"'"
TEXT = f"\n{AWKWARD} one 🐈🐈 two {AWKWARD} three; the cat sat on the mat; the cat sat on the hat; {AWKWARD}"
PHONE = 390
both_widths = pytest.mark.parametrize("width", [1300, PHONE])

WORDS = [f"w{n}" for n in np.random.default_rng(0).integers(4000, size=16_384)]
FAR, NEAR = [f"far{n}" for n in range(12)], [f"near{n}" for n in range(5)]
WORDS[7000:7012] = WORDS[15_000:15_012] = FAR
WORDS[10_241:10_246] = WORDS[10_249:10_254] = NEAR  # within one join of 16 words
SOURCE = "".join(word + ("\n\t" if n % 8 == 7 else " ") for n, word in enumerate(WORDS)).strip()


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("COMPSTRUCT_REQUIRE_BROWSER") else pytest.skip)(
            "needs Chromium on PATH"
        )
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page then logs an error, or asks for any other file."""
    contexts, faults = [], []

    def opened(path, width=1300, ratio=1):
        size = {"width": width, "height": 844}
        contexts.append(browser.new_context(offline=True, viewport=size, device_scale_factor=ratio))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url))
        page.goto(path.as_uri())
        expect(page.locator(".explorer:not(.ready)")).to_have_count(0)
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def page_of(path, *options):
    assert main(["measure", str(path), "--report", str(path.parent / "page.html"), *options]) == 0
    return path.parent / "page.html"


def measured(folder, name, text, *options):
    (folder / name).write_bytes(text.encode())
    return page_of(folder / name, *options)


@pytest.fixture(scope="module")
def short_page(tmp_path_factory):
    return measured(tmp_path_factory.mktemp("page"), "$x^$ &lt; {{ 1 }} שלום.txt", TEXT)


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    return measured(tmp_path_factory.mktemp("page"), "long.txt", SOURCE, "--unit=word", "--null=3")


def lit(page, selector="mark"):
    return "".join(page.locator(selector).all_text_contents())


def listed(page, column="phrase"):
    return page.locator(f".patterns td.{column}").all_text_contents()


def status(page):
    return page.locator(".status").text_content()


def copies(page):
    return [text.split(": ", 1)[1] for text in page.locator(".copies option").all_text_contents()]


def current(page):
    return page.locator(".copies option:checked").text_content()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, selector):
    for _ in range(60):
        press(page, "Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return page.locator(":focus")
    pytest.fail(f"Tab does not reach {selector}")


def pick_first(page):
    tab_to(page, ".patterns tr")
    press(page, "Enter")


def test_text_and_file_name_stay_text(visit, short_page):
    page = visit(short_page)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator(".explorer h2").text_content().endswith("$x^$ &lt; {{ 1 }} שלום.txt")
    page.locator(".patterns tr", has_text="</script><img src=x> $x^$").first.click()
    assert "</script><img src=x> $x^$" in status(page)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.locator("audio").evaluate("(audio) => audio.duration") == len(TEXT) / 8


def test_control_characters_and_marks_of_direction_show_as_codes(visit, tmp_path):
    page = visit(measured(tmp_path, "a\u202eb.txt", "pay \u202eme\u2066 \x1b[0m now\x85; " * 3))
    pick_first(page)
    assert page.locator(".text").text_content() == r"pay \u202eme\u2066 \x1b[0m now\x85; " * 3
    assert not re.search("[\u202e\u2066\x1b\x85]", page.content())


@pytest.mark.parametrize("coder", ["growth", "grammar"])
def test_every_pattern_is_listed_and_lights_all_its_copies(visit, tmp_path, coder):
    page = visit(measured(tmp_path, "text.txt", TEXT, f"--coder={coder}"))
    patterns = cs.profile(TEXT, coder=coder).patterns
    assert len(listed(page)) == len(patterns) > 1
    pick_first(page)
    for pattern in patterns:
        assert lit(page) == pattern.text * len(pattern.places)
        assert copies(page) == [f"line 2, columns {start}–{stop - 1}" for start, stop in pattern.places]
        press(page, "ArrowDown")
    assert page.locator(".text").text_content() == TEXT


@both_widths
def test_the_list_is_ordered_and_searched_and_a_pattern_leads_to_its_parts(visit, tmp_path, width):
    words = ["".join(word) for word in np.random.default_rng(0).choice(list("abcdefghijklm"), (150, 12))]
    text = " ".join(np.random.default_rng(1).permutation([*words, "Ogres"] * 4 + ["An Ogres tale"] * 3))
    page, patterns = visit(measured(tmp_path, "text.txt", text), width), cs.profile(text).patterns
    assert len(listed(page)) == 100 < len(patterns)
    for key in "length", "scale":
        tab_to(page, f"th.{key} button")
        press(page, "Enter")
        assert listed(page, key) == [f"{n:,}" for n in sorted(getattr(p, key) for p in patterns)[:-101:-1]]
    page.locator(".patterns .scrolls").evaluate("(frame) => frame.scrollTo(0, 1e6)")
    expect(page.locator(".patterns tbody tr")).to_have_count(min(len(patterns), 200))

    page.locator(".search").press_sequentially("an ogres")  # its n must not step
    assert page.locator(".tally").text_content() == f"1 of {len(patterns)} patterns"
    press(page, "Enter")
    assert lit(page, ".current").strip() == "An Ogres tale"
    tab_to(page, ".chip")
    page.locator(".chip", has_text="Ogres").press("Enter")
    assert (lit(page, ".current").strip(), len(copies(page))) == ("Ogres", 7)
    expect(page.locator(".chips", has_text="part of")).to_contain_text("An Ogres tale")


def test_every_box_narrows_the_list_to_the_patterns_that_it_pays_for(visit, tmp_path):
    text = f"{TEXT} VWXYZVWXYZVWXYZ"
    page, profile = visit(measured(tmp_path, "text.txt", text)), cs.profile(text)
    joins = [join for join in profile.joins if join.bits]
    assert page.locator(".box").count() == len(joins) > 2
    area = page.locator(".map").bounding_box()
    for box, join in zip(page.locator(".box").all(), joins, strict=True):
        box.click()
        assert page.locator(".map").bounding_box() == area
        assert f" {round(join.bits, 1):g} new bits" in status(page)
        assert lit(page, ".inside") == text[slice(*join.span)]
        assert sorted(map(int, listed(page, "length"))) == sorted(len(rule.text) for rule in join.rules)
    page.get_by_role("button", name="let go").click()
    assert (len(listed(page)), lit(page, ".inside")) == (len(profile.patterns), "")


@both_widths
def test_the_keyboard_alone_reaches_a_box_its_pattern_and_the_next_copy(visit, long_page, width):
    page = visit(long_page, width)
    tab_to(page, ".drawing")
    press(page, "Enter", "ArrowDown")
    assert status(page).startswith("Line 1281:2 to line 1296:")
    assert listed(page) == [" ".join(NEAR)]
    box, viewer = (page.locator(name).bounding_box() for name in (".spot.lit", ".viewer"))
    assert width != PHONE or 0 <= box["y"] <= viewer["y"] - box["height"]

    press(page, "ArrowUp", "Shift+Tab", "Space")
    assert copies(page) == ["line 876:2 to line 877:22", "line 1876:2 to line 1877:22"]
    assert current(page).startswith("2 of 2")  # the nearest to the box
    for key, place, line in ("p", "1 of 2", "876"), ("n", "2 of 2", "1876"):
        press(page, key)
        assert current(page).startswith(place)
        assert lit(page) == " ".join(FAR[:8]) + "\n\t" + " ".join(FAR[8:])
        assert page.locator(".line:has(mark)").first.get_attribute("data-label") == line
        expect(page.locator("mark").first).to_be_in_viewport()
    assert page.locator(".text").text_content() in SOURCE
    row = page.locator("tr:focus").bounding_box()
    assert width != PHONE or 0 <= row["y"] <= page.locator(".viewer").bounding_box()["y"] - row["height"]
    assert page.evaluate(OVERPRINTED) == []
    press(page, "Escape")
    assert (lit(page), len(listed(page))) == ("", 2)


def test_a_dark_streak_shows_on_a_phone_and_a_tap_near_it_picks_it(visit, long_page):
    page = visit(long_page, PHONE, ratio=2)
    area, streak = page.locator(".map .drawing"), page.locator(".box").first
    pixels = np.asarray(Image.open(io.BytesIO(area.screenshot())).convert("RGB"), int)
    assert (np.abs(pixels - [140, 0, 38]).sum(axis=2) < 20).any(axis=0).sum() >= 3
    box = streak.bounding_box()
    page.mouse.click(box["x"] + 8, box["y"] + box["height"] / 2)
    assert listed(page) == [" ".join(NEAR)]


@pytest.mark.parametrize(("width", "options"), [(1300, []), (PHONE, ["--missing=skip"])])
def test_dna_counts_from_1_past_gaps_and_a_long_repeat_is_read_to_its_end(
    visit, tmp_path, capsys, width, options
):
    rng = np.random.default_rng(0)
    before, repeat, between = ("".join(rng.choice(list("ACGT"), n)) for n in (899, 20_000, 398))
    dna = f"{'N' * 100}{before}A{repeat}C{between}{'-' * 100}G{repeat}T"
    page = visit(measured(tmp_path, "dna.fa", f">one\n{dna}\n", "--null=1", "--explain", *options), width)
    assert "2 places: 1,001 21,501" in capsys.readouterr().out
    pick_first(page)
    assert copies(page) == ["positions 1,001–21,000", "positions 21,501–41,500"]
    assert "2 copies · 20,000 residues" in status(page)
    first = page.locator(".line:has(mark)").first
    assert dna[int(first.get_attribute("data-label").replace(",", "")) - 1 :].startswith(first.text_content())

    last = page.locator(".line").last.get_attribute("data-label")
    page.locator(".text").evaluate("(pane) => pane.scrollTo(0, 1e6)")  # which brings in the next rows
    expect(page.locator(".line").last).not_to_have_attribute("data-label", last)
    tab_to(page, ".end")
    press(page, "n", "Enter")
    assert repeat.endswith(lit(page, ".current"))
    expect(page.locator(".current").last).to_be_in_viewport()


def test_a_window_is_picked_and_lit(visit, tmp_path):
    page = visit(measured(tmp_path, "text.txt", TEXT, "--window=32"), PHONE)
    tab_to(page, ".drawing")
    press(page, "Enter", "n", "ArrowRight")
    assert lit(page, ".inside") == TEXT[64:96]
    assert status(page).startswith("Line 2, columns 64–95: this window scores")


@both_widths
def test_programs_together_show_each_function_and_the_lines_of_its_copies(visit, tmp_path, width):
    (folder := tmp_path / "code").mkdir()
    texts = {
        "a.py": "\n\n" + clone(PYTHON, 0),
        "b.py": clone(PYTHON, 1),
        "c.py": "x = 1\n" + clone(PYTHON, 2),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    page = visit(page_of(folder, "--unit=tree", "--together"), width)
    rule = cs.profile(
        cs.Collection({name: cs.Program.from_python(own) for name, own in texts.items()})
    ).patterns[0]
    pick_first(page)
    assert page.locator(".code").text_content() == rule.text
    assert copies(page) == [
        f"{name}, lines {a}–{b}" for name, (a, b) in zip(rule.items, rule.lines, strict=True)
    ]
    for name, (first, last) in zip(rule.items, rule.lines, strict=True):
        assert lit(page, ".current") == "\n".join(texts[name].split("\n")[first - 1 : last])
        press(page, "n")


def test_the_cases_of_a_log_are_shown_in_their_order(visit, tmp_path):
    steps = ["open it", "check", "approve", "pay", "file", "close"]
    rows = [f"c{case},{step}" for case in range(9) for step in [f"start {case}"] * (case % 3) + steps]
    page = visit(
        measured(tmp_path, "log.csv", "\n".join(["case,step", *rows]), "--column=step", "--group=case")
    )
    pick_first(page)
    assert copies(page) == [f"c{case}, positions {case % 3}–{case % 3 + 5}" for case in range(9)]
    assert page.locator(".item").all_text_contents() == [f"c{case}" for case in range(9)]
    assert lit(page, ".current").startswith("open it | check")
    page.locator(".box").first.click()
    assert status(page).startswith("The whole collection")


def test_every_input_gets_its_verdict_on_a_phone(visit, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for n in range(12):
        (folder / f"{n:02}.txt").write_text(TEXT if n % 2 else "abcdefghijklmnopqrstuvwxyz")
    page = visit(page_of(folder, "--null=19"), PHONE)
    assert page.locator("td.verdict:visible").all_inner_texts() == ["within chance", "far beyond chance"] * 6


# The least size in pixels of a label in the figures that show, from their SVG, whose sizes are in points.
LEAST_LABEL = """Math.min(...[...document.querySelectorAll(".drawing img")]
  .filter((image) => image.checkVisibility()).map((image) => {
    const svg = atob(image.src.split(",")[1]);
    const sizes = [...svg.matchAll(/font(?:-size)?: ([0-9.]+)px/g)].map((match) => Number(match[1]));
    return (Math.min(...sizes) * image.width) / svg.match(/width="([0-9.]+)pt"/)[1];
  }))"""
OVERPRINTED = """[...document.querySelectorAll(".number")]
  .filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent)"""


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert page.evaluate(OVERPRINTED) == []
    assert 10 <= page.evaluate(LEAST_LABEL) < 20


def test_runs_are_compared_on_the_same_quantities(visit, saved_runs, tmp_path):
    assert main(["report", str(saved_runs), "--out", str(tmp_path / "runs.html")]) == 0
    page = visit(tmp_path / "runs.html")
    headings = page.locator(".group h2")
    assert headings.all_text_contents() == [
        "strings for compositionality",
        "strings for structure (the control)",
        "images for compositionality",
    ]
    assert len({heading.bounding_box()["y"] for heading in headings.all()[:2]}) == 1
    assert page.locator(".group a").all_text_contents()[:2] == ["seed-2", "seed-10"]

    table = page.locator(".compared").first
    for column, name in enumerate(["compositionality", "structure"]):
        winners = [cs.Run.load(folder).best for folder in (saved_runs / name).iterdir()]
        common = cs.profiles(winners)
        for row, values in enumerate([common.score, common.model_bits]):
            cell = table.locator("tbody tr").nth(row).locator(".number").nth(column).text_content()
            assert float(cell.split()[0]) == pytest.approx(values.mean(), rel=0.01)

    page.locator('.spot[data-point="join-0"]:visible').click()
    assert page.locator(".light").bounding_box() == pytest.approx(
        page.locator(".picture img").bounding_box(), abs=1
    )
    page.set_viewport_size({"width": PHONE, "height": 844})
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    assert page.evaluate(OVERPRINTED) == []
    assert table.bounding_box()["width"] < PHONE


class CornerCoder(PairCoder):
    """Has one rule in each join, which is used at the left and at the right of the top rows."""

    def explain_joins(self, codes, tree, joins, *, boundaries):
        return [[cs.PricedRule(0.0, [(0, 0), (0, 12)], (2, 4))] for _ in joins]


def test_a_portrait_keeps_its_shape_and_the_rule_of_your_coder_is_outlined(visit, tmp_path):
    Image.linear_gradient("L").resize((100, 200)).save(tmp_path / "ramp.png")
    path = page_of(tmp_path / "ramp.png", "--size=16", f"--coder={__name__}:CornerCoder")
    for width in 1300, PHONE:
        page = visit(path, width)
        pick_first(page)
        assert listed(page) == ["4×2 pixels"]
        expect(page.locator(".picture")).to_be_in_viewport(ratio=0.99)
        image = page.locator(".picture img").bounding_box()
        assert image["height"] == pytest.approx(2 * image["width"], abs=1)
        first = image | {"width": image["width"] / 4, "height": image["height"] / 16}
        assert page.locator(".outline.current").bounding_box() == pytest.approx(first, abs=4)
        second = first | {"x": image["x"] + 0.75 * image["width"]}
        assert page.locator(".outline:not(.current)").bounding_box() == pytest.approx(second, abs=4)
    assert_fits_a_phone(page)


def attributes(page, selector, *names):
    read = "(all, names) => all.map((own) => names.map((name) => Number(own.getAttribute(name))))"
    return sorted(map(tuple, page.locator(selector).evaluate_all(read, names)))


def test_all_copies_of_a_sprite_are_outlined_and_a_symmetric_motif_shows_its_axis(visit, tmp_path):
    rng, grid = np.random.default_rng(0), np.zeros((64, 96), int)
    sprite, half = rng.integers(1, 5, (9, 11)), rng.integers(1, 5, (16, 8))
    corners = [(2, 3), (3, 70), (4, 30), (22, 12), (25, 80), (45, 5), (48, 75), (50, 40)]
    for y, x in corners:
        grid[y : y + 9, x : x + 11] = sprite
    grid[22:38, 42:58] = np.hstack([half, half[:, ::-1]])
    np.save(tmp_path / "grid.npy", grid)
    path = page_of(tmp_path / "grid.npy")
    for width in 1300, PHONE:
        page = visit(path, width)
        assert listed(page) == ["11×9 pixels", "16×16 pixels, symmetric"]
        pick_first(page)
        assert attributes(page, ".outline", "y", "x") == corners
        press(page, "n", "n", "p")
        assert (current(page), attributes(page, ".current", "y", "x")) == (
            "2 of 8: x 70–80, y 3–11",
            [(3, 70)],
        )
        press(page, "ArrowDown")
        assert attributes(page, "line.axis", "x1", "y1", "x2", "y2") == [(50, 22, 50, 38)]
        tab_to(page, ".drawing")
        press(page, "Enter", "ArrowDown")
        assert status(page).startswith("x 0–47, y 0–31")
        assert listed(page) == ["11×9 pixels"]
        box, viewer = (page.locator(name).bounding_box() for name in (".spot.lit:visible", ".viewer"))
        assert width != PHONE or -1 <= box["y"] <= viewer["y"] - box["height"] + 1


@pytest.mark.parametrize(("width", "seeds", "options"), [(1300, 4, []), (PHONE, 3, ["--repeats=3"])])
def test_a_photograph_shows_its_darkest_region_under_each_seed(visit, tmp_path, width, seeds, options):
    pixels = np.random.default_rng(0).integers(4, size=(32, 32, 3), dtype=np.uint8)
    Image.fromarray(85 * pixels).save(tmp_path / "in.png")
    page = visit(page_of(tmp_path / "in.png", "--coder=patch,width=4,steps=5", *options), width)
    coders = Repeats(cs.PatchCoder(width=4, steps=5), seeds).coders
    darkest = Counter(int(cs.profile(pixels, coder=coder).bits[:4].argmax()) for coder in coders)
    rows = page.locator(".regions tr:has(button)").all()
    shown = {
        row.locator("button").get_attribute("data-point"): row.locator("td").nth(2).inner_text()
        for row in rows
    }
    assert shown == {f"join-{join}": f"{count} of {seeds}" for join, count in darkest.items()}
    assert len(shown) > 1
    tab_to(page, ".regions button")
    press(page, "Enter", "p", "p", "p", "n")
    assert status(page).startswith("x 16–31, y 0–15")
    assert status(page).count(";") == seeds - 1
    image = page.locator(".picture img").bounding_box()
    side = image["width"] / 2
    expected = {"x": image["x"] + side, "y": image["y"], "width": side, "height": side}
    assert page.locator(".light").bounding_box() == pytest.approx(expected, abs=1)
    expect(page.locator(".light")).to_have_css("border-top-width", "2px")
