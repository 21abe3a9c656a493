"""check_coder catches a planted fault in each optional capability, and names it."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import compstruct as cs
from compstruct.testing import check_coder
from tests.toy import PairCoder

PAPER = cs.GrammarCoder()
OBJECTS = ["the cat sat on the mat; " * 4, "abcabcabd" * 9]


def faulty(**members):
    """The paper's coder, with some members replaced."""
    return type("Faulty", (cs.GrammarCoder,), members)()


def refuse(self, _):
    raise ValueError("not for me")


def bulk(change):
    def profile_batch(self, objects, tree, **options):
        bits, model_bits, data_bits = PAPER.profile_batch(objects, tree, **options)
        return change(bits), model_bits, data_bits

    return faulty(profile_batch=profile_batch)


def explaining(change):
    def explain_joins(self, *arguments, **options):
        return [list(map(change, rules)) for rules in PAPER.explain_joins(*arguments, **options)]

    return faulty(explain_joins=explain_joins)


def change_in_place(self, **changes):
    vars(self).update(changes)
    return copy(self)


def pricer_of_other_codes(self, length):
    return lambda codes, cuts, workers: PAPER.substring_pricer(length)(np.sort(codes), cuts, workers)


FAULTS = {
    "input_kind is 'image'": faulty(input_kind="image"),
    "original_symbols must be True or False": faulty(original_symbols="yes"),
    "check_input_shape fails on valid input": type("Faulty", (PairCoder,), {"check_input_shape": refuse})(),
    "check_input_values fails on valid input": faulty(check_input_values=refuse),
    "model_type is not the class": faulty(model_type=dict),
    "estimate_seconds must give finite": faulty(estimate_seconds=lambda _, sizes: (sizes, -sizes)),
    "estimate_seconds must not give a larger": faulty(estimate_seconds=lambda _, sizes: (1 / sizes, 0)),
    "estimate_seconds fails on valid input": faulty(estimate_seconds=lambda _, sizes: 1.0),
    "with_params needs get_params": type("Faulty", (PairCoder,), {"with_params": lambda self: self})(),
    "with_params must give a coder of the same": faulty(with_params=lambda _, **own: replace(PAPER, **own)),
    "with_params must give a copy": faulty(with_params=lambda self, **_: self),
    "with_params .* leave the coder as it is": faulty(with_params=change_in_place),
    "with_params ignores its changes": faulty(with_params=lambda self, **_: copy(self)),
    "with_params gives a coder with other bits": faulty(
        get_params=lambda _: {}, with_params=lambda self: replace(self, plain=True)
    ),
    "hardware_name must give a str": faulty(hardware_name=lambda _: None),
    "profile_batch gives other bits": bulk(lambda bits: bits + 1),
    "profile_batch depends on its batch": bulk(lambda bits: bits * len(bits)),
    "profile_batch fails .* shapes": bulk(np.transpose),
    "level_methods must give one str per level": faulty(level_methods=lambda _, tree: ["exact"]),
    "substring_pricer gives other bits": faulty(substring_pricer=pricer_of_other_codes),
    "explain_joins must give one list": faulty(explain_joins=lambda *_, boundaries: []),
    "explain_joins must give cs.PricedRule": explaining(lambda rule: rule.bits),
    "explain_joins gives rules of": explaining(lambda rule: replace(rule, bits=rule.bits + 99)),
    "explain_joins gives the status 'old'": explaining(lambda rule: replace(rule, status="old")),
    "explain_joins gives a rule no use": explaining(lambda rule: replace(rule, positions=[])),
    "explain_joins places a rule outside": explaining(lambda rule: replace(rule, positions=[999])),
    "explain_joins .* different things": explaining(
        lambda rule: replace(rule, positions=rule.positions[0] + np.arange(2), size=2)
    ),
}


def test_the_coder_without_a_fault_passes():
    for coder in faulty(), bulk(lambda bits: bits), explaining(lambda rule: rule):
        check_coder(coder, objects=OBJECTS)


@pytest.mark.parametrize("message", FAULTS)
def test_a_planted_fault_is_named(message):
    with pytest.raises(AssertionError, match=f"Faulty.{message}"):
        check_coder(FAULTS[message], objects=OBJECTS)


class SmallVocabulary(PairCoder):
    original_symbols = True
    size = 100

    def check_input_values(self, objects):
        if objects.max() >= self.size:
            raise ValueError("an unknown token")

    def fit(self, objects):
        assert all(x.max() < self.size for x in objects)
        return super().fit(objects)


def test_generated_objects_that_the_coder_refuses_are_left_out():
    check_coder(SmallVocabulary())
    with pytest.raises(ValueError, match="refuses the generated objects"):
        check_coder(type("Empty", (SmallVocabulary,), {"size": 0})())
