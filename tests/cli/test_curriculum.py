import json
import subprocess
import sys
from pathlib import Path

import pytest

import compstruct as cs
from compstruct._util.files import locked
from compstruct.analysis.history import Candidates
from tests.analysis.test_history import pages

PAGES = pages(8)


@pytest.fixture(autouse=True)
def folders(command):
    for folder, texts in {"done": PAGES[:3], "pool": [*PAGES[3:], PAGES[0]]}.items():
        Path(folder).mkdir()
        for i, text in enumerate(texts):
            Path(folder, f"{i}.txt").write_text(text)


def column(outcome, name):
    return [json.loads(line)[name] for line in outcome.out.splitlines()]


@pytest.mark.parametrize("coder", ["grammar", "growth"])
def test_count_chooses_greedily(command, coder):
    found = cs.curriculum([*PAGES[3:], PAGES[0]], order="greedy", count=3, coder=cs.load_coder(coder))
    arguments = ["curriculum", "pool", "--count", "3", "--coder", coder]
    assert column(command(*arguments, "--json"), "index") == found.order.tolist()
    out = command(*arguments).out
    assert out.startswith("3 of 6 items in a greedy")
    assert ("copied" in out) == (coder == "growth")


def test_next_reports_copies_and_ranks_them_last(command):
    arguments = ["curriculum", "done", "--next", "pool"]
    assert column(command(*arguments, "--json"), "copy_share") == [0, 0, 0, 0, 0, 1]
    lines = command(*arguments).out.splitlines()
    assert lines[0].endswith("(1 passed over as copied)")
    assert "100%" in lines[-1]
    by_bits = command(*arguments, "--max-copy", "1", "--json")
    assert column(by_bits, "bits") == sorted(
        cs.History(PAGES[:3]).gains([*PAGES[3:], PAGES[0]]), reverse=True
    )
    assert "passed over" not in command(*arguments, "--max-copy", "1").out
    assert command("curriculum", "done", "--next=done").out.startswith("every candidate")


def test_a_history_is_kept_between_calls(command):
    history, file = cs.History(PAGES[:3]), Path("my.history")
    assert command("curriculum", "done/0.txt", "--history", str(file)).status == 0
    command("curriculum", "done/1.txt", "done/2.txt", "--next", "pool", "--history", str(file))
    before = file.read_bytes()
    ranked = command("curriculum", "--next", "pool", "--history", str(file), "--json")
    assert column(ranked, "bits")[:5] == sorted(history.gains(PAGES[3:]), reverse=True)
    assert file.read_bytes() == before
    picks = [command("curriculum", "pool", "--count=2", "--history", str(file), "--json") for _ in range(2)]
    expected = cs.curriculum(PAGES[3:], order="greedy", count=4, history=history)
    assert column(picks[0], "index") + column(picks[1], "index") == expected.order.tolist()
    assert picks[1].err == "my.history: History of 7 items, 2,800 symbols\n"


@pytest.mark.parametrize("options", [["--coder=grammar"], ["--count=5"], ["--next=pool/0.txt"]])
def test_what_cannot_be_read_is_reported_and_left_out(command, options):
    Path("empty.txt").touch()
    Path("blob.bin").write_bytes(bytes(range(256)))
    status, out, err = command("curriculum", "blob.bin", "missing.txt", "done", "empty.txt", *options)
    assert [line.split(": ")[1] for line in err.splitlines()] == ["blob.bin", "missing.txt", "empty.txt"]
    clean = [option.replace("=5", "=3") for option in options]
    assert (status, out) == (2, command("curriculum", "done", *clean).out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pool --count 7", "cannot choose 7 of 6"),
        ("pool --count 0", "--count must be at least 1"),
        ("done --next pool --count 2", "do not go together"),
        ("pool --max-copy 0.5 --coder grammar", "use the growth coder"),
        ("pool --history h --coder grammar", "cannot keep a history"),
        ("pool --history h --unit word", "words cannot follow characters"),
        ("done --next pool --history h --unit byte", "bytes cannot follow characters"),
        ("pool --history done/0.txt", "another kind of file"),
        ("pool --history pool/0.txt", "is an input"),
        ("pool --history nowhere/h", "folder that exists"),
        ("--next pool --history new", "new holds none yet"),
        ("--history h", "no input"),
    ],
)
def test_bad_usage_is_one_line_and_changes_no_file(command, arguments, message):
    cs.History(PAGES[:2]).save("h")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, out, err = command("curriculum", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_a_history_that_another_call_has_changed_is_not_overwritten(command, monkeypatch):
    def meddling(*args, **kwargs):
        cs.History(["another call's"]).save("h")
        return cs.curriculum(*args, **kwargs)

    monkeypatch.setattr("compstruct.cli.curriculum.curriculum", meddling)
    assert "changed meanwhile" in command("curriculum", "done", "--history", "h").err
    assert len(cs.History.load("h")) == 1


def test_commands_that_add_to_one_history_take_turns(command):
    Path("link").symlink_to("h")
    with locked(Path("h")):
        calls = [
            subprocess.Popen(
                [sys.executable, "-m", "compstruct", "curriculum", f"pool/{i}.txt", "--history", name],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            for i, name in enumerate(["h", "h", "link"])
        ]
        assert all(call.stderr.readline().startswith(b"waiting") for call in calls)
        cs.History(PAGES[:1]).save("h")
        assert command("curriculum", "--next", "pool", "--history", "h").status == 0
    for call in calls:
        call.communicate(timeout=60)
    assert cs.History.load("h").copy_shares(PAGES[:6]).tolist() == [1, 0, 0, 1, 1, 1]
    assert not list(Path().glob(".*"))


@pytest.mark.parametrize("options", [[], ["--count=5"], ["--next=done"]])
def test_ctrl_c_saves_the_items_so_far(command, monkeypatch, options):
    add = Candidates.add_to

    def interrupted(self, history, i):
        if len(history) == 2:
            raise KeyboardInterrupt
        return add(self, history, i)

    monkeypatch.setattr(Candidates, "add_to", interrupted)
    status, _, err = command("curriculum", "pool", "--history", "h", *options)
    assert (status, err, len(cs.History.load("h"))) == (130, "h: History of 2 items, 800 symbols\n", 2)


@pytest.mark.parametrize("arguments", [["pool"], ["--next", "pool"]])
def test_a_history_refuses_another_unit(command, arguments):
    command("curriculum", "done", "--history=h", "--unit=word")
    before = Path("h").read_bytes()
    status, _, err = command("curriculum", *arguments, "--history=h", "--unit=line")
    assert (status, Path("h").read_bytes()) == (2, before)
    assert "is read by line, but the items of h by word" in err
    assert command("curriculum", *arguments, "--history=h", "--unit=word").status == 0


def test_a_history_with_no_unit_does_not_take_that_of_a_mistake(command):
    cs.History([page.split() for page in PAGES[:2]]).save("h")
    assert command("curriculum", "pool", "--history=h", "--unit=line").status == 0
    assert command("curriculum", "done", "--history=h", "--unit=word").status == 0
    assert cs.History.load("h").unit is None


@pytest.mark.parametrize("stray", [[], ["n/k"], [""]])
def test_cells_that_a_history_holds_as_text_still_match(command, stray):
    cells = [str(ord(letter)) for letter in PAGES[0]]
    cs.History([[*cells, "n/k", ""]]).save("h")  # as a mixed column was once read
    Path("a.csv").write_text("code,n\n" + "".join(f"{cell},1\n" for cell in [*cells, *stray]))
    reading = "--history=h", "--column=code", "--missing=keep", "--json"
    before = cs.History.load("h").symbols
    assert column(command("curriculum", "--next=a.csv", *reading), "copy_share")[0] > 0.99
    for _ in range(2):
        assert command("curriculum", "a.csv", *reading).status == 0
    assert cs.History.load("h").symbols == before == {*cells, "n/k", ""}
