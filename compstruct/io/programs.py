"""Read source files, and JSON lists of s-expressions, as syntax trees."""

from pathlib import PurePath

from .._util.errors import MissingExtraError
from ..core.program import Program
from ..core.syntax import treesitter
from ..core.syntax.symbols import check_limit
from .json import parse_json
from .records import Parsed

_SUFFIXES = {
    "python": "py pyi pyw", "sexpr": "cl el lisp lsp rkt scm sexp ss", "bash": "sh", "c": "h",
    "c-sharp": "cs", "cpp": "cc cxx hh hpp", "haskell": "hs", "javascript": "cjs js jsx mjs", "julia": "jl",
    "kotlin": "kt", "ruby": "rb", "rust": "rs", "typescript": "ts",
}  # fmt: skip
_LANGUAGES = {suffix: language for language, own in _SUFFIXES.items() for suffix in own.split()}


def read_program(text: str, name: PurePath, language: str | None) -> Parsed:
    """The trees of a text, in the given language or else the one that its file's name suggests."""
    if not (language := (language or _language_of(name)).lower()):
        raise ValueError(
            "its name does not tell its language; give --language python, sexpr, json or another"
        )
    try:
        if language == "json":
            program = Program.from_sexprs(entries := _entries(text))
            text = "\n".join(" ".join(str(entry).split()) for entry in entries)
        elif language == "sexpr":
            program = Program.from_sexprs(text)
        else:
            program = Program.from_source(text, language)
    except (MissingExtraError, TypeError) as error:
        raise ValueError(str(error)) from None
    how = (
        "s-expressions, an entry a line" if language == "json" else language.replace("sexpr", "s-expressions")
    )
    return Parsed(program, "tree", (f"parsed as {how}",), text=text)


def is_source(name: PurePath) -> bool:
    """Whether a file in a folder is code that can be parsed. JSON there is more likely to be data."""
    language = _language_of(name)
    return language in ("python", "sexpr") or (language != "json" and treesitter.has_grammar(language))


def _language_of(name: PurePath) -> str:
    """Many suffixes, such as .go, are their language's name."""
    suffix = name.suffix.lower().removeprefix(".")
    return _LANGUAGES.get(suffix, suffix)


def _entries(text: str) -> list[object]:
    check_limit(len(text), "characters")
    if not isinstance(entries := parse_json(text), list):
        raise ValueError('it is no list of s-expressions; give one such as ["(f a b)", "(g c)"]')
    return entries
