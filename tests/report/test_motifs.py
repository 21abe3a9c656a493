import numpy as np
import pytest
from matplotlib.figure import Figure

import compstruct as cs
from compstruct.bench.picture_families import pictures


def drawn(image, **options):
    return cs.plot_motifs(cs.profile(image, coder=cs.TileCoder()), ax=Figure().add_subplot(), **options)


def test_the_first_panel_outlines_the_roots_costliest_motif_and_every_level_has_one():
    [image] = pictures("nested", 1, 0)
    ax = drawn(image, count=3)
    rule = max(cs.profile(image, coder=cs.TileCoder()).joins[-1].rules, key=lambda rule: rule.bits)
    outlines = [box.get_bbox() for box in ax.patches if box.get_linestyle() == "-"]
    assert [[b.y0, b.y1, b.x0, b.x1] for b in outlines[: len(rule.spans)]] == rule.spans.tolist()
    assert [box.get_width() for box in ax.patches if box.get_linestyle() == "--"] == [64, 32, 16]


def test_a_symmetric_motif_shows_its_axis():
    half = np.random.default_rng(0).integers(4, size=(16, 8, 1))
    ax = drawn(np.hstack([half, half[:, ::-1]]), count=1)
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[8, 0], [8, 16]]]
    assert "symmetric" in ax.texts[0].get_text()


def test_a_picture_without_motifs_says_so():
    assert drawn(np.zeros((16, 16, 1), int)).texts[0].get_text() == "No join adds a motif."


def test_a_sequence_is_refused():
    with pytest.raises(ValueError, match="profile of an image"):
        cs.plot_motifs(cs.profile("abcdabcd"))
