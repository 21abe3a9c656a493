"""One HTML page that needs no other file and no network."""

from .pages import MeasurementPage, write_runs_page
from .rendering import check_page

__all__ = ["MeasurementPage", "check_page", "write_runs_page"]
