import json

import pytest

import compstruct as cs
from compstruct.io import json as reader

ROWS = [{"id": 7, "text": "to be\nor not", "ids": [1, 2, 1]}, {"id": 9, "text": "né {b}", "ids": [3, 3]}]
LINES = "\n".join(map(json.dumps, ROWS))


def sequences(path, **options):
    found = [each.sequence for each in cs.read(path, **options)]
    return [each.tolist() if hasattr(each, "tolist") else each for each in found]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, LINES) for name in ("a.jsonl", "a.ndjson", "a.json", "a.txt")),
        ("a.jsonl", ("\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-16")),
        ("a.jsonl", json.dumps(ROWS)),
        ("a.json", json.dumps(ROWS)),
        ("a", json.dumps(ROWS, indent=2, ensure_ascii=False)),
    ],
    ids=range(8),
)
def test_one_field_of_each_record_is_read(saved_as, name, content):
    path = saved_as(name, content)
    for column in "text", "Text", 2:
        assert sequences(path, column=column) == ["to be\nor not", "né {b}"]
    assert sequences(path, column="text", unit="word") == [["to", "be", "or", "not"], ["né", "{b}"]]
    assert sequences(path, column="ids") == [[1, 2, 1], [3, 3]]
    assert sequences(path, column="id") == [[7, 9]]
    for options in {}, {"unit": "word"}:
        with pytest.raises(ValueError, match=r"3 fields; pick one with column=.*'id', 'text', 'ids'"):
            cs.read(path, **options)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('["a", "b c", "a"]', {}, [["a", "b c", "a"]]),
        ('{"ids": [[5, 6, 5]]}', {}, [[5, 6, 5]]),
        (json.dumps({"ids": [5, 6] * 20}), {}, [[5, 6] * 20]),
        ('{"ids": [[5, 6], [7, 8]], "mask": [[1, 1], [1, 1]]}', {"column": "ids"}, [[5, 6], [7, 8]]),
        ("[[5, 6, 5]]", {}, [[5, 6, 5]]),
        ("[[5, 6, 5], [7, 8]]", {}, [[5, 6, 5], [7, 8]]),
        ("[[5, 6], [7, 8]]", {"column": 2}, [[6, 8]]),
        ("[5, 6]\n[7, 8]", {}, [[5, 6], [7, 8]]),
        ('{"x": [0.5, null, 2.5, 1e-7]}', {"bins": 3, "missing": "skip"}, [[1, 2, 0]]),
        ('{"x": [true, false]}', {}, [[1, 0]]),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
def test_arrays_are_sequences(saved_as, name, content, options, expected):
    assert sequences(saved_as(name, content), **options) == expected


def test_a_bad_line_costs_only_itself(saved_as):
    path, errors = saved_as("a.jsonl", '{"t": "one"}\n\n{"t": "tw\n{"u": 1}\n{"t": ""}\n{"t": "six"}'), []
    found = cs.read(path, column="t", on_error=errors.append)
    assert [(each.label, each.sequence) for each in found] == [
        (f"{path}, record 1", "one"),
        (f"{path}, record 6", "six"),
    ]
    broken, absent, empty = sorted(map(str, errors))
    assert "record 3: line 3 is not valid JSON" in broken
    assert "record 4: it has no text or array in field 't'" in absent
    assert "record 5: it is empty" in empty


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[5, 6], [7, 8]]", "table's rows; pick a column"),
        ('{"x": [1, 2.5]}', "bins="),
        ('{"x": [1, null]}', "item 2 holds 'null'.*missing="),
        ('{"x": [1, "1"]}', "other things than"),
        ('{"x": {"y": "z"}}', "other things than"),
        ('{"x":\n[1, 2', "line 2 is not valid JSON"),
        ('{"x":' * 5000, "nested too deeply"),
    ],
    ids=range(7),
)
def test_what_is_no_sequence_is_refused(record, content, message):
    with pytest.raises(ValueError, match=message):
        record("a.json", content)


def test_the_first_line_may_lack_the_field(saved_as):
    path, errors = saved_as("a.txt", f'{{"id": 1}}\n{LINES}'), []
    assert sequences(path, column="ids", on_error=errors.append) == [[1, 2, 1], [3, 3]]
    assert len(errors) == 1


def test_json_is_source_code_when_it_is_cut_into_tokens(record):
    assert record("a.json", '{"a": 1}', unit="token").sequence == ["{", '"a"', ":", "1", "}"]


@pytest.mark.parametrize(
    "text", ["[1] See the note.", "{braces} and more", '["Hello" she said]', "[main]\na=1"]
)
def test_prose_in_brackets_is_text(record, text):
    assert record("a.txt", text).sequence == text


def test_one_value_has_a_size_limit(record, monkeypatch):
    monkeypatch.setattr(reader, "MOST_CHARACTERS", 10)
    with pytest.raises(ValueError, match="JSON value of over"):
        record("a.json", '["a", "b", "c"]')


def test_accents_are_composed_after_parsing(saved_as):
    path = saved_as("a.jsonl", '{"t": "a\\n\u0303 e\\u0301", "w": ["e\u0301", "\\t\u0323"]}')
    assert sequences(path, column="t") == ["a\n\u0303 é"]
    assert sequences(path, column="w") == [["é", "\t\u0323"]]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ([["a b", "c"], ["d e"]], {"unit": "word"}, {"1.1": ["a", "b"], "1.2": ["c"], "2": ["d", "e"]}),
        ([[["a b"], ["c"]]], {"unit": "char"}, {"1.1": "a b", "1.2": "c"}),
        ([["a b"], ["c d"]], {}, {"1": "a b", "2": "c d"}),
        ([[["a b"]], [["c d"]]], {}, {"1": "a b", "2": "c d"}),
        ([["open", "pay"], ["open"]], {}, {"1": ["open", "pay"], "2": ["open"]}),
    ],
)
@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_an_arrays_texts_are_measured_by_a_unit_or_if_each_stands_alone(
    saved_as, name, values, options, expected
):
    rows = [{"out": value} for value in values]
    path = saved_as(name, json.dumps(rows) if name == "a.json" else "\n".join(map(json.dumps, rows)))
    assert {each.name: each.sequence for each in cs.read(path, **options)} == expected


@pytest.mark.parametrize("content", ['["a b", "c"]', '{"out": ["a b", "c"]}', '[["a b"], ["c"]]'])
def test_so_are_the_texts_of_a_file_that_is_one_array(saved_as, content):
    assert sequences(saved_as("a.json", content), unit="word") == [["a", "b"], ["c"]]


def test_objects_are_rows_when_they_are_read_as_a_table(saved_as):
    path = saved_as("a.jsonl", '{"e": "log in"}\n{"e": 7}\n{"e": " log in "}\n{"t": 1}')
    assert sequences(path, column="e", format="table", missing="skip") == [["log in", 7, "log in"]]
    with pytest.raises(ValueError, match="line 4 holds no value"):
        cs.read(path, column="e", format="table")
