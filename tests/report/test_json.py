import compstruct as cs
from compstruct.cli.measure import measure_one
from compstruct.cli.measure_options import MeasureOptions
from compstruct.report.json import result_fields
from tests.cli.test_measure_batches import TEXT, record


def joins_of(text, coder="grammar", **options):
    result = measure_one(record(text), MeasureOptions(coder_name=coder, explain=True, **options))
    return result_fields(result)["joins"]


def test_the_leading_joins_come_with_their_costliest_rules():
    expected = cs.profile(TEXT, coder="grammar").joins.top(4)
    for shown, join in zip(joins_of(TEXT, top="4", rules=1), expected, strict=True):
        assert (shown["span"], sum(shown["counts"].values())) == (join.span, len(join.rules))
        assert [rule["status"] for rule in shown["rules"]] == [s for s, n in shown["counts"].items() if n]
        for rule in shown["rules"]:
            assert rule["bits"] == max(other.bits for other in join.rules if other.status == rule["status"])
            assert all(TEXT.startswith(rule["text"], position) for position in rule["positions"])


def test_rules_are_bounded_and_say_what_they_cut():
    rules = [rule for join in joins_of(TEXT * 2, top="99", rules=99) for rule in join["rules"]]
    assert max(len(rule["text"]) for rule in rules) == 200 < max(rule["length"] for rule in rules)
    assert max(len(rule["positions"]) for rule in rules) == 20 < max(rule["uses"] for rule in rules)


CALLS = []


class Counted(cs.GrammarCoder):
    def explain_joins(self, codes, tree, joins, *, boundaries):
        CALLS.append(len(joins))
        return super().explain_joins(codes, tree, joins, boundaries=boundaries)


def test_all_joins_are_explained_in_one_call_of_the_coder():
    joins_of(TEXT, f"{__name__}:Counted", top="4", rules=1)
    assert CALLS == [4]
