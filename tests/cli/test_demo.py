import re
import sys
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
        sheet = Path("demo-output", run, "images", "generations.png")
        assert sheet.is_file()
        assert str(sheet) in out


def test_without_the_extra_the_images_are_skipped(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "neat", None)
    status, out, _ = command("demo")
    assert status == 0
    assert "4. Skipped: CPPNs need neat" in out
    assert "strings for structure" in Path(out.splitlines()[-1]).read_text(encoding="utf-8")


def test_an_unusable_folder_is_refused_first(command):
    Path("taken").touch()
    status, out, err = command("demo", "--out", "taken")
    assert (status, out) == (2, "")
    assert "taken is not a folder" in err
