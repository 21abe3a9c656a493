import compstruct as cs
from compstruct.report.text import profile_lines

PROFILE = cs.profile(
    "the cat sat on the mat, and the rat sat on the hat; " * 4 + "that is that, the cat sat."
)


def test_each_level_has_a_row_finest_first():
    summary, _, *rows = profile_lines(PROFILE, encoding="utf-8")
    assert f"score {PROFILE.score:.4f}" in summary
    assert [row.split()[1] for row in rows] == ["16", "8", "4", "2", "1"]
    assert [row.split()[2] for row in rows] == [f"{value:.4f}" for value in PROFILE.levels]
    assert any("█" in row for row in rows)


def test_bars_are_to_scale_and_plain_where_the_encoding_has_no_blocks():
    table = "\n".join(profile_lines(PROFILE, encoding="ascii"))
    assert table.isascii()
    full = max(1, PROFILE.levels.max())
    assert [row.count("#") for row in table.splitlines()[2:]] == [
        round(40 * v / full) for v in PROFILE.levels
    ]
