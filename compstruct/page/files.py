"""Writing a page to its file.

Jinja2 escapes every value, and a page's security policy allows no script but its own.
"""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from .._util.files import check_target, write_output
from .._version import __version__
from ..report.figures.style import name_label, printable, rounded
from .summary import apart

_MARK = b'<meta name="generator" content="compstruct'
_SCRIPTS = ("common.js", "list.js", "map.js", "sequence.js", "image.js", "page.js")


def check_page(path: Path, sources: Iterable[str] = ()) -> None:
    """Refuse, before any work, a path that cannot be written or that holds anything but such a page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"cannot write a page to {path}; end its name in .html")
    check_target(path, sources)
    if path.exists():
        with path.open("rb") as file:
            start = file.read(512)
        if start and _MARK not in start:
            raise ValueError(f"{path} is not a compstruct page, and would be overwritten; name another file")


def write_page(path: Path, template: str, **values: Any) -> None:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "printable": printable,
        "rounded": rounded,
        "settings_line": settings_line,
        "whole": "{:,.0f}".format,
    }
    environment.globals["apart"] = apart
    folder = files(__package__) / "templates"
    style, *scripts = ((folder / name).read_text(encoding="utf-8") for name in ("page.css", *_SCRIPTS))
    script = "\n".join(scripts)
    page = environment.get_template(template).render(
        version=__version__,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **values,
    )
    write_output(path, page.encode(errors="backslashreplace"))


def settings_line(settings: Mapping[str, Any]) -> str:
    """Settings in one line, such as: compositionality, p 0.75, tree (balanced, leaf 4)."""
    return ", ".join(_setting(name, value) for name, value in settings.items() if value is not None)


def _setting(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        text = f"({name_label(settings_line(value), 400)})"
    else:
        text = f"{value:.3g}" if isinstance(value, float) else name_label(value, 60)
    return text if name == "name" else f"{name} {text}"
