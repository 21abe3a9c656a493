"""Text as characters, words, lines or tokens."""

from .code import tokenize
from .options import ReadOptions
from .parsed import Parsed
from .pieces import gathered, lines, words


def split_text(text: str, filename: str, options: ReadOptions) -> Parsed:
    match options.unit:
        case "word":
            return Parsed(gathered(words(text)), "word")
        case "line":
            return Parsed(gathered(lines(text)), "line")
        case "token":
            return tokenize(text, filename, options.language)
    return Parsed(text, "char")
