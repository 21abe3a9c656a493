"""The grammar coder's settings."""

from typing import NamedTuple


class Settings(NamedTuple):
    """The defaults are those of the paper's experiments (D.1)."""

    plain: bool = False
    repeat_every: int = 4
    repeat_candidates: int = 192
    repeat_length: int = 256
    exhaustive: int = 6
    slide: int = 10
    levenshtein: bool = False
    refine: bool = False


PAPER = Settings()
