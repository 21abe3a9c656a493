"""One HTML page that needs no other file and no network."""

from .measurements import MeasurementPage
from .rendering import check_page
from .searches import write_runs_page

__all__ = ["MeasurementPage", "check_page", "write_runs_page"]
