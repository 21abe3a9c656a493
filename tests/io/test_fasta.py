import pytest

import compstruct as cs
from compstruct.io.fasta import read_records


@pytest.mark.parametrize("name", ["a.fasta", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        ">one first > best\nACGTACGTAC\n>two\nMKV*-",
        "\n>one\r\nacgt\r\n\r\nACGTac\r\n\r\n> two\r\nMKV*-\r\n",
        ";old comment\n>one\n;another\nACGTA CGTAC \n\ufeff>two\tnote\nMKV*-\n\x1a",
    ],
)
def test_records_read_the_same_however_they_were_saved(saved_as, name, content):
    found = cs.read(saved_as(name, content))
    assert [(each.name, each.sequence) for each in found] == [("one", "ACGTACGTAC"), ("two", "MKV*-")]


def test_a_bad_record_costs_only_itself(saved_as):
    path, errors = saved_as("a.fa", "ACGTACGT\n>a\nAC\n>empty\n>bad\n;note\nAC\nA?C\n>\nGG"), []
    assert [(each.name, each.sequence) for each in cs.read(path, on_error=errors.append)] == [
        ("a", "AC"),
        ("4", "GG"),
    ]
    headless, empty, bad = map(str, errors)
    assert "before the first header" in headless
    assert "record empty: it has no residues" in empty
    assert "record bad: line 8 holds '?'" in bad


def test_lines_are_counted_once_however_many_records_are_bad():
    class Watched(str):
        scanned = 0

        def count(self, part, start, stop):
            self.scanned += stop - start
            return super().count(part, start, stop)

    text = Watched(">a\nAC?T\n" * 100)
    assert [str(error).split()[1] for _, error in read_records(text)] == [str(n) for n in range(2, 201, 2)]
    assert text.scanned <= len(text)


def test_a_title_is_passed_over(record):
    assert record("a.fa", "Sequences of 3 May\n>a\nACGT").sequence == "ACGT"


@pytest.mark.parametrize(
    "text", ["> Are you coming?\nYes and so is she", "> only a quotation", ">>> x\nTrue"]
)
def test_a_quotation_is_not_fasta(record, text):
    assert record("mail.txt", text).sequence == text


def test_a_file_without_a_header_needs_to_be_called_text(record):
    with pytest.raises(ValueError, match=r"no FASTA header.*format='text'"):
        record("a.fa", "ACGT")
    assert record("a.fa", "acgt", format="text").sequence == "acgt"
