"""Options that several commands share: the coder, the tree, and lists of numbers."""

import inspect
import json
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from ..api.trees import AnyTree
from ..coders.registry import BUILT_IN, DEFAULTS, load_coder, paper_coder
from ..core.budget import BUDGET_SECONDS
from ..core.chain import ChainTree
from ..core.coder import Coder, check_kind, params_of, with_params
from ..core.objects import IMAGE, SEQUENCE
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


AsJson = Annotated[bool, typer.Option("--json", help="Print each result as one line of JSON.")]
Workers = Annotated[
    int | None, typer.Option(metavar="N", help="Threads to score with.  [default: all usable cores]")
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Score on the workers of this Dask scheduler: tcp://HOST:PORT."),
]
Budget = Annotated[float, value("SECONDS", "Refuse work that is estimated at more CPU time.")]

Out = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder for the run.")]
Generations = Annotated[
    int | None, typer.Option(metavar="N", help="Generations after the starting population.")
]
SearchSeed = Annotated[
    int | None, typer.Option(metavar="N", help="The same seed gives the same run.  [default: 0]")
]
SearchSeeds = Annotated[
    str | None,
    typer.Option(metavar="LIST", help="A replicate for each, such as 0-9 or 0,3,5-7, in subfolders."),
]
TimeLimit = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="Save and exit within this time: 90s, 1h30m, 12:00:00 or 2-00:00:00."),
]
CheckpointEvery = Annotated[
    str, typer.Option(metavar="TIME", help="The time between saves: the most that a kill can cost.")
]


_NAMES = (
    f"{', '.join(BUILT_IN)}, an installed coder's name, or module:Class. "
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
Size = Annotated[int, value("N", "Shrink images to N pixels on the shorter side.")]
Intensities = Annotated[int, value("N", "Quantise images to N intensities a channel.")]

TreeName = Annotated[
    str | None,
    value(
        "TREE",
        "balanced, chain, or nested cuts as JSON or in a file: [[0,8,20],[20,32]].  "
        "[default: no cuts under the growth coder, else balanced]",
    ),
]
Leaf = Annotated[
    int | None, value("N", "The least size of a leaf.  [default: 4 symbols, 16 on a chain; 8 pixels]")
]
Branching = Annotated[int | None, value("N", "The parts along each axis of a balanced join.  [default: 2]")]
ChainBudget = Annotated[
    float | None,
    value(
        "SECONDS",
        "Refuse a chain, shuffles or windows estimated at more CPU time.  "
        f"[default: {BUDGET_SECONDS:g} on a chain, else a day]",
    ),
]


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


def named_coder(name: str | None) -> Coder[Any] | None:
    """A name may import code, so pass only one that the user typed."""
    return None if name is None else load_coder(name)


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
        raise unsuited("--exact", "with that setting", coder)
    return with_params(coder, exact=True) if exact else coder


def for_images(named: Coder[Any] | None, **options: object) -> Coder[Any]:
    """The named coder or else the paper's, with those of --intensities, --seed and --device that it has.

    The first two also concern the reading and the shuffles, so only --device is refused if it has none.
    """
    coder = paper_coder(IMAGE) if named is None else named
    defaults, params = params_of(paper_coder(IMAGE)), params_of(coder)
    given = {name: option for name, option in options.items() if option != defaults[name]}
    if "device" in given and "device" not in params:
        raise ValueError(f"{type(coder).__name__} has no setting for --device; leave it out")
    changes = {name: option for name, option in given.items() if name in params}
    for name, option in changes.items():
        if params[name] not in (option, getattr(type(coder), name, defaults[name])):
            raise ValueError(f"--coder has {name}={params[name]}, but --{name} is {option}; give only one")
    return with_params(coder, **changes)


def intensities_of(coder: Coder[Any], option: int) -> int:
    """How many intensities to read images with: the coder's own, if it has that setting."""
    return int(params_of(coder).get("intensities", option))


def unsuited(option: str, ability: str, coder: Coder[Any]) -> ValueError:
    """The error for an option that needs an ability which this coder lacks and the paper's has."""
    return ValueError(
        f"{option} needs a coder {ability}, not {type(coder).__name__}; leave it out, or give --coder grammar"
    )


class TreeOptions:
    """The tree's options, kept as they were typed because the default tree depends on the objective."""

    def __init__(
        self,
        tree: TreeName = None,
        leaf: Leaf = None,
        branching: Branching = None,
        budget: ChainBudget = None,
    ) -> None:
        self._name, self.budget = tree, budget
        given = {"leaf": leaf, "branching": branching, "budget": budget}
        self._options: dict[str, Any] = {name: option for name, option in given.items() if option is not None}

    def chosen(self, default: str | None = None, *, has_other_costs: bool = False) -> AnyTree | None:
        """None if no tree was asked for, which leaves it to the coder. --leaf or --branching asks for one.

        With `has_other_costs`, --budget is of use on any tree.
        """
        name = default if self._name is None else self._name
        if name is None and not self._options.keys() & {"leaf", "branching"}:
            if self.budget is not None and not has_other_costs:
                raise ValueError("--budget does nothing without --tree chain; give both, or neither")
            return None
        name = "balanced" if name is None else name
        own = {"balanced": ["leaf", "branching"], "chain": ["leaf", "budget"]}.get(name, [])
        options = dict(self._options)
        if has_other_costs and "budget" not in own:
            options.pop("budget", None)
        for option in options:
            if option not in own:
                tree = f"--tree {name}" if own else "a --tree of explicit cuts"
                raise ValueError(f"--{option} does nothing with {tree}; leave one out")
        if not own:
            return _explicit(name)
        return ChainTree(**options) if name == "chain" else BalancedTree(**options)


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
