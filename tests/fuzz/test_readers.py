"""A fixed slice of the readers' fuzzer. Runs of images are left to it, since they take long to set up."""

from random import Random

import pytest

from tests.fuzz import folders, inputs, stored

COUNTS = dict.fromkeys([*inputs.CASES, *stored.CASES], 25) | dict.fromkeys(folders.CASES, 6)


@pytest.mark.parametrize("case", COUNTS)
def test_any_input_is_read_rightly_or_refused_clearly(case, tmp_path):
    for number in range(COUNTS[case]):
        (folder := tmp_path / str(number)).mkdir()
        case(Random(f"{case.__name__} 0 {number}"), folder)
