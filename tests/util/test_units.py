from datetime import timedelta

import pytest

from compstruct._util.units import seconds_in


@pytest.mark.parametrize(
    ("duration", "seconds"),
    [
        ("90", 90), ("1.5h", 5400), ("1h30m", 5400), ("2D 3s", 172_803), ("90:05", 5405), ("2:00:01", 7201),
        ("2-12", 216_000), ("1-00:30", 88_200), ("1-01:01:01", 90_061), (timedelta(minutes=2), 120),
    ],
)  # fmt: skip
def test_durations_are_read_as_schedulers_write_them(duration, seconds):
    assert seconds_in("limit", duration) == seconds


@pytest.mark.parametrize("duration", ["", "h", "-5", "1:75", "30m1h", "5ms", "nan", float("inf")])
def test_other_durations_are_refused(duration):
    with pytest.raises(ValueError, match="limit must be a duration"):
        seconds_in("limit", duration)
