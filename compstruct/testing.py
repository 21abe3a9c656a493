"""For the test suites of other people's coders."""

from .bench.contract import check_coder

__all__ = ["check_coder"]
