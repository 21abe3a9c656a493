import pytest

import compstruct as cs
from compstruct.io.biosequences import read_records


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
    assert [str(error).split()[1] for _, error in read_records(text, "fasta", "", None)] == [
        str(n) for n in range(2, 201, 2)
    ]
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


READS = [("r1", "ACGTACGTAC"), ("r2", "GGNTA")]
FASTQ = "@r1 1:N:0\nACGTACGTAC\n+\n@IIII+IIII\n@r2\nGGNTA\n+r2\n+@>##\n"
GENBANK = """\
LOCUS       first     10 bp    DNA     linear   PLN 21-JUN-1999
DEFINITION  See https://example.org//, and the ORIGIN of life.
VERSION     r1
FEATURES             Location/Qualifiers
     CDS             1..9
                     /translation="TYV"
ORIGIN
        1 acgtac gtac
//
LOCUS       r2         5 bp    DNA
ORIGIN      5 bp upstream
        1 ggnta
//
"""
EMBL = """\
ID   r1; SV 1; linear; mRNA; STD; PLN; 10 BP.
XX
DE   A gene.
SQ   Sequence 10 BP; 3 A; 3 C; 2 G; 2 T; 0 other;
     acgtac gtac                10
//
ID   r2    Reviewed;     5 AA.
SQ   SEQUENCE   5 AA;  500 MW;
     GGNTA
//
"""
SAVINGS = {
    "plain": lambda text: text,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "spaced": lambda text: "\n" + text.replace("\n", " \n\n"),
    "pasted": lambda text: text.replace(" ", "\xa0"),
    "titled": lambda text: "Downloaded on 3 May\n" + text,
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", ["a.txt", "a.fa"])
@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("fasta", ">r1\nACGTACGTAC\n>r2\nGGNTA\n"),
        ("fastq", FASTQ),
        ("fastq", FASTQ.replace("ACGTAC", "ACGTAC\n", 1).replace("@IIII", "@IIII\n")),
        ("genbank", GENBANK),
        ("genbank", GENBANK.removesuffix("//\n")),
        ("embl", EMBL),
    ],
    ids=range(6),
)
def test_every_format_gives_the_residues_alone(saved_as, name, format, content, saving):
    found = cs.read(saved_as(name, SAVINGS[saving](content)))
    assert [(each.name, each.sequence) for each in found] == READS
    assert {(each.format, each.unit) for each in found} == {(format, "residue")}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FASTQ[:-3], "record at line 5 lacks one quality"),
        (FASTQ[: FASTQ.index("+r2")], "record at line 5 lacks one quality"),
        (FASTQ.replace("@r2", "r2"), "line 5 should start a FASTQ record"),
        (FASTQ.replace("GGNTA", "GG0TA"), "record r2: line 6 holds '0'"),
        (FASTQ.replace("GGNTA", "").replace("+@>##", ""), "record r2: it has no residues"),
        (GENBANK[:-6], "record r2: it is cut short"),
        (GENBANK.replace("ggnta", "gg?ta"), "record r2: line 12 holds '?'"),
        (GENBANK.replace("ORIGIN      5", "CONTIG      5"), "record r2: it holds no sequence"),
        (GENBANK.replace("ggnta", "ggn"), "record r2: it has 3 residues, but its LOCUS line says 5"),
        (EMBL.replace("GGNTA", "GGNTAA"), "record r2: it has 6 residues, but its ID line says 5"),
        (EMBL[:-6], "record r2: it is cut short"),
        (EMBL.replace("ID   r2", "r2"), "record after r1: it has no ID line"),
    ],
    ids=range(12),
)
def test_damage_is_named_and_spares_the_records_before_it(saved_as, content, message):
    errors = []
    assert [each.name for each in cs.read(saved_as("a", content), on_error=errors.append)] == ["r1"]
    [error] = errors
    assert message in str(error)


@pytest.mark.parametrize("text", ["@ann\nthanks a lot\n+1\nme too", "LOCUS of control, 3 bp", "ID   please"])
def test_prose_is_not_taken_for_these_formats(record, text):
    assert record("a.txt", text).sequence == text


@pytest.mark.parametrize(
    ("residues", "placeholders", "notes"),
    [
        ("ACGTnnnnACGT", "N", ("4 placeholders (N)",)),
        ("ACRYNNGU--.W", "N-.", ("5 placeholders (N - .)",)),
        ("MNNNKLVXXE-*", "X-", ("3 placeholders (X -)",)),
        ("MNNNKLVAE", "", ()),
    ],
)
def test_unknown_residues_and_gaps_are_placeholders(record, residues, placeholders, notes):
    found, kept, skipped = (record("a.fa", f">a\n{residues}", missing=m) for m in (None, "keep", "skip"))
    assert (found.sequence, found.placeholders, found.notes) == (residues.upper(), placeholders, notes)
    assert (kept.sequence, kept.placeholders, kept.notes) == (residues.upper(), "", ())
    assert list(skipped.sequence) == [residue for residue in found.sequence if residue not in placeholders]


@pytest.mark.parametrize(
    ("name", "content", "placeholders"),
    [
        ("a.faa", ">p\nNNGNNTNNAN", ""),
        ("a.PEP", ">p\nNNGNNTNNAN", ""),
        ("a.fa", ">p\nNNGNNTNNAN", "N"),
        ("a.fa", ">p\nNNQNNNGNNNSNNNNNNNNNNGNNNTNNNNNN", ""),
        ("a.fna", ">p\nRYKMSWNRYK", "N"),
        ("a.gb", "LOCUS       p   5 aa\nORIGIN\n 1 ggnta\n//", ""),
        ("a.embl", "ID   p Reviewed; 5 AA.\nSQ   SEQUENCE\n GGNTA\n//", ""),
    ],
)
def test_a_file_that_says_what_it_holds_settles_what_n_is(record, name, content, placeholders):
    assert record(name, content).placeholders == placeholders


@pytest.mark.parametrize("size", ["900 BP.", "12 SQ.", "XXX."])
def test_an_embl_entry_without_a_sequence_says_so(record, size):
    with pytest.raises(ValueError, match="record X1: it holds no sequence"):
        record("a.embl", f"ID   X1; SV 1; linear; DNA; CON; PLN; {size}\nXX\nCO   join(A1:1..900)\n//")


def test_a_first_read_without_its_header_is_no_title(record):
    with pytest.raises(ValueError, match="should start a FASTQ record"):
        record("a.fq", "ACGT\n+\nIIII\n@r2\nACGT\n+\nIIII")
