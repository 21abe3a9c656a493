"""Lines of CSV whose text stays text when a spreadsheet opens them."""

import re
from collections.abc import Iterable

Cell = str | int | float | None

_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# An apostrophe gets another, so that dropping the first one always gives the text back.
_FORMULA = re.compile(r"\s*[=+\-@#'\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")
_VALUE = re.compile(
    rf"(?=.*\d)(?:[\d\s.,:/+%$€£¥()-]|(?<=[\d.])[etz]|[ap]m|{_MONTH})+|\s*(?:true|false)\s*", re.I
)


def csv_line(cells: Iterable[Cell]) -> str:
    """Text is always quoted, since a spreadsheet may also split at semicolons or tabs."""
    return ",".join(
        "" if cell is None else _text(cell) if isinstance(cell, str) else repr(cell) for cell in cells
    )


def _text(text: str) -> str:
    """Quotes do not stop a formula, or 007 becoming 7 and MARCH1 a date. An apostrophe in front does."""
    if _FORMULA.match(text) or _VALUE.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"'
