"""The ``compstruct`` command: arguments in, calls out."""

from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    try:
        from .app import run  # here, since Ctrl-C may come while the libraries load

        return run(arguments)
    except KeyboardInterrupt:
        return 130
    except ImportError as error:  # a compiled module reports an interrupted import as its own failure
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            return 130
        raise
