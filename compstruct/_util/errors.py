"""The package's own exceptions and warnings, and the check for optional dependencies."""

import sys
import warnings
from functools import cache
from importlib.util import find_spec

_NEEDED_BY = {
    "cppn": "CPPNs",
    "image": "patch networks on this device",
    "cluster": "clusters",
    "code": "languages other than Python",
}


class ClusterError(ConnectionError):
    """The executor, not the work, has failed."""


class TooLittleTimeError(TimeoutError):
    """The time limit came before the first generation was scored, so there is no result to return."""


class RunWarning(UserWarning):
    """The run goes on, but not quite as it would have."""


class LongTokensWarning(RunWarning):
    """Long strings, all different, were each taken for one symbol."""


class MissingExtraError(ModuleNotFoundError):
    """A library that comes with one of the package's extras is not installed."""


def warn(message: str) -> None:
    """Tell the user that a run goes on, but not quite as it would have."""
    warnings.warn(message, RunWarning, stacklevel=2)


@cache
def note_once(message: str) -> None:
    """Warn of a fact about this machine once, since every batch would otherwise repeat it."""
    warn(message)


def require_extra(extra: str, *modules: str) -> None:
    """Raise, with the command that helps, unless all of these can be imported."""
    for module in modules:
        if not is_installed(module):
            raise MissingExtraError(
                f"{_NEEDED_BY[extra]} need {module}, which is not installed; install the wheel "
                f'again with [{extra}] after its name, or in a clone run: pip install ".[{extra}]"',
                name=module,
            )


def is_installed(module: str) -> bool:
    return sys.modules.get(module) is not None or find_spec(module) is not None
