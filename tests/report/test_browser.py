"""The pages in headless Chromium, with the network off."""

import os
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


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("COMPSTRUCT_REQUIRE_BROWSER") else pytest.skip)(
            "needs Chromium on PATH"
        )
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page then logs an error, or asks for any other file."""
    context, faults = browser.new_context(offline=True, viewport={"width": 1300, "height": 900}), []

    def opened(path):
        page = context.new_page()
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
    assert (
        main(
            [
                "measure",
                str(folder / name),
                "--report",
                str(folder / "page.html"),
                "--coder=grammar",
                *options,
            ]
        )
        == 0
    )
    return folder / "page.html"


@pytest.fixture(scope="module")
def short_page(tmp_path_factory):
    return measured(tmp_path_factory.mktemp("page"), "$x^$ &lt; {{ 1 }} שלום.txt", TEXT)


def lit(page):
    return page.locator("mark").all_text_contents()


def point(locator, x, y):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    locator.hover(position={"x": x * box["width"], "y": y * box["height"]})


def test_text_and_file_name_stay_text(visit, short_page):
    page = visit(short_page)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator("h2").text_content().endswith("$x^$ &lt; {{ 1 }} שלום.txt")
    assert any("</script><img src=x> $x^$" in text for text in page.locator("td").all_text_contents())
    assert page.locator("script").count() == 1
    assert page.locator("audio").evaluate("(audio) => audio.duration") == len(TEXT) / 8


def test_a_rule_lights_up_its_places_from_the_table_and_from_each_figure(visit, short_page):
    page, grammar = visit(short_page), cs.fit(TEXT)
    for rule in range(len(grammar.rules)):
        pointers = page.locator(f'[data-point="rule-{rule}"]').all()
        assert len(pointers) >= 4
        for pointer in pointers[:3]:
            page.locator("h1").hover()
            assert lit(page) == []
            pointer.hover()
            assert lit(page) == [grammar.expand(rule)] * len(grammar.positions(rule))
    assert page.locator(".text").text_content() == TEXT


def test_a_box_of_the_icicle_lights_up_the_parts_of_its_join(visit, short_page):
    page, profile = visit(short_page), cs.profile(TEXT)
    for join in profile.joins[::4]:
        height = 1 - (join.level + 0.5) / len(profile.levels)
        point(page.locator('[data-point="icicle"]'), np.mean(join.span) / len(TEXT), height)
        assert lit(page) == [TEXT[start:stop] for start, stop in join.parts]
        assert f" {round(join.bits, 1):g} new bits" in page.locator(".status").text_content()


def test_a_click_keeps_a_joins_rule_lit_until_escape(visit, short_page):
    page, (join,) = visit(short_page), cs.profile(TEXT).joins.top(1)
    rule = max(join.rules, key=lambda rule: rule.bits)
    page.locator(f'[data-point="rule-{join.index}-{rule.index}"]').click()
    page.locator(".text").hover()
    assert lit(page) == [rule.text] * len(rule.positions)
    page.keyboard.press("Escape")
    assert lit(page) == []


def test_what_a_figure_lights_is_on_the_screen_and_escape_lets_it_go(visit, tmp_path):
    page = visit(measured(tmp_path, "lines.txt", "".join(f"line {n % 7}\n" for n in range(64))))
    for x in (0.1, 0.5, 0.9):
        point(page.locator('[data-point="icicle"]'), x, 0.7)
        assert 0 < page.locator("mark").first.bounding_box()["y"] < page.viewport_size["height"] - 20
    page.locator('[data-point="icicle"]').click()
    page.locator("h1").hover()
    assert len(lit(page)) == 2
    page.keyboard.press("Escape")
    assert lit(page) == []


def test_the_pane_travels_through_a_long_input_of_words(visit, tmp_path):
    words = [f"w{n}" for n in np.random.default_rng(0).integers(400, size=30_000)]
    phrase = [f"rare{n}" for n in range(12)]
    words[14_000:14_012] = words[29_000:29_012] = phrase
    page = visit(measured(tmp_path, "long.txt", " ".join(words), "--unit", "word"))
    page.locator("tr", has_text="rare0 rare1").last.click()
    assert lit(page) == [" ".join(phrase)]
    page.get_by_text("next").click()
    assert page.locator(".range").text_content() == "use 2 of 2; showing 24,000–30,000"
    assert page.locator(".text").text_content() == " ".join(words[24_000:])
    expect(page.locator("mark")).to_be_in_viewport()

    point(page.locator('[data-point="track"]'), 100.5 / (30_000 // 128), 0.5)
    assert lit(page) == [" ".join(words[12_800:12_928])]


def test_runs_stand_side_by_side_and_an_images_join_lights_up(visit, saved_runs, tmp_path):
    assert main(["report", str(saved_runs), "--out", str(tmp_path / "runs.html")]) == 0
    page = visit(tmp_path / "runs.html")
    headings = page.locator(".group h2")
    assert headings.all_text_contents() == [
        "strings for compositionality",
        "strings for structure",
        "images for compositionality",
    ]
    assert len({heading.bounding_box()["y"] for heading in headings.all()[:2]}) == 1
    assert page.locator(".group a").all_text_contents()[:2] == ["seed-2", "seed-10"]
    page.locator('.spot[data-point="join-0"]').hover()
    assert page.locator(".light").bounding_box() == pytest.approx(
        page.locator(".picture img").bounding_box(), abs=1
    )


class CornerCoder(PairCoder):
    """Has one rule in each join, which is used in the two top corners."""

    def explain_joins(self, codes, tree, joins, *, boundaries):
        return [[cs.PricedRule(0.0, [(0, 0), (0, 12)], (2, 4))] for _ in joins]


def test_an_images_rule_outlines_all_its_uses(visit, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "ramp.png")
    options = ["--size=16", f"--coder={__name__}:CornerCoder", f"--report={tmp_path / 'page.html'}"]
    assert main(["measure", str(tmp_path / "ramp.png"), *options]) == 0
    page = visit(tmp_path / "page.html")
    page.locator(".rules tr[data-point]").hover()
    expect(page.locator(".status")).to_contain_text("A motif of 2×4 pixels")
    image = page.locator(".picture img").bounding_box()
    first = image | {"width": image["width"] / 4, "height": image["height"] / 8}
    assert page.locator(".outline").first.bounding_box() == pytest.approx(first, abs=1)
    second = first | {"x": image["x"] + 0.75 * image["width"]}
    assert page.locator(".outline").last.bounding_box() == pytest.approx(second, abs=1)
