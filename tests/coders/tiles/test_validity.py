"""What the definition predicts of generated pictures. The coder's constants were not chosen on this seed."""

import numpy as np

import compstruct as cs


def test_every_prediction_holds_of_the_families_and_the_automata():
    comparison = cs.compare_coders(["tiles"], np.zeros((200, 64, 64, 1), int), seed=20_261)
    found = comparison.predictions["tiles"]
    assert [own.sample for own in found] == [40] * 21 + [8] * 3
    assert [own for own in found if not own.holds] == []
