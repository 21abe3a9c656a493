import io
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import compstruct as cs
from compstruct.report.figures.grammar import uses_within
from compstruct.report.figures.graph_layout import layered
from compstruct.report.figures.sequence import hilbert_curve
from compstruct.report.figures.style import saving
from compstruct.search.cppn_render import node_values

TEXT = "the cat sat on the mat; the cat sat on the hat; a cat, a mat, a hat; " * 2
AWKWARD = "$x^$ \\frac </text> שלום עולם \x00\u202e 猫\U0001f408 & " * 3
CPPN = cs.CPPN(  # red feeds a hidden node, node 5 is a constant, and node 6 feeds nothing
    nodes=[*((key, "tanh", 0, 1) for key in range(3)), *((key, "gauss", 0.2, 1) for key in range(3, 7))],
    connections=[(-1, 3, 0.8), (3, 0, 0.7), (0, 4, 1), (-2, 4, -1), (4, 1, 0.7), (5, 2, 1), (-1, 6, 1)],
)


@pytest.fixture
def ax():
    return Figure(figsize=(8, 4), dpi=40).add_subplot()


def written(ax):
    """The texts of the figure, as an SVG viewer reads them."""
    file = io.BytesIO()
    with saving():
        ax.figure.savefig(file, format="svg")
    return [text.text for text in ElementTree.fromstring(file.getvalue()).findall(".//{*}text")]


def test_an_icicle_has_each_join_at_its_place_and_in_its_shade(ax):
    profile = cs.profile(TEXT)
    assert cs.plot_profile(profile, ax=ax) is ax
    (boxes,) = ax.collections
    corners = [path.get_extents().extents.tolist() for path in boxes.get_paths()]
    assert corners == [[j.span[0], j.level, j.span[1], j.level + 1] for j in profile.joins]
    values = profile.bits * np.minimum(profile.bits / 16, 1) / profile.tree.join_sizes
    assert_allclose(boxes.get_facecolors(), pyplot.get_cmap("YlOrRd")(values / values.max()))


def test_a_few_bits_of_noise_stay_pale(ax):
    profile = cs.profile(np.arange(512))
    bits = np.zeros_like(profile.bits)
    bits[0] = 3  # in 8 symbols, which is dense
    (boxes,) = cs.plot_profile(replace(profile, bits=bits), ax=ax).collections
    assert pyplot.get_cmap("YlOrRd")(0.2)[1] < boxes.get_facecolors()[0, 1] < 1


@pytest.mark.parametrize("cells", [64, 384])
def test_placeholders_are_no_repeats_in_a_dot_plot(cells):
    bases = "".join(np.random.default_rng(0).choice(list("ACGT"), 100))
    x = f"{'N' * 50}{bases}{'N' * 50}{bases}"

    def is_marked(row, column, **options):
        (image,) = cs.plot_dots(x, least=8, cells=cells, ax=Figure().add_subplot(), **options).images
        colours = image.to_rgba(image.get_array(), bytes=True)
        return colours[row * len(colours) // len(x), column * len(colours) // len(x)].min() < 255

    assert is_marked(20, 170)
    assert not is_marked(20, 170, placeholders="N")
    assert is_marked(75, 225, placeholders="N")


def test_fine_levels_of_a_long_icicle_are_darkest_where_the_structure_is(ax):
    x = np.random.default_rng(0).integers(1000, size=8192)
    x[6144:6160] = np.tile(x[6144:6152], 2)
    cs.plot_profile(cs.profile(x), x, ax=ax)
    darkness = -ax.images[0].get_array()[1, :, :3].sum(axis=1)
    assert np.flatnonzero(darkness == darkness.max()).tolist() == [768, 769]


def test_an_image_gets_a_map_for_each_level_and_a_box_for_each_join(ax):
    image = np.random.default_rng(0).integers(4, size=(32, 48, 2))
    profile = cs.profile(image, coder=cs.PatchCoder(width=4, layers=1, steps=5))
    cs.plot_profile(profile, image, ax=ax)
    assert len(ax.images) == 3
    assert [(box.get_width(), box.get_height()) for box in ax.patches] == [(24, 16)] * 4 + [(48, 32)]
    with pytest.raises(ValueError, match="the profile is of 48×32 pixels, but x has 3 symbols"):
        cs.plot_profile(profile, "abc", ax=ax)


def test_an_image_of_two_intensities_is_black_and_white(ax):
    image = np.random.default_rng(0).integers(2, size=(16, 16, 3))
    profile = cs.profile(image, coder=cs.PatchCoder(intensities=2, width=4, layers=1, steps=5))
    assert_array_equal(cs.plot_profile(profile, image, ax=ax).images[0].get_array(), image)


def test_levels_stand_beside_the_band_of_their_shuffles(ax):
    tested = cs.significance(TEXT, surrogates=19)
    measured, null = cs.plot_levels(tested, ax=ax).lines
    assert_array_equal(measured.get_data(), [tested.profile.tree.level_widths, tested.profile.levels])
    assert_allclose(null.get_ydata(), tested.null_levels.mean(axis=0))
    top = ax.collections[0].get_paths()[0].get_extents().y1
    assert top == pytest.approx(np.quantile(tested.null_levels, 0.975, axis=0).max())


def test_a_track_has_each_window_at_its_centre(ax):
    track = cs.windows(TEXT, 32, step=16)
    assert_array_equal(cs.plot_windows(track, ax=ax).lines[0].get_data(), [track.starts + 16, track.score])


@pytest.mark.parametrize("least", [1, 2, 4])
def test_dots_mark_just_the_matches_of_the_least_length(ax, least):
    x, expected = "abcabxcabcaab", np.zeros((13, 13), bool)
    for i, j in np.ndindex(14 - least, 14 - least):
        if x[i : i + least] == x[j : j + least]:
            expected[range(i, i + least), range(j, j + least)] = True
    assert_array_equal(
        (cs.plot_dots(x, least=least, ax=ax).images[0].get_array() < 255).any(axis=2), expected
    )


def test_a_long_dot_plot_has_few_cells_and_true_positions(ax):
    x = np.arange(100_000)
    x[90_000:90_050] = x[20_000:20_050]
    (picture,) = cs.plot_dots(x, least=10, cells=100, ax=ax).images
    assert np.argwhere(picture.get_array()).tolist() == [[20, 90], [90, 20]]
    assert list(picture.get_extent()) == [0, 100_000, 100_000, 0]


def test_a_repeat_keeps_its_length_when_the_plot_is_binned(ax):
    x = np.arange(1000)
    x[700:800] = x[100:200]
    marked = np.argwhere(cs.plot_dots(x, least=60, cells=100, ax=ax).images[0].get_array())
    assert marked[:10].tolist() == [[10 + n, 70 + n] for n in range(10)]
    assert len(marked) == 20


def test_numbers_in_a_rule_stay_apart(ax):
    cs.plot_rules(cs.fit([12, *[1, 2, 3, 4] * 2, 12]), ax=ax)
    assert [text.get_text() for text in ax.texts] == ["R0: 1 2 3 4"]


def test_brackets_hold_their_rules_text_and_nest_without_touching():
    grammar = cs.fit(TEXT, coder=cs.GrammarCoder(plain=True))
    uses = uses_within(grammar, 10, 100)
    assert all(TEXT[10 + use.start : 10 + use.stop] == grammar.expand(use.rule) for use in uses)
    assert max(use.tier for use in uses) >= 2
    for inner, outer in combinations(uses, 2):
        if max(inner.start, outer.start, 0) < min(inner.stop, outer.stop, 90):
            assert inner.tier < outer.tier


def test_the_rule_graph_keeps_to_its_limit_and_has_every_part_of_its_rules(ax):
    grammar = cs.fit(TEXT, coder=cs.GrammarCoder(plain=True))
    boxes = {p.get_gid(): p for p in cs.plot_rules(grammar, top=6, ax=ax).patches if p.get_gid()}
    assert len(boxes) == 6 < len(grammar.rules)
    for name, box in boxes.items():
        for part in grammar.rules[int(name.removeprefix("rule-"))]:
            assert not isinstance(part, cs.RuleName) or boxes[f"rule-{part.index}"].get_x() < box.get_x()


def test_a_layered_drawing_untangles_edges_and_leads_them_past_nodes():
    drawing = layered({0: 0, 1: 0, 2: 1, 3: 1, 4: 2}, [(0, 3), (1, 2), (2, 4), (0, 4)])
    heights = {node: y for node, (_, y) in drawing.nodes.items()}
    assert (heights[0] < heights[1]) == (heights[3] < heights[2])
    assert min(abs(drawing.routes[0, 4][1][1] - heights[node]) for node in (2, 3)) > 0.5


@pytest.mark.parametrize("count", [1, 4, 64, 100, 1024])
def test_hilberts_curve_steps_to_a_new_neighbour_and_fills_squares(count):
    cells = np.column_stack(hilbert_curve(count))
    assert len(np.unique(cells, axis=0)) == count
    assert (np.abs(np.diff(cells, axis=0)).sum(axis=1) == 1).all()
    assert (np.ptp(cells[: count // 16 * 16].reshape(-1, 16, 2), axis=1) == 3).all()


def test_a_hilbert_view_has_a_cell_for_each_symbol(ax):
    picture = cs.plot_hilbert("a" * 48 + "b" * 16, ax=ax).images[0].get_array()
    assert sorted(np.unique(picture.reshape(-1, 3), axis=0, return_counts=True)[1]) == [16, 48]


def test_each_node_of_a_cppn_shows_its_own_values(ax):
    values = node_values(CPPN._wiring, 9)
    assert_allclose(values[-1], np.tile(np.linspace(-1, 1, 9), (9, 1)), atol=1e-12)
    assert_allclose((np.dstack([values[key] for key in range(3)]) + 1) / 2, CPPN.render(9, intensities=None))
    assert_allclose(values[3], np.exp(-5 * (0.2 + 0.8 * values[-1]) ** 2), atol=1e-12)
    assert len(cs.plot_cppn(CPPN, ax=ax).images) == 9
    assert sorted(text.get_text() for text in ax.texts) == ["blue", *["gauss"] * 3, "green", "red", "x", "y"]


def test_progress_and_winners_of_runs(ax, saved_runs):
    runs = [cs.Run.load(saved_runs / name) for name in ("structure/seed-2", "structure/seed-10", "images")]
    lines = cs.plot_progress(runs[:2], ax=ax).lines
    assert_array_equal(lines[2].get_ydata(), runs[1].history["best_score"])
    assert len({line.get_color() for line in lines}) == 1
    ax.clear()
    assert len(cs.plot_gallery(runs, each=3, ax=ax).images) == 5
    assert float(ax.texts[0].get_text()) == pytest.approx(runs[0].best_score, rel=0.01)


@pytest.mark.parametrize("x", [AWKWARD, AWKWARD.encode(), AWKWARD.split(), [(1, "$"), None, -5, ""] * 6])
def test_any_symbols_draw_and_save(x):
    axes, grammar = Figure(figsize=(8, 12)).subplots(5), cs.fit(x)
    cs.plot_profile(cs.profile(x), x, ax=axes[0])
    cs.plot_dots(x, ax=axes[1])
    cs.plot_hilbert(x, ax=axes[2])
    cs.plot_rules(grammar, ax=axes[3])
    cs.plot_brackets(grammar, stop=20, ax=axes[4])
    assert any(text.startswith("R0: ") and "$" in text for text in written(axes[0]))


def test_a_label_stays_as_it_was_written(ax):
    for label in ("$x^$", "_hidden", "שלום\n"):
        cs.plot_levels(cs.profile(TEXT), label=label, ax=ax)
    assert [text.lstrip("\N{WORD JOINER}") for text in written(ax)[-3:]] == ["$x^$", "_hidden", "שלום\\n"]


def test_an_input_without_structure_still_draws(ax):
    cs.plot_profile(cs.profile(range(8)), range(8), ax=ax)
    cs.plot_rules(cs.fit(range(8)), ax=ax)
    assert "no rules: nothing repeats enough to pay for one" in written(ax)


def test_without_an_axis_pyplot_gets_a_new_figure():
    pyplot.switch_backend("agg")
    figure = cs.plot_dots(TEXT).figure
    assert figure is pyplot.gcf()
    pyplot.close(figure)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: cs.plot_profile(TEXT), TypeError, "takes a cs.Profile, not a str"),
        (lambda: cs.plot_progress("folder"), TypeError, "takes a cs.Run, not a str"),
        (lambda: cs.plot_gallery([]), ValueError, "no runs"),
        (lambda: cs.plot_levels(cs.profiles([])), ValueError, "no profiles"),
        (lambda: cs.plot_dots(""), ValueError, "empty"),
        (lambda: cs.plot_dots("abc", least=4), ValueError, "least must be at most 3"),
        (lambda: cs.plot_hilbert(np.zeros((4, 4, 3), int)), ValueError, "not an image"),
        (lambda: cs.plot_brackets(cs.fit("abc"), start=3), ValueError, "start must be at most 2"),
        (lambda: cs.plot_dots(TEXT, ax=Figure().subplots(2)), TypeError, "one Matplotlib axis"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_notebooks_get_a_figure_and_escaped_text():
    for value in cs.profile(TEXT), cs.fit("<b>bold</b> " * 4), CPPN:
        figure, text = ElementTree.fromstring(f"<p>{value._repr_html_().replace('><pre>', '/><pre>')}</p>")
        assert figure.get("src").startswith("data:image/svg+xml")
        assert text.text == repr(value)


def test_a_figure_names_each_of_its_coders_once():
    text = "the cat sat on the mat; " * 4
    ax = Figure().subplots()
    for coder in "growth", "grammar", "growth":
        cs.plot_levels(cs.profile(text, coder=coder), ax=ax)
    assert ax.get_title("right") == "growth coder; paper's grammar coder"
    profile, windows = cs.profile(text), cs.windows(text, 32)
    for plot, result in (cs.plot_profile, profile), (cs.plot_hilbert, profile), (cs.plot_windows, windows):
        assert plot(result, ax=Figure().subplots()).get_title("right") == "growth coder"
