import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import compstruct as cs
from compstruct.cli.app import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted(ROOT.glob("csrc/*/README.md"))]


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    """First the commands that stand after a `$`, and then the Python."""
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^\$ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE):
        program, *arguments = shlex.split(command)
        start = {"python": [sys.executable], "compstruct": [sys.executable, "-m", "compstruct"]}[program]
        subprocess.run([*start, *arguments], check=True)
    names = {"__name__": "__main__"}
    for example in examples(page):
        exec(compile(example, page.name, "exec", dont_inherit=True), names)
    assert "cs" in names


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        (page.parent / target if target else page, anchor)
        for page in PAGES
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        )
    ]
    assert links
    assert [(path, at) for path, at in links if not path.exists() or (at and at not in anchors(path))] == []


def test_the_reference_has_every_public_name_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in [*cs.__all__, *COMMANDS] if f"`{name}`" not in reference] == ["__version__"]
