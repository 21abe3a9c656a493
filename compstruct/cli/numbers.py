"""Lists of whole numbers, as they are typed."""

import re

_MOST_NUMBERS = 1_000_000
_MOST_OFFSETS = 4096


def numbers_in(option: str, text: str, *, most: int = _MOST_NUMBERS) -> list[int]:
    """The numbers in a list such as 0,3,5-7, each once, in order of appearance."""
    numbers: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)(?:\s*-\s*(\d+))?\s*", part)
        if match is None or (last := int(match[2] or match[1])) < (first := int(match[1])):
            raise ValueError(f"{option} takes numbers and rising ranges, such as 0,3,5-7, not {text!r}")
        if len(numbers) + last - first >= most:
            raise ValueError(f"{option} takes at most {most:,} numbers; give fewer")
        numbers.update(dict.fromkeys(range(first, last + 1)))
    return list(numbers)


def offsets_in(text: str | None) -> tuple[int, ...] | None:
    return None if text is None else tuple(numbers_in("--offsets", text, most=_MOST_OFFSETS))
