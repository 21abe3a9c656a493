"""Private copies of the neat-python modules that draw random numbers.

neat-python draws from the global `random`. Swapping that generator's state would race with other threads,
and patching neat's modules would change them for everyone in the process. So these four are executed a
second time, under names of our own, and in the copies `import random` gives a stand-in.
"""

import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from random import Random
from types import ModuleType
from typing import Any

_generator: ContextVar[Random] = ContextVar("generator")


@contextmanager
def drawing_from(generator: Random) -> Iterator[None]:
    """Within this block, and on this thread alone, the copies draw from `generator`."""
    token = _generator.set(generator)
    try:
        yield
    finally:
        _generator.reset(token)


class _RandomStandIn:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(Random, name)
        return lambda *arguments: method(_generator.get(), *arguments)


_substitutes: dict[str, Any] = {"random": _RandomStandIn()}


def _import(name: str, *arguments: Any) -> Any:
    return _substitutes[name] if name in _substitutes else builtins.__import__(name, *arguments)


def _private_copy(name: str) -> Any:
    spec: Any = find_spec(f"neat.{name}")
    module = ModuleType(f"{__name__}.{name}")
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    exec(spec.loader.get_code(spec.name), vars(module))
    _substitutes[spec.name] = sys.modules[module.__name__] = module  # where pickle looks for its classes
    return module


# Each comes after those that it imports.
attributes = _private_copy("attributes")
genes = _private_copy("genes")
genome = _private_copy("genome")
reproduction = _private_copy("reproduction")
