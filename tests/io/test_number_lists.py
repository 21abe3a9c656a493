import json

import numpy as np
import pytest

IDS = [101, 7, 2054, 239, 101, 700, -3, 0] * 5 + [101]
COMMAS = ",".join(map(str, IDS))
SPELLINGS = {
    "commas": COMMAS,
    "commas and spaces": COMMAS.replace(",", ", "),
    "spaces around": COMMAS.replace(",", " , "),
    "semicolons": COMMAS.replace(",", ";"),
    "bars": COMMAS.replace(",", " | "),
    "tabs": COMMAS.replace(",", "\t"),
    "trailing": COMMAS + ",,\n",
    "quoted": '"' + COMMAS.replace(",", '","') + '"',
    "titled": "Token ids\n" + COMMAS,
    "in a sheet": "Ids" + "," * 40 + "\n,,\n" + COMMAS + "\n,,",
    "list": str(IDS),
    "tight list": f"[{COMMAS}]",
    "indented": json.dumps(IDS, indent=2),
    "scalars": str(list(np.array(IDS))),
    "tuple": str(tuple(IDS)),
    "array": repr(np.array(IDS, np.int16)),
    "printed array": str(np.array(IDS)),
    "tensor": f"tensor([{IDS}], device='cuda:0')",
    "C": f"ids = {{{COMMAS}}};",
    "R": f"ids <- c({COMMAS})",
}


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_list_reads_the_same_however_it_was_written(record, name, spelling):
    found = record(name, SPELLINGS[spelling])
    assert (found.sequence.tolist(), found.format) == (IDS, "numbers")
    assert "decimal commas" not in found.notes


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("101,200,300,400", {}, [101, 200, 300, 400]),
        ("1,2,3,4,5,\n6,7,8,9,1,\n2,3", {}, [1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3]),
        ("1 2 3 4 5\n" * 20 + "6", {"format": "numbers"}, [1, 2, 3, 4, 5] * 20 + [6]),
        ("[1, 2,\n 3, 4,\n 5, 6,\n 7, 8]", {}, [1, 2, 3, 4, 5, 6, 7, 8]),
        ("[\n" + "1, 2,\n" * 20 + "]", {}, [1, 2] * 20),
        ("1,\n2,\n3", {}, [1, 2, 3]),
        ("1,5;0,25;3", {"bins": 3}, [1, 0, 2]),
        ("1,5, 0,25, 3", {"bins": 3}, [1, 0, 2]),
        ("1,5 0,25 3", {"bins": 3}, [1, 0, 2]),
        ("1,50\n0,05\n3,25", {"bins": 3, "decimal": "comma"}, [1, 0, 2]),
        ("Height\n1,5\n0,25\n3,5", {"bins": 3}, [1, 0, 2]),
        ("1,234,567\n2,345\n6", {}, [1234567, 2345, 6]),
        ("1,,3,4", {"missing": "keep"}, [1, None, 3, 4]),
    ],
)
def test_commas_are_told_apart(record, content, options, values):
    assert list(record("a.txt", content, **options).sequence) == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ids\n1,,3,4", "line 2 holds no value"),
        ("[" + "1, " * 9 + "\n..., 2]", "line 2 holds '...'"),
        ("[[1 2]\n [3 4]]", "several brackets"),
        ("[(1, 2), (3, 4), (5, 6), (7, 8)]", "several brackets"),
        (repr(np.arange(60).reshape(20, 3)), "several brackets"),
        ("[1, 2, 3, 4, 5", "not closed"),
        ("1, 2; 3, 4; 5, 6", "no number"),
    ],
)
def test_numbers_that_are_no_plain_list_do_not_pass_for_text(record, content, message):
    with pytest.raises(ValueError, match=message):
        record("a.txt", content)


@pytest.mark.parametrize("separator", [" ", ",", ", ", "\n"])
def test_a_long_list_loses_nothing_between_its_pieces(record, separator):
    assert record("a.txt", separator.join(map(str, IDS * 4_000))).sequence.tolist() == IDS * 4_000
