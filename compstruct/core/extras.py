"""Optional dependencies."""

import sys
from importlib.util import find_spec


class MissingExtraError(ModuleNotFoundError):
    """A library that comes with one of the package's extras is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Raise, with the command that helps, unless all of these can be imported."""
    for module in modules:
        if sys.modules.get(module) is None and find_spec(module) is None:
            raise MissingExtraError(
                f"{extra}s need {module}, which is not installed; install the wheel again with [{extra}] "
                f'after its name, or in a clone run: pip install ".[{extra}]"',
                name=module,
            )


def require_image_extra(*modules: str) -> None:
    require_extra("image", *modules)
