"""Cut text into characters, words, lines or the tokens of source code.

Long texts are cut a piece at a time, so that millions of small strings never exist at once.
Pygments is slow to import, so it is imported only when source code is read.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from .records import Parsed

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_PIECE = 2**18  # characters
_SAMPLE = 2**12  # characters that decide between the languages that share a suffix
_NEWLINE = re.compile("\n")
_SPACE = re.compile(r"\s")
# Scripts with no spaces between words: Thai, Lao, Tibetan, Burmese, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_MEAN_WORD = 4  # letters of those scripts; a text that was cut into words has fewer
_OPERATORS = "== != <> <= >= <=> === !== && || ++ -- ** // << >> >>> -> => :: := ?. ?? += -= *= /= %= &= |="
_OPERATORS += " ^= @= **= //= <<= >>= >>>= ??="
_NO_OPERATORS = {  # signs that stand side by side without being one operator: x[::2], **pointer, List<>
    "python": {"::", "++", "--"},
    "java": {"<>"},
    **{name: {"**", "<>"} for name in ("c", "cpp", "cuda", "objective-c", "csharp", "go", "rust")},
    **{name: {"<>", "//"} for name in ("html", "xml")},
}


def split_text(text: str, filename: str, unit: str | None, language: str | None) -> Parsed:
    match unit:
        case "word":
            _refuse_unspaced(text[:_SAMPLE].split())
            return Parsed(interned(piece.split() for piece in pieces(text)), "word", text=text)
        case "line":
            return Parsed(interned(lines(text)), "line", text=text)
        case "token":
            return _tokenize(text, filename, language)._replace(text=text)
    return Parsed(text, "char", text=text)


def _refuse_unspaced(words: list[str]) -> None:
    letters = "".join(filter(str.isalpha, "".join(words)))
    unspaced = len(re.findall(f"[{_UNSPACED}]", letters))
    if 2 * unspaced > len(letters) and unspaced > _MEAN_WORD * sum(not word.isascii() for word in words):
        raise ValueError("its script has no spaces between words; give --unit char, or put spaces in")


def _word_or_sign(text: str) -> re.Pattern[str]:
    """A token in no particular language. Marks, such as vowel signs, stay with what they follow."""
    marks = "".join(sorted(c for c in set(text) if unicodedata.category(c)[0] == "M")) + "\u200c\u200d"
    return re.compile(rf"(?:[^\W{_UNSPACED}]++[{marks}]*+)++|\S[{marks}]*+")


def lines(text: str) -> Iterator[list[str]]:
    """`text.split("\\n")`, in batches."""
    return (piece.split("\n") for piece in pieces(text, _NEWLINE))


def pieces(text: str, separator: re.Pattern[str] = _SPACE) -> Iterator[str]:
    """The text, cut at some of its separators, which are dropped."""
    start = 0
    while cut := separator.search(text, start + _PIECE):
        yield text[start : cut.start()]
        start = cut.end()
    yield text[start:]


def interned(batches: Iterable[list[str]]) -> list[str]:
    """All the tokens in one list. Equal tokens share one object, which saves memory."""
    known: dict[str, str] = {}
    tokens: list[str] = []
    for batch in batches:
        tokens += map(known.setdefault, batch, batch)
    return tokens


def _tokenize(code: str, filename: str, language: str | None) -> Parsed:
    """The tokens without the space between them. In an unknown language, each word and each sign is one."""
    lexer = _lexer_for(filename, code) if language is None else lexer_named(language)
    if lexer is None or "text" in lexer.aliases:
        tokens = interned(map(_word_or_sign(code).findall, pieces(code)))
        return Parsed(tokens, "token", ("cut into words and signs",))
    return Parsed(interned(_lexed(code, lexer)), "token", (f"lexed as {lexer.name}",))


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
    from pygments.token import Comment, Generic, Operator, Other, Punctuation, String, Text

    operators = set(_OPERATORS.split()).difference(*(_NO_OPERATORS.get(alias, ()) for alias in lexer.aliases))
    generic = _word_or_sign(code)
    operator = ""  # many lexers give an operator such as -> a character at a time
    for kind, text in lexer.get_tokens(code):
        is_sign = (kind in Operator or kind in Punctuation) and not any(map(str.isspace, text))
        if is_sign and operator + text in operators:
            operator += text
            continue
        if operator:
            yield [operator]
        operator = text if is_sign else ""
        # Lexers pass prose and directives on in lumps, which would hide all that repeats within them.
        if kind in Comment or kind in String.Doc or kind in Text or kind in Other or kind in Generic:
            yield generic.findall(text)
        elif not is_sign:
            yield [text] if kind in String else text.split()
    if operator:
        yield [operator]
