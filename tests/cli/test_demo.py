import re
import sys
from pathlib import Path


def test_the_base_install_shows_every_coder_but_the_patch_coder(command, monkeypatch):
    for library in "neat", "numba", "torch":
        monkeypatch.setitem(sys.modules, library, None)
    status, out, _ = command("demo")
    assert status == 0
    *texts, grid = map(float, re.findall(r"score (\S+)", out))
    (prose, shuffle, loop), (grown_prose, grown_shuffle, grown_loop) = texts[::2], texts[1::2]
    assert loop > prose > 2 * shuffle
    assert grown_prose > 2 * max(grown_shuffle, grown_loop)
    assert grid > 0
    for name in "grid/best.png", "compositionality/dotplot.png", "structure/dotplot.png":
        picture = Path("demo-output", "run-1", name)
        assert picture.is_file()
        assert str(picture) in out
    assert "skipped: CPPNs need neat" in out
    page = Path(out.splitlines()[-1]).read_text(encoding="utf-8")
    assert "strings for structure" in page
    assert "grids for compositionality" in page


def test_with_the_extra_it_evolves_images_too_and_each_demo_has_its_own_folder(command):
    Path("demo-output", "run-1").mkdir(parents=True)
    status, out, _ = command("demo")
    sheet = Path("demo-output", "run-2", "images", "generations.png")
    assert (status, sheet.is_file(), str(sheet) in out) == (0, True, True)


def test_an_unusable_folder_is_refused_first(command):
    Path("taken").touch()
    status, out, err = command("demo", "--out", "taken")
    assert (status, out) == (2, "")
    assert "taken is not a folder" in err
