"""The pages in headless Chromium, with the network off."""

import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import compstruct as cs
from compstruct.cli import main
from tests.toy import PairCoder

AWKWARD = "</script><img src=x> $x^$ {{ 7*7 }} &amp; <!-- שלום עולם 🐈 \"'"
TEXT = f"\n{AWKWARD} one 🐈🐈 two {AWKWARD} three; the cat sat on the mat; the cat sat on the hat; {AWKWARD}"
GROWTH = cs.GrowthCoder()
PHONE = 390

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
    context, faults = browser.new_context(offline=True), []

    def opened(path, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 844})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("data:", path.as_uri())) or faults.append(r.url))
        page.goto(path.as_uri())
        expect(page.locator(".explorer:not(.ready)")).to_have_count(0)
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        return page

    yield opened
    context.close()
    assert faults == []


def measured(folder, name, text, *options):
    (folder / name).write_bytes(text.encode())
    assert main(["measure", str(folder / name), "--report", str(folder / "page.html"), *options]) == 0
    return folder / "page.html"


@pytest.fixture(scope="module")
def short_page(tmp_path_factory):
    return measured(tmp_path_factory.mktemp("page"), "$x^$ &lt; {{ 1 }} שלום.txt", TEXT)


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    return measured(tmp_path_factory.mktemp("page"), "long.txt", SOURCE, "--unit=word", "--null=3")


def lit(page):
    return page.locator("mark").all_text_contents()


def named(page):
    return page.locator(".found bdi").all_text_contents()


def status(page):
    return page.locator(".status").text_content()


def click(page, name, x, y):
    """Click a figure's area of this name, at a share of its width and height."""
    area = page.locator(f'[data-point="{name}"]:visible')
    box = area.bounding_box()
    area.click(position={"x": x * box["width"], "y": y * box["height"]})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def tab_to(page, selector):
    for _ in range(60):
        press(page, "Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return page.locator(":focus")
    pytest.fail(f"Tab does not reach {selector}")


def unfold(page):
    page.evaluate("document.querySelectorAll('.question').forEach((question) => (question.open = true))")


def test_text_and_file_name_stay_text(visit, short_page):
    page = visit(short_page)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator(".explorer h2").text_content().endswith("$x^$ &lt; {{ 1 }} שלום.txt")
    assert any("</script><img src=x> $x^$" in text for text in page.locator("td").all_text_contents())
    assert page.locator("script").count() == 1
    assert page.locator("audio").evaluate("(audio) => audio.duration") == len(TEXT) / 8
    expect(page.get_by_text("␣ is a space, ↵ a line break")).to_be_visible()
    expect(page.locator(".summary")).to_be_in_viewport()


def test_control_characters_and_marks_of_direction_show_as_codes(visit, tmp_path):
    page = visit(
        measured(tmp_path, "a\u202eb.txt", "pay \u202eme\u2066 \x1b[0m now\x85; " * 3, "--window=16")
    )
    assert page.locator(".text").text_content() == r"pay \u202eme\u2066 \x1b[0m now\x85; " * 3
    assert not re.search("[\u202e\u2066\x1b\x85]", page.content())


def test_a_rule_of_the_grammar_lights_up_from_the_table_and_from_each_figure(visit, short_page):
    page, grammar = visit(short_page), cs.fit(TEXT, coder=GROWTH)
    unfold(page)
    for rule in range(len(grammar.rules))[-2:]:
        pointers = page.locator(f'[data-point="rule-{rule}"]').all()
        assert len(pointers) >= 4
        for pointer in pointers[:3]:
            press(page, "Escape")
            assert lit(page) == []
            pointer.hover()
            assert lit(page) == [grammar.expand(rule)] * len(grammar.positions(rule))
    assert page.locator(".text").text_content() == TEXT


def test_every_box_with_new_bits_names_its_rules_and_lights_them(visit, tmp_path):
    text = f"{TEXT} VWXYZVWXYZVWXYZ"
    page, profile = visit(measured(tmp_path, "text.txt", text)), cs.profile(text)
    joins = profile.joins.top(99)
    assert len(joins) > 2
    for join in joins:
        click(page, "icicle", np.mean(join.span) / len(text), 1 - (join.level + 0.5) / len(profile.levels))
        paid = sorted((rule for rule in join.rules if rule.bits), key=lambda rule: -rule.bits)
        assert f" {round(join.bits, 1):g} new bits" in status(page)
        assert len(named(page)) == len(paid)
        assert "".join(page.locator(".current").all_text_contents()) == paid[0].text
        page.locator(".found button").last.click()
        assert "".join(lit(page)) == paid[-1].text * len(paid[-1].positions)
    click(page, "icicle", 0.001, 0.999)
    assert ("nothing is new" in status(page), lit(page)) == (True, [])


@pytest.mark.parametrize("options", [[], ["--tree=balanced"]])
def test_a_cut_is_marked_only_where_there_is_one(visit, tmp_path, options):
    page = visit(measured(tmp_path, "text.txt", TEXT, *options))
    click(page, "icicle", 0.5, 0.01)
    assert page.locator(".cut").count() == len(options)


def test_a_streak_narrower_than_a_pixel_can_be_clicked_and_is_listed(visit, long_page):
    page = visit(long_page)
    click(page, "icicle", 10_248 / len(WORDS) + 0.002, 10.5 / 12)
    assert status(page).startswith("Words 10,240–10,256 (lines 1,281–1,282)")
    assert (named(page), lit(page)) == ([" ".join(NEAR)], [" ".join(NEAR)] * 2)
    expect(page.locator(".joins .lit")).to_contain_text(" ".join(NEAR))
    expect(page.locator(".current")).to_be_in_viewport()


def test_words_are_shown_as_they_were_written_and_the_pane_travels(visit, long_page):
    page = visit(long_page)
    assert page.locator(".text").text_content() == SOURCE[: len(page.locator(".text").text_content())]
    page.locator(".joins tr", has_text="far0 far1").click()
    page.locator(".joins tr", has_text="near0").hover()  # on the way to the button
    assert page.locator(".range").text_content() == "use 2 of 2, line 1,876"  # the nearest to its box
    page.get_by_role("button", name="previous").click()
    assert page.locator(".range").text_content() == "use 1 of 2, line 876"
    page.get_by_role("button", name="next").click()
    assert page.locator(".range").text_content() == "use 2 of 2, line 1,876"
    assert lit(page) == [" ".join(FAR[:8]) + "\n\t" + " ".join(FAR[8:])]
    assert SOURCE.endswith(page.locator(".text").text_content())
    expect(page.locator("mark")).to_be_in_viewport()

    unfold(page)
    click(page, "track", 100.5 / 128, 0.5)
    assert page.locator(".inside").text_content().split() == WORDS[12_800:12_928]


@pytest.mark.parametrize("width", [1300, PHONE])
def test_the_keyboard_alone_reaches_a_box_its_rule_and_the_next_use(visit, long_page, width):
    page = visit(long_page, width)
    figure = tab_to(page, ".drawing")
    assert status(page).startswith("Words 0–16,384")
    press(page, "ArrowDown", "ArrowDown", "ArrowUp", "ArrowRight")
    assert status(page).startswith("Words 8,192–16,384")
    press(page, "Space")
    expect(figure).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".current")).to_be_in_viewport()
    pinned = status(page), named(page)
    assert pinned[1][0].startswith("far0 far1")

    press(page, "Enter", "Enter", "p")  # to its first rule, that rule alone, and its previous use
    assert page.locator(".range").text_content() == "use 1 of 2, line 876"
    press(page, "Escape")
    assert (lit(page), page.locator(".drawing:focus").count()) == ([], 1)

    tab_to(page, "tr")
    press(page, "Space", "n")
    place = page.locator(".range").text_content()
    tab_to(page, '[data-step="-1"]')  # past all the other rows
    assert (status(page), named(page), page.locator(".range").text_content()) == (*pinned, place)
    press(page, "Enter")
    assert page.locator(".range").text_content().startswith("use 1 of")


def test_space_pins_a_row_and_does_not_scroll(visit, long_page):
    page = visit(long_page)
    tab_to(page, "tr")
    page.evaluate("addEventListener('keydown', (event) => (window.handled = event.defaultPrevented))")
    press(page, "Space")
    assert page.evaluate("handled")
    expect(page.locator(".release")).to_be_visible()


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


def test_on_a_phone_all_can_be_read_and_no_focused_row_hides(visit, long_page):
    page = visit(long_page, PHONE)
    assert_fits_a_phone(page)
    page.locator(".joins tr[data-point]").first.click()
    lines = page.locator(".text").evaluate(
        "(p) => p.clientHeight / parseFloat(getComputedStyle(p).lineHeight)"
    )
    assert lines >= 15
    expect(page.locator(".text")).to_be_in_viewport(ratio=0.99)
    for _ in range(page.locator(".joins tr[data-point]").count() + 1):
        press(page, "Tab")
        box = page.locator(":focus").bounding_box()
        assert 0 <= box["y"] <= page.locator(".viewer").bounding_box()["y"] - box["height"]
    page.get_by_text("unpin").click()
    assert lit(page) == []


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

    page.locator('.spot[data-point="join-0"]:visible').hover()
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


def test_a_portrait_keeps_its_shape_and_a_rule_outlines_all_its_uses(visit, tmp_path):
    Image.linear_gradient("L").resize((100, 200)).save(tmp_path / "ramp.png")
    options = ["--size=16", f"--coder={__name__}:CornerCoder", f"--report={tmp_path / 'page.html'}"]
    assert main(["measure", str(tmp_path / "ramp.png"), *options]) == 0
    for width in 1300, PHONE:
        page = visit(tmp_path / "page.html", width)
        tab_to(page, ".drawing")
        press(page, "Enter")
        assert named(page) == ["4×2 pixels"]
        expect(page.locator(".picture")).to_be_in_viewport(ratio=0.99)
        image = page.locator(".picture img").bounding_box()
        assert image["height"] == pytest.approx(2 * image["width"], abs=1)
        first = image | {"width": image["width"] / 4, "height": image["height"] / 16}
        assert page.locator(".outline").first.bounding_box() == pytest.approx(first, abs=1)
        second = first | {"x": image["x"] + 0.75 * image["width"]}
        assert page.locator(".outline").last.bounding_box() == pytest.approx(second, abs=1)
    assert_fits_a_phone(page)


def test_on_a_phone_the_pinned_box_of_a_tall_figure_stays_above_the_viewer(visit, tmp_path):
    np.save(tmp_path / "grid.npy", np.random.default_rng(0).integers(2, size=(64, 64)))
    options = ["--coder=tiles", f"--report={tmp_path / 'page.html'}"]
    assert main(["measure", str(tmp_path / "grid.npy"), *options]) == 0
    page = visit(tmp_path / "page.html", PHONE)
    page.set_viewport_size({"width": PHONE, "height": 600})
    tab_to(page, ".drawing")
    for keys in ["Enter"], ["ArrowRight"] * 20:
        press(page, *keys)
        box, viewer = (page.locator(name).bounding_box() for name in (".spot.lit:visible", ".viewer"))
        assert -1 <= box["y"] <= viewer["y"] - box["height"]
