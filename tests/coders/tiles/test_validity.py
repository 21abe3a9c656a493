"""What the definition predicts of generated pictures. The coder's constants were not chosen on this seed."""

import numpy as np

import compstruct as cs
from compstruct.analysis.picture_families import FAMILIES, automata, pictures

SEED = 20_261


def chance_above(a, b):
    return np.mean(np.sign(a[:, None] - b) + 1) / 2


def test_families_of_pictures():
    found = {name: cs.profiles(pictures(name, 40, SEED), coder=cs.TileCoder()) for name in FAMILIES}
    scores = {name: profiles.score for name, profiles in found.items()}
    roots = {name: profiles.levels[:, -1] for name, profiles in found.items()}
    for name in "noise", "specks", "blocks", "flat", "gradient", "bands", "stripes", "lines", "blobs":
        assert scores[name].mean() <= (0.03 if name == "blocks" else 0.01) * scores["nested"].mean(), name
    for name in "wallpaper", "sprites", "crowd":
        assert chance_above(scores["nested"], scores[name]) >= 0.95, name
    for higher, lower, least in [
        ("nested", "crowd", 0.95),
        ("nested", "unrelated", 0.98),
        ("nested", "unrelated nested", 0.98),
        ("pair", "noise", 0.99),
        ("mirror", "broken mirror", 0.99),
        ("off-centre mirror", "blobs", 0.99),
    ]:
        assert chance_above(roots[higher], roots[lower]) >= least, (higher, lower)
    wallpaper = found["wallpaper"].levels
    assert wallpaper[:, -1].sum() <= 0.03 * wallpaper.sum()
    assert wallpaper.max(axis=1).sum() >= 0.8 * wallpaper.sum() > 0
    assert found["nested"].levels.all(axis=1).mean() >= 0.95


def test_automata_with_gliders_rank_above_ordered_and_chaotic_ones():
    scores = np.array([cs.score(automata(rule, 8, SEED), coder=cs.TileCoder()).mean() for rule in range(256)])
    for rule in 54, 110:
        assert (scores > scores[rule]).sum() < 35
        assert (scores[rule] > scores[[0, 4, 30, 45, 90, 184]]).all()
