"""Options that several commands share: the coder, the tree, and lists of numbers."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from ..api.trees import AnyTree
from ..coders.registry import BUILT_IN, DEFAULTS, PAPER, load_coder, paper_coder
from ..core.budget import BUDGET_SECONDS
from ..core.chain import ChainTree
from ..core.coder import Coder, check_kind, params_of, with_params
from ..core.objects import IMAGE, SEQUENCE, ObjectKind
from ..core.tree import BalancedTree, Tree
from ..io.sources import read_bytes

Command: TypeAlias = Callable[..., None]

_MOST_NUMBERS = 1_000_000
_MOST_OFFSETS = 4096


def value(metavar: str, help: str, *names: str) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help)


def switch(name: str, help: str) -> Any:
    """An option that is on or off."""
    return typer.Option(name, help=help, show_default=False)


AsJson = Annotated[bool, switch("--json", "Print each result as one line of JSON.")]
Workers = Annotated[int | None, value("N", "Threads to score with.  [default: all usable cores]")]
Cluster = Annotated[
    str | None,
    value("ADDRESS", "Score on the workers of this Dask scheduler: tcp://HOST:PORT."),
]
Budget = Annotated[float, value("SECONDS", "Refuse work that is estimated at more CPU time.")]

Out = Annotated[Path, value("DIR", "A new or empty folder for the run.")]
Generations = Annotated[int | None, value("N", "Generations after the starting population.")]
SearchSeed = Annotated[int | None, value("N", "The same seed gives the same run.  [default: 0]")]
SearchSeeds = Annotated[
    str | None,
    value("LIST", "A replicate for each, such as 0-9 or 0,3,5-7, in subfolders."),
]
TimeLimit = Annotated[
    str | None,
    value("TIME", "Save and exit within this time: 90s, 1h30m, 12:00:00 or 2-00:00:00."),
]
CheckpointEvery = Annotated[str, value("TIME", "The time between saves: the most that a kill can cost.")]


_NAMES = (
    f"{', '.join(BUILT_IN)}, {PAPER}, an installed coder's name, or module:Class. "
    "Settings follow after commas: context,depth=4."
)

_DEFAULTS = ", ".join(f"{name} for {kind}s" for kind, name in DEFAULTS.items())

CoderName = Annotated[
    str | None, typer.Option("--coder", metavar="NAME", help=f"{_NAMES}  [default: {_DEFAULTS}]")
]
CoderNames = Annotated[
    list[str] | None,
    typer.Option("--coder", metavar="NAME", help=f"{_NAMES} Repeat for each.  [default: built-in ones]"),
]
Exact = Annotated[bool, switch("--exact", "Use the paper's coder, with its exact method at any length.")]


def grouping(**groups: Callable[..., object]) -> Callable[[Command], Command]:
    """Let commands share a group of options, which are the parameters of a function or a class.

    Typer sees those in place of the command's parameter of the group's name, which gets the group's result.
    """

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


def typed_options(context: typer.Context) -> list[str]:
    """The options that were typed, even with their default value."""
    sources = {
        option.opts[0]: context.get_parameter_source(option.name or "") for option in context.command.params
    }
    return [name for name, source in sources.items() if source and source.name == "COMMANDLINE"]


def numbers_in(option: str, text: str, *, most: int = _MOST_NUMBERS) -> list[int]:
    """The numbers in a list such as 0,3,5-7, each once, in order of appearance."""
    numbers: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)(?:\s*-\s*(\d+))?\s*", part)
        if match is None or (last := int(match[2] or match[1])) < (first := int(match[1])):
            raise ValueError(f"{option} takes numbers and rising ranges, such as 0,3,5-7, not {text!r}")
        if len(numbers) + last - first >= most:
            raise ValueError(f"{option} takes at most {most:,} numbers; give fewer")
        numbers.update(dict.fromkeys(range(first, last + 1)))
    return list(numbers)


def offsets_in(text: str | None) -> tuple[int, ...] | None:
    return None if text is None else tuple(numbers_in("--offsets", text, most=_MOST_OFFSETS))


def named_coder(name: str | None, kind: ObjectKind = SEQUENCE) -> Coder[Any] | None:
    """A name may import code, so pass only one that the user typed."""
    return None if name is None else paper_coder(kind) if name == PAPER else load_coder(name)


def sequence_coder(coder_name: CoderName = None, exact: Exact = False) -> Coder[Any]:
    """The coder of a command that takes only sequences."""
    coder = for_sequences(named_coder(coder_name), exact=exact)
    check_kind(coder, SEQUENCE.name)
    return coder


def for_sequences(named: Coder[Any] | None, *, exact: bool) -> Coder[Any]:
    """The named coder with --exact applied. With none named, that option selects the paper's coder."""
    unnamed = paper_coder(SEQUENCE) if exact else load_coder(DEFAULTS["sequence"])
    coder = unnamed if named is None else named
    if exact and "exact" not in params_of(coder):
        raise unsupported_option("--exact", "with that setting", coder)
    return with_params(coder, exact=True) if exact else coder


def for_images(named: Coder[Any] | None, **options: object) -> Coder[Any]:
    """The named coder or else the paper's, with those options that differ from the paper's settings."""
    usual = params_of(paper_coder(IMAGE))
    given = {name: option for name, option in options.items() if option != usual[name]}
    return with_options(named or paper_coder(IMAGE), **given)


def with_options(coder: Coder[Any], **options: object) -> Coder[Any]:
    """The coder with those of --intensities, --seed and --device that were given, and that it has.

    The first two also concern the reading and the shuffles, so only --device is refused if it has none.
    """
    params = params_of(coder)
    if options.get("device") not in (None, "auto") and "device" not in params:
        raise ValueError(f"{type(coder).__name__} has no setting for --device; leave it out")
    return with_params(coder, **{name: v for name, v in options.items() if v is not None and name in params})


def intensities_of(coder: Coder[Any], option: int) -> int:
    """How many intensities to read images with: the coder's own, if it has that setting."""
    return int(params_of(coder).get("intensities", option))


def unsupported_option(option: str, ability: str, coder: Coder[Any]) -> ValueError:
    """The error for an option that needs an ability which this coder lacks and the paper's has."""
    return ValueError(
        f"{option} needs a coder {ability}, not {type(coder).__name__}; leave it out, or give --coder grammar"
    )


@dataclass
class TreeOptions:
    """The tree's options, kept as they were typed because the default tree depends on the objective."""

    tree: Annotated[
        str | None,
        value(
            "TREE",
            "balanced, chain, or nested cuts as JSON or in a file: [[0,8,20],[20,32]].  "
            "[default: no cuts under the growth coder, else balanced]",
        ),
    ] = None
    leaf: Annotated[
        int | None, value("N", "The least size of a leaf.  [default: 4 symbols, 16 on a chain; 8 pixels]")
    ] = None
    branching: Annotated[
        int | None, value("N", "The parts along each axis of a balanced join.  [default: 2]")
    ] = None
    budget: Annotated[
        float | None,
        value(
            "SECONDS",
            "Refuse a chain, shuffles or windows estimated at more CPU time.  "
            f"[default: {BUDGET_SECONDS:g} on a chain, else a day]",
        ),
    ] = None

    def chosen(self, default: str | None = None) -> AnyTree | None:
        """None if no tree was asked for, which leaves it to the coder. --leaf or --branching asks for one."""
        name = default if self.tree is None else self.tree
        if name is None and self.leaf is None and self.branching is None:
            return None
        if name is None or name == "balanced":
            return BalancedTree(leaf=self.leaf, branching=2 if self.branching is None else self.branching)
        if self.branching is not None:
            raise ValueError("--branching does nothing except on --tree balanced; leave it out")
        if name == "chain":
            return ChainTree(leaf=self.leaf, budget=BUDGET_SECONDS if self.budget is None else self.budget)
        if self.leaf is not None:
            raise ValueError("--leaf does nothing with a --tree of explicit cuts; leave one out")
        return _explicit(name)


def _explicit(given: str) -> Tree:
    """The tree of nested cuts, or of an object that has them as `cuts`, as `decompose --json` prints."""
    inline = given.lstrip().startswith("[")
    try:
        text = given if inline else read_bytes(given)
    except ValueError as error:
        raise ValueError(f"--tree takes balanced, chain, nested cuts or a file; {given!r}: {error}") from None
    try:
        saved = json.loads(text)
        return Tree.from_cuts(saved["cuts"] if isinstance(saved, dict) else saved)
    except RecursionError:
        problem = "it is nested too deeply to read; give a shallower tree, or --tree chain"
    except (json.JSONDecodeError, UnicodeError) as error:
        problem = f"this is not one JSON value ({error}); give nested cuts, such as [[0,8,20],[20,32]]"
    except KeyError:
        problem = "this object has no field cuts; give what decompose --json prints, or nested cuts"
    except (TypeError, ValueError) as error:
        problem = str(error)
    raise ValueError(f"--tree{'' if inline else ' ' + given}: {problem}")
