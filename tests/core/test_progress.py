import io

import pytest

import compstruct as cs
from compstruct.core import progress
from tests.coders.grammar.test_long import prose

CALLS = {
    "fitting": cs.fit,
    "measuring": cs.profile,
    "measuring windows": lambda x, **options: cs.windows(x, 5000, **options),
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for name in ("_QUIET_SECONDS", "_LOG_SECONDS", "_TERMINAL_SECONDS"):
        monkeypatch.setattr(progress, name, 0)


@pytest.mark.parametrize("label", CALLS)
def test_progress_is_shown_only_on_request_and_only_for_the_outer_task(label, capsys):
    CALLS[label](prose(10_000))
    assert capsys.readouterr() == ("", "")
    CALLS[label](prose(10_000), progress=True)
    lines = capsys.readouterr().err.splitlines()
    shares = [int(line.removeprefix(f"{label}: ").split("%")[0]) for line in lines]
    assert (shares, shares[-1]) == (sorted(shares), 100)


def test_a_bar_on_a_terminal_is_erased_at_the_end(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    cs.fit(prose(10_000), progress=True)
    *_, last, blank, end = terminal.getvalue().split("\r")
    assert "###] 100%" in last
    assert (blank, end) == (" " * len(last), "")
