"""Choose the reader for a text from the options given, the file's name and its content."""

from . import biosequences, dialects, json
from .number_lists import is_one_row, look_like_numbers
from .options import ReadOptions
from .signatures import refuse_text_format


def text_format(text: str, suffix: str, options: ReadOptions) -> str:
    """The value of `Record.format`. A format that is recognised but not read raises a ValueError."""
    if options.format not in (None, "json"):
        return options.format
    by_name = suffix in json.SUFFIXES
    is_json = options.format or by_name or (suffix not in dialects.SUFFIXES and json.looks_like_json(text))
    as_code = options.unit in ("line", "token") and options.column is None and options.format is None
    if is_json and not as_code:
        if json.has_a_value_per_line(text, suffix):
            return "jsonl"
        return "numbers" if not json.looks_like_json(text) and is_one_row(text, options) else "json"
    if options.unit not in (None, "char"):
        return "text"
    if options.column is not None:
        return "table"
    if suffix in dialects.SUFFIXES and options.unit is None:
        return "numbers" if is_one_row(text, options) else "table"
    refuse_text_format(text)
    if format := biosequences.format_by_content(text) or biosequences.SUFFIXES.get(suffix):
        return format
    if options.unit == "char":
        return "text"
    if dialects.find_grid(text, suffix, options) and not is_one_row(text, options):
        return "table"
    return "numbers" if options.bins or look_like_numbers(text, options) else "text"
