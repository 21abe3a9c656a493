"""Measure and generate compositional structure: what appears only when parts are modelled together.

Section numbers in this package cite Elmoznino, Kasetty, Agüera y Arcas, Bengio and Lajoie,
"Defining and Generating Compositional Structure" (arXiv:2610.20922).
"""

import lazy_loader as _lazy_loader

# The names are in __init__.pyi. Loading on demand spares a program that only scores most of the package.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)
