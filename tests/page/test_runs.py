"""The page of runs, in headless Chromium."""

from base64 import b64decode

import pytest

import compstruct as cs
from compstruct.cli import main
from compstruct.page import runs as runs_page

from .test_browser import PHONE, browser, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("browser")

PATCHES = cs.PatchCoder(width=4, layers=1, steps=5)
OBJECTIVES = {
    "nested": cs.Objective(),
    "control": cs.Objective("structure"),
    "scale": cs.Objective("scale", width=16),
    "paper": cs.Objective(coder="grammar"),
    "longer": cs.Objective(),
    "grid": cs.Objective(coder=cs.TileCoder(), p=0.25, per_bit=0.75),
    "small-grid": cs.Objective(coder=cs.TileCoder()),
    "image": cs.Objective(coder=PATCHES),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    searches = {
        "longer": cs.StringSearch(length=96, population=20, offspring=10),
        "grid": cs.GridSearch(),
        "small-grid": cs.GridSearch(size=32),
        "image": cs.ImageSearch(size=32, population=5),
    }
    for name, objective in OBJECTIVES.items():
        search = searches.get(name) or cs.StringSearch(length=64, population=20, offspring=10)
        cs.evolve(search, objective, generations=1 if name == "image" else 12, out=folder / name)
    return folder


def report(folder, *names):
    path = folder / f"{'_'.join(names)}.html"
    if not path.exists():
        assert main(["report", *(str(folder / name) for name in names), "--out", str(path)]) == 0
    return path


@pytest.fixture
def opened(visit, folder):  # noqa: F811
    return lambda *names, width=1300: visit(report(folder, *names), width)


def test_only_runs_of_one_coder_and_one_size_are_ranked(opened):
    sets = opened(*OBJECTIVES).locator(".comparison").all()
    assert [own.locator(".group td:first-child").all_inner_texts() for own in sets] == [
        ["nested", "control", "scale"],
        *([name] for name in list(OBJECTIVES)[3:]),
    ]
    assert [own.locator(".summary").count() for own in sets] == [1, 0, 0, 0, 0, 0]
    assert "64 symbols, under the paper's grammar coder" in sets[1].locator("h2").first.text_content()


def test_each_winner_is_scored_under_its_own_coder(opened, folder):
    page = opened(*OBJECTIVES)
    for name, objective in OBJECTIVES.items():
        cells = page.locator(f'.group tr:has(td[title="{folder / name}"]) td').all_inner_texts()
        expected = cs.profile(cs.Run.load(folder / name).best, coder=objective.coder).score
        assert float(cells[3]) == pytest.approx(expected, rel=0.01)
    assert expected > 0  # under the tile coder, the image would have nothing


def test_the_headline_ignores_the_order_of_the_folders_and_names_the_control(opened):
    names = ["paper", "control", "nested"]
    [first], [second] = (
        opened(*own).locator(".summary").first.all_inner_texts() for own in (names, names[::-1])
    )
    assert first == second
    assert "strings for structure (the control)" in first


def test_equal_means_are_a_tie():
    values = {"b": [2.0], "a": [1.0, 3.0001], "c": [1.9]}
    assert runs_page._leaders(values, "the most") == "The a and the b tie for the most, 2.00."


def test_a_progress_axis_says_what_it_plots(opened):
    images = opened(*OBJECTIVES).locator('img[alt="Progress"]').all()
    drawn = (b64decode(image.get_attribute("src").partition(",")[2]).decode() for image in images)
    svgs = dict(zip(OBJECTIVES, drawn, strict=True))
    assert "structure, in bits" in svgs["control"]
    assert "width 16" in svgs["scale"]
    assert "compositionality per bit" in svgs["grid"]
    assert "p = 0.25, per_bit = 0.75" in svgs["grid"]
    assert "per bit" not in svgs["small-grid"]


def test_the_legend_is_off_the_curves_and_leaves_them_room(folder, monkeypatch):
    axes, draw = [], runs_page.draw
    monkeypatch.setattr(
        runs_page, "draw", lambda plot, *size: draw(lambda ax: (plot(ax), axes.append(ax)), *size)
    )
    report(folder, "scale", "control", "nested")
    [ax] = [own for own in axes if own.get_legend()]
    ax.figure.draw_without_rendering()
    assert not ax.get_legend().get_window_extent().overlaps(ax.bbox)
    assert ax.bbox.height / ax.figure.dpi > 1.4


def test_the_page_fits_a_phone_and_a_winner_is_reached_by_keyboard(opened):
    page = opened(*OBJECTIVES, width=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE
    for own in page.locator(".comparison table, .comparison img").all():
        box = own.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE
    link = page.get_by_role("link", name="control", exact=True)
    link.press("Enter")
    assert "the winner among strings for structure (the control)" in page.locator(":target").text_content()
