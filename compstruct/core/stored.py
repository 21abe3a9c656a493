"""Checks on JSON that was stored, and may since have been damaged or edited. Errors name the field."""

import json
import reprlib
import sys
from typing import Any, TypeVar

_Kind = TypeVar("_Kind")
_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "a string", int: "a whole number"}


def parsed(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (RecursionError, ValueError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from None


def typed(name: str, value: object, kind: type[_Kind]) -> _Kind:
    if isinstance(value, bool) or not isinstance(value, kind):
        raise ValueError(f"{name} must be {_NAMES[kind]}, not {reprlib.repr(value)}")
    return value


def finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= sys.float_info.max:
        raise ValueError(f"{name} must be a finite number, not {reprlib.repr(value)}")
    return float(value)


def check_version(version: object, newest: int) -> None:
    if finite("format_version", version) > newest:
        raise ValueError(f"it has format {version}; upgrade compstruct")
