"""Options that several commands take together, declared once."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

Command: TypeAlias = Callable[..., None]


def grouping(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Show Typer each group's options in place of the parameter of that name, which gets its result."""

    def decorate(command: Command) -> Command:
        options = {name: inspect.signature(build).parameters for name, build in groups.items()}
        flat = [
            option.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for option in (options[name].values() if name in groups else [own])
        ]

        @wraps(command)
        def run(*positional: Any, **given: Any) -> None:
            built = {
                name: build(**{option: given.pop(option) for option in options[name] if option in given})
                for name, build in groups.items()
            }
            command(*positional, **given, **built)

        run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
        run.__annotations__ = {option.name: option.annotation for option in flat}
        return run

    return decorate
