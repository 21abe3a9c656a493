"""A file's content as sequences: `formats` picks a reader, and each format has a module."""

from .formats import records_in_bytes, records_in_literal
from .options import ReadOptions

__all__ = ["ReadOptions", "records_in_bytes", "records_in_literal"]
