"""The tree of commands, and the one place where a failure becomes a line and an exit status."""

import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import count
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand

from .._util.errors import ClusterError, LongTokensWarning, MissingExtraError, RunWarning, TooLittleTimeError
from .._version import __version__
from .output import BAD_INPUT, complain, note, say

# Each command's module, function and summary.
COMMANDS = {
    "measure": ("measure", "measure", "Measure text, code, FASTA, tables, numbers and images."),
    "evolve": ("evolve", "evolve", "Search for objects with compositional structure."),
    "resume": ("evolve", "resume", "Continue or extend a run."),
    "report": ("report", "report", "Show runs side by side on one page."),
    "decompose": ("analyses", "run_decompose", "Find the tree whose joins have the most novel structure."),
    "pairwise": ("analyses", "run_pairwise", "Compare every two inputs: novel and shared structure."),
    "curriculum": ("curriculum", "run_curriculum", "Order inputs by what each adds to those before it."),
    "coders": ("analyses", "run_coders", "Compare coders on your files or on a generated suite."),
    "demo": ("report", "demo", "Take a short tour."),
}
_LONG_TOKENS = (
    "Each long line or value counts as one symbol, and no two are equal. To find what they share, "
    "measure by --unit word or char, and give --together if they are separate inputs."
)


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


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        """An argument is listed as FILE..., where Typer would add its Python type."""
        for argument in self.params:
            if isinstance(argument, TyperArgument):
                row = f"{argument.metavar}{'...' * (argument.nargs != 1)}", argument.help
                argument.get_help_record = lambda ctx, row=row: row  # type: ignore[method-assign,misc]
        return super().get_help(ctx)


def _app(arguments: Sequence[str]) -> typer.Typer:
    """Load only the command that is named. The others are listed by their summaries, which is quicker."""
    # Plain help appears at once; Rich's takes longer to import than the rest of the program.
    app = typer.Typer(
        callback=_root,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    named = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, (module, function, summary) in COMMANDS.items():
        if name != named:
            app.command(name, short_help=summary)(lambda: None)
        elif isinstance(command := getattr(import_module(f".{module}", __package__), function), typer.Typer):
            app.add_typer(command, name=name, short_help=summary)
        else:
            app.command(name, cls=_Command, short_help=summary)(command)
    return app


def run(arguments: Sequence[str] | None) -> int:
    """Run the command line and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with _plain_warnings(), _quiet_dask(arguments):
            status = typer.main.get_command(_app(arguments)).main(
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
    """Add the error's notes, in which a run says what it has saved."""
    complain("; ".join([message, *getattr(error, "__notes__", ())]))


@contextmanager
def _quiet_dask(arguments: Sequence[str]) -> Iterator[None]:
    """Dask's many loggers print tracebacks for a lost scheduler, which a ClusterError tells in a line."""
    before = logging.root.manager.disable
    if any(argument.startswith("--cluster") for argument in arguments):
        logging.disable()  # not their levels, which importing Dask would set again
    try:
        yield
    finally:
        logging.disable(before)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Print a run's warnings as lines of their own, without Python's file and source line."""
    with warnings.catch_warnings(action="always", category=RunWarning):
        usual, turns = warnings.showwarning, count()

        def show(message: Warning | str, *details: Any) -> None:
            if isinstance(message, LongTokensWarning):
                if not next(turns):
                    note(_LONG_TOKENS)
            elif isinstance(message, RunWarning):
                complain(str(message))
            else:
                usual(message, *details)

        warnings.showwarning = show  # type: ignore[assignment]
        yield
