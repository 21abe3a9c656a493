import io
import itertools
from functools import partial
from types import SimpleNamespace

import pytest

import compstruct as cs
from compstruct._util import progress
from compstruct._util.parallel import allowing_workers
from tests.coders.grammar.test_long import prose
from tests.toy import PairCoder

CALLS = {
    "fitting": partial(cs.fit, coder="grammar"),
    "measuring": partial(cs.profile, coder="grammar"),
    "measuring windows": lambda x, **options: cs.windows(x, 5000, **options),
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """A minute passes between any two looks at the clock."""
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=itertools.count(0, 60).__next__))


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
    cs.fit(prose(10_000), coder="grammar", progress=True)
    *_, last, blank, end = terminal.getvalue().split("\r")
    assert "###] 100%" in last
    assert (blank, end) == (" " * len(last.rstrip()), "")


GROWING = [
    ("measuring", lambda x: cs.profile(x, tree=cs.ChainTree(), coder="grammar", progress=True)),
    ("measuring", lambda x: cs.profile(x, tree=cs.ChainTree(), coder=PairCoder(), progress=True)),
    ("decomposing", lambda x: cs.maximal_tree(x, grain=100, progress=True)),
    ("decomposing", lambda x: cs.maximal_tree(x, grain=100, coder="grammar", progress=True)),
    ("ordering", lambda x: cs.curriculum([x[:90], x[90:300], x[300:]], coder="grammar", progress=True)),
    ("ordering", lambda x: cs.curriculum([x[:90], x[90:300], x[300:]], order="exact", progress=True)),
    ("ordering", lambda x: cs.curriculum([x[i::4] for i in range(4)], order="greedy", progress=True)),
    ("choosing", lambda x: cs.next_item([x], [x[:50], x[50:]], coder="grammar", progress=True)),
    ("comparing", lambda x: cs.pairwise([x[:90], x[90:]], progress=True)),
]


@pytest.mark.parametrize(("label", "call"), GROWING)
def test_work_that_outgrows_its_input_shows_its_way_to_the_end(label, call, capsys, monkeypatch):
    for module in ["ordering", "pairwise"]:
        monkeypatch.setattr(f"compstruct.analysis.{module}.STEP_SYMBOLS", 1)
    with allowing_workers(1):
        call(prose(900))
    shares = [
        int(line.removeprefix(f"{label}: ").split("%")[0]) for line in capsys.readouterr().err.splitlines()
    ]
    assert shares[0] < shares[-1] == 100
