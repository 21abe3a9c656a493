"""Each optional capability of a user's coder takes effect in every call that it concerns."""

import json
from dataclasses import asdict, dataclass, field, replace
from types import SimpleNamespace

import numpy as np
import pytest

import compstruct as cs
from compstruct.testing import check_coder
from tests.toy import ExplainingPairCoder, PairCoder, SlowPairCoder

TEXT = "the cat sat on the mat; the cat sat on the hat; "
IDS = np.random.default_rng(0).choice([50_256, 7, 1_000, 42], 32).tolist()
A, B, C = IDS[:12], IDS[12:22], IDS[22:]

CALLS = {
    "profile": lambda coder: cs.profile(IDS, coder=coder),
    "chain": lambda coder: cs.profile(IDS, coder=coder, tree=cs.ChainTree(leaf=8)),
    "profiles": lambda coder: cs.profiles([IDS, IDS[::-1]], coder=coder),
    "stack": lambda coder: cs.profiles(np.array([IDS, IDS[::-1]]), coder=coder),
    "score": lambda coder: cs.score([IDS, A], coder=coder),
    "structure": lambda coder: cs.score([IDS], coder=coder, objective="structure"),
    "offsets": lambda coder: cs.score([IDS], coder=coder, offsets=[0, 5]),
    "objective": lambda coder: cs.Objective(coder=coder)([IDS]),
    "join_bits": lambda coder: cs.join_bits([A, B, C], coder=coder),
    "shared_bits": lambda coder: cs.shared_bits(A, B, coder=coder),
    "pairwise": lambda coder: cs.pairwise([A, B], coder=coder),
    "curriculum": lambda coder: cs.curriculum([A, B, C], coder=coder),
    "greedy": lambda coder: cs.curriculum([A, B, C], order="greedy", coder=coder),
    "exact": lambda coder: cs.curriculum([A, B, C], order="exact", coder=coder),
    "next_item": lambda coder: cs.next_item([A, B], [C], coder=coder),
    "windows": lambda coder: cs.windows(IDS, 16, step=5, coder=coder),
    "significance": lambda coder: cs.significance(IDS, surrogates=2, k=2, coder=coder),
    "robustness": lambda coder: cs.robustness(IDS, coder=coder, coders={"own": coder}, offsets=[0, 3]),
    "compare_coders": lambda coder: cs.compare_coders({"paper": cs.GrammarCoder(), "own": coder}, [IDS, A]),
}
WITHOUT_PARTS = {
    "fit": lambda coder: cs.fit(IDS, coder=coder),
    "maximal_tree": lambda coder: cs.maximal_tree(IDS, grain=8, coder=coder),
}


@dataclass(frozen=True)
class Pretrained(PairCoder):
    seen: list = field(default_factory=list)
    original_symbols = True

    def fit(self, objects):
        self.seen.extend(x.tolist() for x in objects)
        return super().fit(objects)


@pytest.mark.parametrize("name", CALLS | WITHOUT_PARTS)
def test_original_symbols_reach_the_coder(name):
    (CALLS | WITHOUT_PARTS)[name](coder := Pretrained())
    assert {symbol for x in coder.seen for symbol in x} == set(IDS)
    assert any(x in coder.seen for x in (IDS, A + B, IDS[:16]))


def test_rotated_ids_are_unchanged_too():
    cs.score([IDS], coder=(coder := Pretrained()), offsets=[5])
    assert coder.seen[-1] == IDS[5:] + IDS[:5]


@pytest.mark.parametrize(("x", "codes"), [("né€", [110, 233, 8364]), (b"\xff\x00", [255, 0])])
def test_text_gives_its_code_points_and_bytes_their_values(x, codes):
    assert cs.fit(x, coder=Pretrained()).content.tolist() == codes


@pytest.mark.parametrize(
    ("x", "message"), [(["a", "b"], "no whole number"), ([3, -1], "count from 0"), ([2**31], "below 2")]
)
def test_what_is_no_token_id_is_refused(x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cs.fit(x, coder=Pretrained())


@dataclass(frozen=True)
class Grown:
    content: np.ndarray
    parts: list
    model_bits: float
    data_bits: float = 0.0


@dataclass(frozen=True)
class Growing:
    """A model has one bit more than its parts' models together. `join` checks that it was built on them."""

    built: list = field(default_factory=list)

    def fit(self, objects, *, parts=None):
        own = parts or [[]] * len(objects)
        self.built.extend(filter(None, own))
        return [
            Grown(x, p, 1 + sum(part.model.model_bits for part in p))
            for x, p in zip(objects, own, strict=True)
        ]

    def join(self, wholes, parts):
        for whole, own in zip(wholes, parts, strict=True):
            assert [id(part.model) for part in whole.parts] == [id(part.model) for part in own]
            assert all(np.array_equal(whole.content[part.place], part.model.content) for part in own)
        return np.ones(len(wholes))


@pytest.mark.parametrize("name", CALLS)
def test_a_coder_that_builds_on_parts_gets_them(name):
    CALLS[name](coder := Growing())
    assert coder.built


def test_its_structure_is_that_of_the_whole_tree():
    assert cs.score([IDS], coder=Growing(), objective="structure").tolist() == [15]
    assert cs.profile(np.zeros((16, 16, 1), int), coder=Growing()).model_bits == 5


def test_the_maximal_tree_refuses_a_coder_that_builds_on_parts():
    with pytest.raises(ValueError, match="Growing builds each from its parts"):
        cs.maximal_tree(IDS, coder=Growing())


def test_private_helpers_of_a_coder_are_its_own_business():
    class Helped(PairCoder):
        def _walk(self, *arguments):
            raise AssertionError("only the coder may call this")

    check_coder(Helped())
    assert cs.profile(TEXT, coder=Helped()).bits.tolist() == cs.profile(TEXT, coder=PairCoder()).bits.tolist()


def test_a_mixin_may_explain_but_a_replaced_join_inherits_no_explanation():
    class Explaining:
        explain_joins = ExplainingPairCoder.explain_joins

    class Mixed(PairCoder, Explaining):
        pass

    class Repriced(ExplainingPairCoder):
        def join(self, wholes, parts):
            return [1.0] * len(wholes)

    assert [rule.text for rule in cs.profile(TEXT, coder=Mixed()).joins[-1].rules] == ["th"]
    with pytest.raises(TypeError, match="no rules to show"):
        _ = cs.profile(TEXT, coder=Repriced()).joins[-1].rules


@pytest.mark.parametrize(
    ("x", "position", "size", "expected"),
    [(TEXT, 4, 3, [4]), (np.zeros((16, 16, 1), int), (4, 5), (2, 3), [[4, 5]])],
)
def test_a_rule_with_one_use_may_give_its_position_bare(x, position, size, expected):
    class Bare(PairCoder):
        def explain_joins(self, codes, tree, joins, *, boundaries):
            return [[cs.PricedRule(0, position, size)]]

    (rule,) = cs.profile(x, coder=Bare()).joins[-1].rules
    assert (rule.positions.tolist(), len(rule.body)) == (expected, np.prod(size))


def test_a_tiny_patch_coder_is_not_refused_at_the_paper_s_cost():
    images = list(np.random.default_rng(0).integers(4, size=(20, 32, 32, 3)))
    found = cs.pairwise(images, coder=cs.PatchCoder(width=4, layers=1, steps=5, device="cpu"))
    assert found.join_bits.shape == (20, 20)
    with pytest.raises(ValueError, match="roughly 14 min"):
        cs.pairwise(images)


class FlatRate(PairCoder):
    def estimate_seconds(self, sizes):
        return 2.0, 1.0


@pytest.mark.parametrize("coder", [SlowPairCoder(), FlatRate()])
@pytest.mark.parametrize(
    "call",
    [
        lambda coder: cs.pairwise([A, B], coder=coder, budget=4),
        lambda coder: cs.curriculum([A, B, C], coder=coder, budget=4),
        lambda coder: cs.next_item([A], [B, C], coder=coder, budget=4),
        lambda coder: cs.maximal_tree(IDS, grain=8, coder=coder, budget=4),
        lambda coder: cs.profile(IDS, coder=coder, tree=cs.ChainTree(leaf=8, budget=4)),
    ],
)
def test_budgets_go_by_the_coder_s_estimate(call, coder):
    call(PairCoder())
    with pytest.raises(ValueError, match="the budget is 4 s"):
        call(coder)


def test_a_coder_that_refuses_short_input_can_be_compared():
    class LongOnly(PairCoder):
        def check_input_shape(self, shape):
            if shape[0] < 32:
                raise ValueError("too short for me")

    assert cs.compare_coders({"own": LongOnly()}, [TEXT]).trials["own"][0].profile.size == len(TEXT)
    with pytest.raises(ValueError, match="too short for me"):
        cs.profile(A, coder=LongOnly())


@dataclass(frozen=True)
class Tuned(PairCoder):
    name: str = "plain"
    weights: object = None

    def get_params(self):
        return asdict(self)

    def with_params(self, **changes):
        return replace(self, **changes)


def test_parameters_come_back_from_an_objective_s_json():
    objective = cs.Objective(coder=Tuned(2.5, "é"))
    again = cs.Objective.from_json(objective.to_json(), coder=Tuned())
    assert again == objective
    assert again([TEXT]).tolist() == objective([TEXT]).tolist() != cs.score([TEXT], coder=Tuned()).tolist()


def test_a_parameter_that_json_cannot_hold_stays_as_it_is_given():
    saved = cs.Objective(coder=Tuned(2.5, weights=np.ones(3))).to_json()
    assert json.loads(saved)["coder"]["params"] == {"bits_per_pair": 2.5, "name": "plain"}
    assert cs.Objective.from_json(saved, coder=Tuned(weights=b"mine")).coder == Tuned(2.5, weights=b"mine")


def test_saved_parameters_go_to_no_other_class_and_an_unknown_one_is_refused():
    saved = cs.Objective(coder=Tuned(2.5)).to_json()
    assert cs.Objective.from_json(saved, coder=PairCoder()).coder == PairCoder()
    with pytest.raises(ValueError, match="no setting 'gone'"):
        cs.Objective.from_json(saved.replace("bits_per_pair", "gone"), coder=Tuned())


class Delegate:
    def __init__(self, inner):
        self.inner = inner

    def __getattr__(self, name):
        return getattr(self.inner, name)


class Passing(Delegate):
    def fit(self, objects, *, parts=None):
        return self.inner.fit(objects, parts=parts)


class Forgetting(Delegate):
    def fit(self, objects):
        return self.inner.fit(objects)


class CallingSuper(cs.TileCoder):
    def fit(self, objects, **options):
        return super().fit(objects, **options)


SPRITES = np.tile(np.kron([[1, 0], [0, 0]], np.random.default_rng(0).integers(4, size=(8, 8))), (4, 4))


@pytest.mark.parametrize("distinct", [True, False])
def test_a_subclass_or_wrapper_of_the_tile_coder_gives_its_numbers_or_an_error(distinct):
    tiles = cs.TileCoder(distinct=distinct)
    expected = cs.profile(SPRITES, coder=tiles).score
    assert cs.profile(SPRITES, coder=Delegate(tiles)).score == expected > 0
    with pytest.raises(TypeError, match="must name the keyword parts"):
        cs.profile(SPRITES, coder=Forgetting(tiles))
    for coder in CallingSuper(distinct=distinct), Passing(tiles):
        if not distinct:
            assert cs.profile(SPRITES, coder=coder).score == expected
            continue
        with pytest.raises(TypeError, match="set distinct=False"):
            cs.profile(SPRITES, coder=coder)
        with pytest.raises(AssertionError, match="set distinct=False"):
            check_coder(coder)


def test_a_wrapper_of_the_growth_coders_fit_alone_keeps_its_setting():
    text, inner = (
        "abcdefghij" * 2 + "".join(map(chr, range(200, 300))) + "abcdefghij" * 2,
        cs.GrowthCoder(distinct=False),
    )
    text = text.replace("ja", "j-a", 1).replace("ja", "j+a")
    wrapped = cs.profile(text, coder=SimpleNamespace(fit=inner.fit)).score
    assert wrapped == cs.profile(text, coder=inner).score > cs.profile(text).score
