"""The options that say how a sequence is read, and the checks on them."""

from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeAlias, get_args

from .._util.checks import whole_number
from .tokens import lexer_named

Unit: TypeAlias = Literal["char", "word", "line", "byte", "token", "tree"]
Format: TypeAlias = Literal["text", "fasta", "fastq", "genbank", "embl", "table", "numbers", "json", "npy"]
Missing: TypeAlias = Literal["skip", "keep"]
DecimalMark: TypeAlias = Literal["point", "comma"]

_RESIDUES = {"fasta", "fastq", "genbank", "embl"}
_JSON = {"json", "jsonl"}
APPLIES_TO = {
    "format": {"text", "bytes", "table", "numbers", "npy", *_RESIDUES, *_JSON},
    "unit": {"text", "bytes", *_RESIDUES, *_JSON},
    "language": {"text", *_JSON},
    "encoding": {"text", "table", "numbers", *_RESIDUES, *_JSON},
    "column": {"table", "npy", *_JSON},
    "group": {"table", *_JSON},
    "bins": {"table", "numbers", "npy", *_JSON},
    "missing": {"table", "numbers", "npy", *_RESIDUES, *_JSON},
    "decimal": {"table", "numbers"},
    "delimiter": {"table"},
    "header": {"table"},
    "skip": {"table", "numbers"},
}
"""For each option, the values of `Record.format` to which it applies."""

_UNIT_SCOPES = {"byte": {"bytes"}, "tree": {"text"}}
_CHOICES = {"unit": Unit, "format": Format, "missing": Missing, "decimal": DecimalMark}
_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`read`'s options, checked once. An option that is None is inferred from the file."""

    unit: Unit | None = None
    column: str | int | None = None
    group: str | int | None = None
    bins: int | None = None
    format: Format | None = None
    encoding: str | None = None
    language: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    skip: int | None = None
    missing: Missing | None = None
    decimal: DecimalMark | None = None
    exclude: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *get_args(choices)):
                raise ValueError(f"unknown {name} {value!r}; choose among {', '.join(get_args(choices))}")
        for name, least, most in [("bins", 2, 2**24), ("skip", 0, 10**6), ("column", 1, None)]:
            value = getattr(self, name)
            if value is not None and not (name == "column" and isinstance(value, str)):
                object.__setattr__(self, name, whole_number(name, value, least=least, most=most))
        if not isinstance(self.header, bool | None):
            raise TypeError(f"header must be True, False or None, not {self.header!r}")
        if self.delimiter is not None:
            object.__setattr__(self, "delimiter", _delimiter(self.delimiter))
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.language is not None:
            if self.unit not in ("token", "tree"):
                raise ValueError(
                    "--language does nothing without --unit token or tree; give both, or neither"
                )
            if self.unit == "token":
                lexer_named(self.language)
        self._check_agreement()

    def _check_agreement(self) -> None:
        """Any two options must have a format to which both apply."""
        scopes = {f"--{name}": scope for name, scope in APPLIES_TO.items() if getattr(self, name) is not None}
        if self.unit not in (None, "char"):
            del scopes["--unit"]
            scopes[f"--unit {self.unit}"] = _UNIT_SCOPES.get(self.unit, {"text", *_JSON})
        if self.unit is not None and self.bins is not None:
            raise ValueError("--unit and --bins do not go together; leave one out")
        if self.group is not None and (self.column is None or self.unit is not None):
            raise ValueError("--group needs --column, which names the events, and takes no --unit")
        if self.format is not None:
            del scopes["--format"]
            scopes[f"--format {self.format}"] = {self.format}
        for first, second in product(scopes, repeat=2):
            if not scopes[first] & scopes[second]:
                raise ValueError(f"{first} and {second} do not go together; leave one out")


def _delimiter(given: str) -> str:
    delimiter = _DELIMITERS.get(given, given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"delimiter must be one character, tab or space, not {given!r}")
    return delimiter


def _check_encoding(name: str) -> None:
    try:
        "a".encode(name)  # base64 and its like are codecs, but not of text
    except (LookupError, UnicodeError):
        raise ValueError(f"unknown encoding {name!r}; name one such as utf-8, cp1251 or shift_jis") from None
