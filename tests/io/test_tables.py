import csv

import pytest

TABLE = "id,event,cost\n1,open,2.5\n2,pay,1000.25\n3,open,0.5\n4,shut,7"
SEMICOLONS = TABLE.replace(",", ";").replace(".", ",")
SAVINGS = {
    "plain": TABLE,
    "tabs": TABLE.replace(",", "\t"),
    "bars": TABLE.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1000", "1.000"),
    "currency": TABLE.replace("1000.25", '"$1,000.25"'),
    "hint": "sep=;\n" + SEMICOLONS,
    "title": "Costs, 2024\n\n" + SEMICOLONS,
    "padded title": "Costs,,\n,,\n" + TABLE,
    "empty rows": TABLE.replace("\n", "\n\n,,\n"),
    "spaces": TABLE.replace(",", " , "),
    "quotes": '"' + TABLE.replace(",", '","').replace("\n", '"\n"') + '"',
    "trailing delimiters": TABLE.replace("\n", ",\n"),
    "totals": TABLE + "\nTotal,,1010.25\n,,\n",
    "capitals": TABLE.replace("event,cost", "Event,COST"),
    "Excel's Unicode": TABLE.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_columns_read_the_same_however_they_were_saved(record, saving):
    for column in ("event", 2, "2"):
        assert record("a.csv", SAVINGS[saving], column=column).sequence == ["open", "pay", "open", "shut"]
    assert record("a.csv", SAVINGS[saving], column="cost", bins=4).sequence.tolist() == [1, 3, 0, 2]


def test_the_notes_say_what_was_inferred(record):
    assert record("a.csv", SAVINGS["title"], column=3, bins=2).notes == (
        "column 'cost'",
        "separated by semicolons",
        "1 title row skipped",
        "decimal commas",
        "2 bins",
    )


@pytest.mark.parametrize(
    ("content", "options", "symbols"),
    [
        ("1,a\n2,b\n1,c", {"column": 2}, ["a", "b", "c"]),
        ("a,x\nb,x\nc,y", {"column": 1}, ["a", "b", "c"]),
        ("n\n1\n1.0\n+2", {}, [1, 1, 2]),
        ("Title\n\nn\n1\n2", {}, [1, 2]),
        ("Title\nword\na\nb", {"column": "word"}, ["a", "b"]),
        ("n\n2,5\n1,5\n2,25", {"bins": 3}, [2, 0, 1]),
        ("2,5\n1,5\n2,25", {"bins": 3, "decimal": "comma"}, [2, 0, 1]),
        ("code\n01\n001\n1", {}, ["01", "001", 1]),
        ("n\n(5)\n6-\n\uff17", {}, [-5, -6, 7]),
        ("a,b\nx y,1\nx\xa0y,2", {"column": "a"}, ["x y", "x y"]),
        ("a,b\nsum,1\nmean,2\nsum,3", {"column": "b"}, [1, 2, 3]),
        ("op,n\nmin,1\nmax,2\nsum,7", {"column": "op"}, ["min", "max", "sum"]),
        ("op,n,m\nmin,1,2\nmax,2,2\nsum,3,9", {"column": "op"}, ["min", "max", "sum"]),
        ("op,n\nmin,50000\nmax,50000\nsum,100001", {"column": "op"}, ["min", "max", "sum"]),
        ("op,n\nmin,0\nmax,0\nsum,0", {"column": "op"}, ["min", "max", "sum"]),
        ("op,n,m\nmin,1,2\nmax,2,2\nsum,3,4", {"column": "op"}, ["min", "max"]),
        ("event,\nopen,\npay,", {"column": "event"}, ["open", "pay"]),
        (",n\n0,5\n1,6", {"column": "n"}, [5, 6]),
        ("id,2020\na,5\nb,6", {"column": "2020"}, [5, 6]),
        ('a,b\n"x,\n""y""",1\nz,2', {"column": "a"}, ['x,\n"y"', "z"]),
        ('a\tb\n"\t1\nx\t2\n"\t3', {"column": "a"}, ['"', "x", '"']),
        ("a,b,c\n1,2\n3,4\n5,6,7", {"column": "b"}, [2, 4, 6]),
        ("a b\n1 2\n3  4", {"column": "b", "delimiter": "space"}, [2, 4]),
    ],
)
def test_unusual_tables(record, content, options, symbols):
    assert list(record("a.csv", content, **options).sequence) == symbols


@pytest.mark.parametrize(
    ("content", "given", "message", "remedy", "symbols"),
    [
        ("a,b\n1,2\n3,4", {}, "2 columns.*'a', 'b'", {"column": "b"}, [2, 4]),
        ("a,b\n1,2\n3,4", {"column": 3}, "no column 3", {"column": 1}, [1, 3]),
        ("a,a\n1,2\n3,4", {"column": "a"}, "columns 1 and 2", {"column": 2}, [2, 4]),
        ("x,1\na,2\nb,4", {"column": "1", "header": True}, "'#2'", {"column": "#2"}, [2, 4]),
        ("a,b\nc,d\ne,f", {"column": 1}, "header=False", {"header": False}, ["a", "c", "e"]),
        (
            "a,b\n1,x\n\n2,\n3",
            {"column": "b"},
            "line 4 holds no value",
            {"missing": "keep"},
            ["x", None, None],
        ),
        ("a,b\n1,5\n2,n/a\n3,6", {"column": "b"}, "line 3 holds 'n/a'", {"missing": "skip"}, [5, 6]),
        ("a;b\nx;1.500\ny;2", {"column": "b"}, "line 2 holds '1.500'", {"decimal": "comma"}, [1500, 2]),
        ("my,title\na,b\n1,2\n3,4", {"column": 2}, "skip=", {"skip": 1}, [2, 4]),
        ("a,b\n1,2\n3,x", {"column": "b", "bins": 2}, "line 3 holds 'x'", {"bins": None}, [2, "x"]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(record, content, given, message, remedy, symbols):
    with pytest.raises(ValueError, match=message):
        record("a.csv", content, **given)
    assert list(record("a.csv", content, **given | remedy).sequence) == symbols


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7", "line 3 has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6', "line 3 has a stray or unclosed quote"),
        ("a,b", "fewer than two rows"),
    ],
)
def test_broken_tables_are_refused(record, content, message):
    with pytest.raises(ValueError, match=message):
        record("a.csv", content, column="b")


def test_a_spoilt_number_is_named_and_not_taken_for_a_header(record):
    content = "n\n#DIV/0!\n" + "1\n2\n" * 10
    with pytest.raises(ValueError, match="line 2 holds '#DIV/0!'"):
        record("a.csv", content, column="n", bins=2)
    assert "compared as text, since line 2 holds '#DIV/0!'" in record("a.csv", content, column="n").notes[-1]


def test_a_long_cell_is_read_and_the_csv_module_is_left_as_it_was(record):
    limit = csv.field_size_limit()
    assert record("a.csv", f"a,b\n{'x' * (limit + 1)},1\ny,2", column="b").sequence.tolist() == [1, 2]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("cells", "symbols", "note"),
    [
        ("$5 €5 5%", ["$5", "€5", "5%"], "as text, since its numbers have different units, $ and € and %"),
        ("$5 5 -$6", [5, 5, -6], "$ signs ignored"),
        ("1E1 10 1E2 100", ["1E1", 10, "1E2", 100], "since line 2 holds '1E1', which may be a code"),
    ],
)
def test_spellings_are_never_merged_without_a_note(record, cells, symbols, note):
    found = record("a.csv", "\n".join(["n", *cells.split()]))
    assert list(found.sequence) == symbols
    assert note in found.notes[-1]


def test_different_units_are_not_binned_together(record):
    with pytest.raises(ValueError, match=r"different units.*bins="):
        record("a.csv", "n\n$5\n€6", bins=2)


def test_a_long_column_loses_nothing_between_its_batches(record):
    content = "id,n\n" + "".join(f"a,{n}\n" for n in range(70_000))
    assert record("a.csv", content, column="n").sequence.tolist() == list(range(70_000))


@pytest.mark.parametrize("spelling", ["{}", "{}.0", "${}", "+{}"])
@pytest.mark.parametrize("stray", ["?", "007", "1E1", "unknown"])
def test_a_stray_cell_changes_no_other_symbol(record, spelling, stray):
    content = "id,n\n" + "a,\na,NA\n" + "".join(f"a,{spelling.format(n % 7)}\n" for n in range(40))
    clean = record("a.csv", content, column="n", missing="keep").sequence
    assert record("b.csv", f"{content}a,{stray}", column="n", missing="keep").sequence == [*clean, stray]


def test_codes_that_are_equal_only_as_numbers_stay_apart(record):
    assert (
        len(set(record("a.csv", "code\n" + "250\n250.0\n250.00\n" * 5 + "V01", column="code").sequence)) == 4
    )


def test_verse_that_counts_is_no_table(record):
    verse = "{0} bottles of beer on the wall, {0} bottles of beer.\nTake one down, {1} bottles of beer.\n"
    song = "\n".join(verse.format(n, n - 1) for n in range(99, 1, -1)).strip()
    assert record("song.txt", song).sequence == song
