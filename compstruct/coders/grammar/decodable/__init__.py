"""The paper's grammars under a code that can be written and read back.

Stored bytes must decode in every later release: a change to what `messages` writes, or to the
probabilities in `entropy`, needs a new `entropy.FORMAT_VERSION` beside a reader for the old one.
"""

from .coder import DecodableCoder

__all__ = ["DecodableCoder"]
