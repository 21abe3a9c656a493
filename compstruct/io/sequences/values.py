"""Numbers as symbols: integers as they are, and any numbers in bins."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Codes
from .options import Missing, ReadOptions
from .parsed import Parsed, counted

MISSING_REMEDY = "give --missing skip to drop missing values, or --missing keep to make them a symbol"


def symbols_of_numbers(values: NDArray[Any], gaps: NDArray[np.bool_], options: ReadOptions) -> Parsed:
    """`gaps` is true where a value is missing, and `values` holds the others."""
    if not values.size:
        raise ValueError("it holds no values; check the file")
    if options.bins is None:
        parsed = Parsed(_integers(values), "value")
    else:
        bins, used = _binned(values, options.bins)
        fewer = f" of the {options.bins:,} asked for" * (used < options.bins)
        parsed = Parsed(bins, "bin", (counted(used, "bin") + fewer,))
    if options.missing is None or not gaps.any():
        return parsed
    if options.missing == "keep":
        symbols = np.full(len(gaps), None)
        symbols[~gaps] = parsed.sequence
        parsed = parsed._replace(sequence=symbols.tolist())
    return parsed.after(missing_note(int(gaps.sum()), options.missing))


def missing_note(count: int, missing: Missing) -> str:
    return f"{counted(count, 'missing value')} {'kept as a symbol' if missing == 'keep' else 'skipped'}"


def _integers(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind != "f":
        return values
    whole = (values == np.rint(values)) & (np.abs(values) < np.float64(2**63))
    if not whole.all():
        raise ValueError(
            f"it holds numbers that are not integers, such as {values[whole.argmin()]:g}; "
            "group them with --bins"
        )
    return values.astype(np.int64)


def _binned(values: NDArray[Any], bins: int) -> tuple[Codes, int]:
    """Each value's bin, from 0 up, and the number of bins used. They are as equally full as ties allow."""
    ordered = np.sort(values)
    if np.count_nonzero(rises := ordered[1:] != ordered[:-1]) < bins:
        floors = ordered[1:][rises]  # each value gets a bin of its own
    else:
        # A run of equal values that straddles a cut goes to the side that holds most of it.
        cuts = np.arange(1, bins) * len(ordered) // bins
        starts, stops = (np.searchsorted(ordered, ordered[cuts], side) for side in ("left", "right"))
        nearest = np.where(
            ((cuts - starts <= stops - cuts) & (starts > 0)) | (stops == len(ordered)), starts, stops
        )
        floors = ordered[np.unique(nearest)]
    del ordered
    return np.searchsorted(floors, values, "right").astype(np.int32), len(floors) + 1
