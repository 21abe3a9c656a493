"""Source code as tokens. Pygments is imported when it is first needed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from .parsed import Parsed
from .pieces import gathered, pieces

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_GENERIC = re.compile(r"\w+|\S")
_SAMPLE = 2**12  # characters that decide between the languages that share a suffix


def tokenize(code: str, filename: str, language: str | None) -> Parsed:
    """The tokens without the space between them. In an unknown language, each word and each sign is one."""
    lexer = _lexer_for(filename, code) if language is None else lexer_named(language)
    if lexer is None or "text" in lexer.aliases:
        return Parsed(gathered(map(_GENERIC.findall, pieces(code))), "token", ("cut into words and signs",))
    return Parsed(gathered(_lexed(code, lexer)), "token", (f"lexed as {lexer.name}",))


def lexer_named(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        raise ValueError(
            f"unknown language {language!r}; name a Pygments lexer, such as python or c, or text for none"
        ) from None


def _lexer_for(filename: str, code: str) -> Lexer | None:
    from pygments.lexers import find_lexer_class_for_filename

    for name in (filename, filename.lower()):  # in that order, since .C is not .c
        if kind := find_lexer_class_for_filename(name, code[:_SAMPLE]):
            lexer: Lexer = kind()
            return lexer
    return None


def _lexed(code: str, lexer: Lexer) -> Iterator[list[str]]:
    from pygments.token import Comment, Generic, Other, String, Text

    for kind, text in lexer.get_tokens(code):
        # Lexers pass prose and directives on in lumps, which would hide all that repeats within them.
        if kind in Comment or kind in String.Doc or kind in Text or kind in Other or kind in Generic:
            yield _GENERIC.findall(text)
        else:
            yield [text] if kind in String else text.split()
