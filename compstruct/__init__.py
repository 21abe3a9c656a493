"""Measure and generate compositional structure: what appears only when parts are modelled together.

Section numbers in this package cite Elmoznino, Kasetty, Agüera y Arcas, Bengio and Lajoie,
"Defining and Generating Compositional Structure" (arXiv:2610.20922).
"""

from importlib import import_module as _import_module

import lazy_loader as _lazy_loader

from ._util.display import Displayed as _Displayed

# The names are in __init__.pyi. Loading on demand spares a program that only scores most of the package.
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

_Displayed._to_html = lambda value: _import_module(".page.drawings", __name__).notebook_html(value)
