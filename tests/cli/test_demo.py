import re
import sys
from pathlib import Path

import compstruct as cs
from compstruct.cli.report import _hierarchy_lines


def test_the_base_install_shows_the_default_coders_of_strings_and_grids(command, monkeypatch):
    for library in "neat", "numba", "torch":
        monkeypatch.setitem(sys.modules, library, None)
    status, out, _ = command("demo")
    assert status == 0
    prose, shuffle, loop, grid = map(float, re.findall(r"score ([\d.]+)", out))
    assert prose > 2 * max(shuffle, loop)
    assert (
        re.findall(r"^best .* under the (.*)$", out, re.MULTILINE)[1:]
        == ["growth coder (distinct=false)"] * 2
    )
    assert grid > 0
    assert re.search(r"def R\d+\(p1.*\):\n +def ", out)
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


def test_a_bred_string_is_shown_as_phrases_made_of_words():
    phrase = "abcde" + "xyzw" + "fghij" + "abcde"
    assert list(_hierarchy_lines(cs.fit(f"{phrase}1fghij2{phrase}3abcde4fghij"))) == [
        "  word     4 times  (fghij)",
        "  word     5 times  (abcde)",
        "  phrase   2 times  [(abcde)xyzw(fghij)(abcde)]",
        "  the whole string  [(abcde)xyzw(fghij)(abcde)] 1 (fghij) 2 [(abcde)xyzw(fghij)(abcde)] 3 (abcde) 4",
        "                    (fghij)",
    ]


def test_an_unusable_folder_is_refused_first(command):
    Path("taken").touch()
    status, out, err = command("demo", "--out", "taken")
    assert (status, out) == (2, "")
    assert "taken is not a folder" in err
