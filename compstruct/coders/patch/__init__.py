"""Images as small coordinate networks, priced by their learning curves (§4.2).

Only `network` and `trainer` use torch, and they are imported when a patch first needs training.
"""

from .coder import PatchCoder
from .curve import LearningCurve
from .model import PatchJoin, PatchModel

__all__ = ["LearningCurve", "PatchCoder", "PatchJoin", "PatchModel"]
