from importlib.util import find_spec
from random import Random

import pytest

from tests.fuzz.kernel_cases import WEIGHTS, image, mismatched_patches


@pytest.mark.parametrize("case", WEIGHTS, ids=lambda case: case.__name__)
def test_a_few_cases_of_each_kind(case):
    if case in (image, mismatched_patches) and find_spec("torch") is None:
        pytest.skip("needs the image extra")
    for seed in range(WEIGHTS[case]):
        case(Random(seed))
