"""check_coder passes the built-in coders, and catches each way of breaking the contract."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import compstruct as cs
from compstruct.coders.registry import BUILT_IN
from compstruct.testing import check_coder
from tests.toy import OnlyFits, PairCoder

OPTIONS = {"decodable": {"overhead": 20}}
QUICK = {"patch": "patch,width=8,layers=1,steps=10,device=cpu"}


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_coder_passes(name):
    check_coder(cs.load_coder(QUICK.get(name, name)), **OPTIONS.get(name, {}))


def test_an_overhead_must_be_stated():
    with pytest.raises(AssertionError, match="given itself, above the stated overhead of 1"):
        check_coder(cs.DecodableCoder(), overhead=1)


def test_it_takes_images_of_your_own():
    ramp = np.indices((16, 16, 3))[0] // 4
    check_coder(cs.PatchCoder(width=8, layers=1, steps=30, device="cpu"), objects=[ramp, ramp.swapaxes(0, 1)])


class Altered:
    """The paper's coder, with a function applied to the models or the prices of each call."""

    def __init__(self, fit=lambda models, objects: models, join=lambda bits: bits):
        self._fit, self._join = fit, join

    def fit(self, objects):
        return self._fit(cs.GrammarCoder().fit(objects), objects)

    def join(self, wholes, parts):
        return self._join(cs.GrammarCoder().join(wholes, parts))


def data_bits(bits):
    return Altered(fit=lambda models, _: [replace(m, data_bits=bits(len(models))) for m in models])


class Unseeded(Altered):
    def reseeded(self, n, calls=count()):  # noqa: B008
        offset = next(calls)
        return data_bits(lambda _: offset)


class SharedBoundaries(cs.GrammarCoder):
    def fit(self, objects, boundaries=None):
        return super().fit(objects, boundaries=boundaries and [boundaries[-1]] * len(objects))


BROKEN = {
    "fit must give a list": Altered(fit=lambda models, _: models[1:]),
    "fit changes its input": Altered(fit=lambda models, objects: objects[0].sort() or models),
    "fit gives a model with model_bits None": Altered(fit=lambda _, objects: objects),
    "data_bits nan": data_bits(lambda _: np.nan),
    "data_bits -1": data_bits(lambda _: -1),
    "fit gives .* repeated": data_bits(lambda _, calls=count(): next(calls)),  # noqa: B008
    "fit gives .* on its own": data_bits(lambda batch: batch),
    "join gives shape": Altered(join=np.sum),
    "join gives the price inf": Altered(join=lambda bits: bits + np.inf),
    "join gives .* same models": Altered(join=lambda bits, calls=count(): bits + next(calls)),  # noqa: B008
    "join gives .* on its own": Altered(join=lambda bits: bits * len(bits)),
    "reseeded": Unseeded(),
    "fit with boundaries": SharedBoundaries(),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_promise_is_named(message):
    with pytest.raises(AssertionError, match=message):
        check_coder(BROKEN[message])


def test_rounding_may_be_allowed_for():
    coder = data_bits(lambda batch: 1 + 1e-9 * batch)
    check_coder(coder, rtol=1e-6)
    with pytest.raises(AssertionError):
        check_coder(coder)


@pytest.mark.parametrize("distinct", [True, False])
def test_a_coder_that_only_fits_passes(distinct):
    check_coder(OnlyFits("grammar", distinct))


def test_a_coder_that_only_fits_is_checked_through_its_rules():
    class Unsteady:
        """Its models keep their sizes, but their rules change from call to call."""

        def fit(self, objects, calls=count()):  # noqa: B008
            models = cs.GrammarCoder(plain=next(calls) % 3 == 0).fit(objects)
            return [replace(model, model_bits=1.0, data_bits=1.0) for model in models]

    class Hasty(cs.GrowthCoder):
        def profile_batch(self, objects, tree, **options):
            bits, *sizes = super().profile_batch(objects, tree, **options)
            return bits / 2, *sizes

    with pytest.raises(AssertionError, match=r"Unsteady\.join gives .* repeated"):
        check_coder(Unsteady())
    with pytest.raises(AssertionError, match=r"Hasty\.profile_batch gives other bits"):
        check_coder(Hasty())
    with pytest.raises(AssertionError, match=r"fit must give grammars, .* unless there is a join"):
        check_coder(SimpleNamespace(fit=PairCoder().fit))
