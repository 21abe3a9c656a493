from collections import Counter
from importlib.util import find_spec
from random import Random

import pytest

import compstruct as cs
from tests.fuzz import kernel_cases, kernels
from tests.fuzz.kernel_cases import WEIGHTS, image, mismatched_patches


@pytest.mark.parametrize("case", WEIGHTS, ids=lambda case: case.__name__)
def test_a_few_cases_of_each_kind(case):
    if case in (image, mismatched_patches) and find_spec("torch") is None:
        pytest.skip("needs the image extra")
    for seed in range(WEIGHTS[case]):
        case(Random(seed))
    kernels.require_acceptance(case, first_seed=0)


def test_the_fuzzer_fails_if_a_kind_of_case_is_always_refused(monkeypatch):
    def refuse(*args, **kwargs):
        raise ValueError("refused")

    monkeypatch.setattr(cs, "profile", refuse)
    monkeypatch.setattr(kernel_cases, "ACCEPTED", Counter())
    monkeypatch.setattr(kernels, "WEIGHTS", {kernel_cases.bad_codes: 1})
    monkeypatch.setattr("sys.argv", ["kernels", "--count", "5"])
    with pytest.raises(AssertionError, match=r"every case was refused.* in: bad_codes: profile$"):
        kernels.main()
