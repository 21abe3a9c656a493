"""The tree of commands, and the one place where a failure becomes a line and an exit status."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from .._version import __version__
from ..cluster import ClusterError
from ..core.extras import MissingExtraError
from ..runs.clock import TooLittleTimeError
from ..runs.notices import RunWarning
from .coders import coders
from .curriculum import curriculum
from .decompose import decompose
from .demo import demo
from .evolve import images, strings
from .measure import measure
from .output import BAD_INPUT, complain, say
from .pairwise import pairwise
from .resume import resume


def _print_version(asked: bool) -> None:
    if asked:
        say(f"compstruct {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Measure and generate compositional structure."""


evolve = typer.Typer(help="Search for objects with compositional structure.")
evolve.command()(strings)
evolve.command()(images)

# Plain help appears at once; Rich's takes longer to import than the rest of the program.
app = typer.Typer(
    callback=_root,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(measure)
app.add_typer(evolve, name="evolve")
app.command()(resume)
app.command()(coders)
app.command()(decompose)
app.command()(pairwise)
app.command()(curriculum)
app.command()(demo)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status. Typer itself turns Ctrl-C into 130."""
    try:
        with _plain_warnings(), _quiet_dask_client():
            status = typer.main.get_command(app).main(
                arguments, prog_name="compstruct", standalone_mode=False
            )
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "compstruct"
        complain(f"{error.format_message().rstrip('.')}; see '{command} --help'")
    except (ClusterError, MissingExtraError, TooLittleTimeError, ValueError) as error:
        _fail(str(error), error)
    except OSError as error:
        _fail(f"{error}; check the path, its permissions and the free space", error)
    except MemoryError as error:
        _fail("out of memory; try a smaller input, length, size or population", error)
    else:
        return int(status or 0)
    return BAD_INPUT


def _fail(message: str, error: BaseException) -> None:
    """A run notes on its errors what is saved."""
    complain("; ".join([message, *getattr(error, "__notes__", ())]))


@contextmanager
def _quiet_dask_client() -> Iterator[None]:
    """Dask logs tracebacks for a lost scheduler, which a ClusterError tells in a line."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("distributed.client")
    logger.addFilter(drop)  # not a level, which importing Dask would set again
    try:
        yield
    finally:
        logger.removeFilter(drop)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """A run's warnings as lines of their own, without Python's file and source line."""
    with warnings.catch_warnings(action="always", category=RunWarning):
        usual = warnings.showwarning

        def show(message: Warning | str, *details: Any) -> None:
            if isinstance(message, RunWarning):
                complain(str(message))
            else:
                usual(message, *details)

        warnings.showwarning = show  # type: ignore[assignment]
        yield
