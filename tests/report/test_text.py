from dataclasses import replace

import pytest

import compstruct as cs
from compstruct.cli.measure import measure_one
from compstruct.cli.measure_options import MeasureOptions
from compstruct.core.view import view_of
from compstruct.io.options import ReadOptions
from compstruct.io.read import read_literals
from compstruct.report.text import profile_lines, result_lines

PROFILE = cs.profile(
    "the cat sat on the mat, and the rat sat on the hat; " * 4 + "that is that, the cat sat.", coder="grammar"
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


@pytest.mark.parametrize(
    ("source", "is_shown"),
    [
        ("the old mall", True),
        ("old mi", True),
        ("mill", False),
        ("to hold me ill", True),
        ("t_e_o_d_m_l_", False),
    ],
)
def test_a_source_is_shown_only_if_it_makes_up_half_of_the_rule(source, is_shown):
    [record] = read_literals(["abcdabcd" * 4], ReadOptions())
    result = measure_one(record, MeasureOptions(coder_name="grammar", explain=True))
    priced = cs.PricedRule(1.0, [0], 12, status="modified", source_span=(12, 12 + len(source)))
    rule = cs.JoinedRule(0, priced, view_of("the old mill" + source, lambda *_: result.coder))
    result = replace(result, explanation=[result.explanation[0]._replace(rules=[rule])])
    out = "\n".join(result_lines(result, encoding="utf-8"))
    assert (f"from  {source!r}" in out, "its source was" in out) == (is_shown, is_shown)
