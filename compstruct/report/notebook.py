"""Profiles, grammars and CPPNs as a notebook shows them: a figure above their usual text."""

from html import escape

from .._util.errors import MissingExtraError
from ..coders.common.grammar import Grammar
from ..core.profile import Profile, measured_object
from ..search import CPPN
from .page import drawings
from .page.drawings import Drawn


def as_html(value: Profile | Grammar | CPPN) -> str:
    text = f"<pre>{escape(repr(value))}</pre>"
    try:
        drawn = _figure(value)
    except MissingExtraError:
        return text
    style = "max-width:100%;background:white"
    return f'<img src="{drawn.uri}" alt="{type(value).__name__}" style="{style}">{text}'


def _figure(value: Profile | Grammar | CPPN) -> Drawn:
    if isinstance(value, Profile):
        return drawings.profile(value, measured_object(value))
    return drawings.brackets(value) if isinstance(value, Grammar) else drawings.network(value, None)
