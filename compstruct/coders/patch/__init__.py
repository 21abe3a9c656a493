"""Images as small coordinate networks, priced by their learning curves (§4.2).

torch is imported only for a GPU, or for a processor on which the compiled trainer does not run.
"""

from .coder import PatchCoder
from .curve import LearningCurve
from .model import PatchJoin, PatchModel

__all__ = ["LearningCurve", "PatchCoder", "PatchJoin", "PatchModel"]
