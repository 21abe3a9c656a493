import re
from pathlib import Path


def test_the_text_beats_its_shuffle_and_each_demo_has_its_own_pictures(command):
    for run in ("run-1", "run-2"):
        status, out, _ = command("demo")
        assert status == 0
        text, shuffle = map(float, re.findall(r"score (\S+)", out))
        assert text > 2 * shuffle
        for objective in ("compositionality", "structure"):
            picture = Path("demo-output", run, objective, "dotplot.png")
            assert picture.is_file()
            assert str(picture) in out


def test_an_unusable_folder_is_refused_first(command):
    Path("taken").touch()
    status, out, err = command("demo", "--out", "taken")
    assert (status, out) == (2, "")
    assert "taken is not a folder" in err
