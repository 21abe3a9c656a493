"""Questions asked with the measure."""

from .nulls import Significance, significance
from .tracks import Windows, windows

__all__ = ["Significance", "Windows", "significance", "windows"]
