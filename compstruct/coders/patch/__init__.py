"""Images as small coordinate networks, priced by their learning curves (§4.2).

torch is imported only for a GPU, or for a processor on which the compiled trainer does not run.
"""

from .coder import PatchCoder
from .pricing import PatchJoin, PatchModel
from .tasks import LearningCurve

__all__ = ["LearningCurve", "PatchCoder", "PatchJoin", "PatchModel"]
