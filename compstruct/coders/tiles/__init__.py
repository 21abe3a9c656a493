"""Images and grids as a grammar of rectangles that are copied, turned and mirrored."""

from .coder import TileCoder

__all__ = ["TileCoder"]
