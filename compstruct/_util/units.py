"""Counts and durations, as people and schedulers write them, and the time that a run has left."""

import math
import re
import time
from datetime import timedelta
from numbers import Real
from typing import TypeAlias

Duration: TypeAlias = float | str | timedelta

_DAY, _HOUR, _MINUTE = 86_400, 3_600, 60
_NUMBER = r"(\d+(?:\.\d*)?|\.\d+)"
_FORMS = {
    _NUMBER: (1,),
    r"(?:(\d+):)?(\d+):([0-5]?\d)": (_HOUR, _MINUTE, 1),
    r"(\d+)-(\d+)(?::([0-5]?\d))?(?::([0-5]?\d))?": (_DAY, _HOUR, _MINUTE, 1),
    "(?=.)" + "".join(f"(?:{_NUMBER}{unit} ?)?" for unit in "dhms"): (_DAY, _HOUR, _MINUTE, 1),
}


def plural(count: int, noun: str) -> str:
    """A count with its noun, such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_duration(seconds: float) -> str:
    """A duration to two figures, such as "45 s" or "3.5 hours"."""
    units = [("years", 365 * _DAY), ("days", _DAY), ("hours", _HOUR), ("min", _MINUTE)]
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    rounded = float(f"{seconds / size:.2g}")
    return f"{rounded:,.0f} {name}" if rounded >= 10 else f"{rounded:g} {name}"


def seconds_in(name: str, duration: object) -> float:
    """A number of seconds, a timedelta, or text: 90, 1h30m, or SLURM's M:S, H:M:S and D-H[:M[:S]]."""
    if isinstance(duration, str):
        seconds = _parse(duration.strip().lower())
    elif isinstance(duration, timedelta):
        seconds = duration.total_seconds()
    elif isinstance(duration, Real) and not isinstance(duration, bool):
        seconds = float(duration)
    else:
        raise TypeError(f"{name} must be seconds, a timedelta or text such as '1h30m', not {duration!r}")
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{name} must be a duration such as 90s, 1h30m, 12:00:00 or 2-00, not {duration!r}")
    return seconds


def _parse(text: str) -> float:
    for form, units in _FORMS.items():
        if match := re.fullmatch(form, text):
            return sum(float(count or 0) * unit for count, unit in zip(match.groups(), units, strict=True))
    return math.nan


class Deadline:
    """The end of a time limit that starts now, less a margin for the process to start and to exit."""

    def __init__(self, limit: Duration | None) -> None:
        seconds = math.inf if limit is None else seconds_in("time_limit", limit)
        if not seconds:
            raise ValueError("time_limit must be above 0; for no limit, leave it out")
        margin = min(seconds / 4, 2 + seconds / 50, 30)
        self._end = time.monotonic() + seconds - margin

    @property
    def left(self) -> float:
        """Seconds; infinite without a limit."""
        return self._end - time.monotonic()
