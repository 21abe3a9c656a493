import gzip
import io
import pickle
import tarfile
import wave
import zipfile

import numpy as np
import pytest

from .files import saved

WORDS = b"a few words, and then the same few words\n" * 200


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, WORDS[:200])
    return file.getvalue()


def tarred():
    member = tarfile.TarInfo("words.txt")
    member.size = len(WORDS)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(WORDS))
    return file.getvalue()


def recorded():
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(WORDS)
    return file.getvalue()


XES = b'<?xml version="1.0"?>\n<!-- a > b -->\n<log xes.version="1.0">\n<trace><event/></trace>\n</log>'
FLAT = np.full((64, 64, 3), 200, np.uint8)
REFUSED = {
    "zip.*unpack": zipped("words.txt"),
    "tar.*unpack": gzip.compress(tarred()),
    "gzip.*unpack": gzip.compress(gzip.compress(WORDS)),
    "Zstandard.*unpack": b"\x28\xb5\x2f\xfd\x00\x58" + WORDS,
    "PDF.*text": b"%PDF-1.4\n" + WORDS,
    "rtf.*text": b"{\\rtf1\\ansi " + WORDS,
    "xlsx.*CSV": zipped("[Content_Types].xml", "_rels/.rels", "xl/workbook.xml"),
    "Parquet.*CSV": b"PAR1\x15\x04" + WORDS + b"PAR1",
    "npz.*numpy.save": written(lambda file: np.savez(file, ids=np.arange(9))),
    "pickle.*numpy.save": pickle.dumps(WORDS.decode()),
    "MIDI.*notes": b"MThd\0\0\0\6" + WORDS,
    "WAV.*samples": recorded(),
    "BAM.*FASTA": gzip.compress(b"BAM\1" + WORDS),
    "bmp.*PNG": saved(FLAT, "BMP"),
    "Netpbm.*PNG": saved(FLAT, "PPM"),
    "SAM.*FASTA": b"@HD\tVN:1.6\nr1\t0\tchr1\t7\t60\t4M\t*\t0\t0\tACGT\tIIII",
    "VCF.*CSV": b"##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5",
    "Clustal.*FASTA": b"CLUSTAL W (1.83) multiple sequence alignment\n\na  ACGT\nb  AC-T",
    "Stockholm.*FASTA": b"# STOCKHOLM 1.0\na ACGT\n//",
    "Life RLE.*numpy": b"#N Glider\n#C "
    + WORDS.replace(b"\n", b" ")
    + b"\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!",
    "Life files.*numpy": b"!Name: Glider\n.O.\n..O\nOOO",
    "XES.*CSV": gzip.compress(XES),
    "MusicXML.*notes": b'<?xml version="1.0"?>\n<!DOCTYPE score-partwise>\n<score-partwise version="4.0">',
    "Python.*JSON": repr(["to", "be"] * 9).encode(),
    "PHYLIP.*FASTA": b" 2 12\nhuman     ACGTACGTACGT\nmouse     ACGTAC-TACGT",
}


@pytest.mark.parametrize("message", REFUSED)
@pytest.mark.parametrize("name", ["a", "a.txt"])
def test_a_format_that_is_not_read_is_refused_by_name(record, name, message):
    with pytest.raises(ValueError, match=message):
        record(name, REFUSED[message])


def test_a_refused_format_can_still_be_measured_on_request(record):
    assert record("a", REFUSED["PDF.*text"], format="text").sequence.startswith("%PDF")
    assert record("a", REFUSED["zip.*unpack"], unit="byte").sequence == REFUSED["zip.*unpack"]


@pytest.mark.parametrize(
    "start",
    ["GIF89a", "II*", "RIFF....WEBPVP8", "BM", "P6\n", "MZ", "CWS", "ID3", "BZh", "%!", "PAR1"],
)
@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16-le"])
def test_words_that_begin_like_a_binary_format_are_text(record, start, encoding):
    text = f"{start} is how such a file begins"
    assert record("a", text.encode(encoding)).sequence == text


def test_an_event_log_in_xml_is_no_table(record):
    with pytest.raises(ValueError, match="XES files"):
        record("a.xes", XES, column="activity")


@pytest.mark.parametrize("text", ["x = 3, y = 4\nprint(x + y)", "<log>\n<line>started</line>\n</log>"])
def test_what_only_resembles_a_refused_format_is_text(record, text):
    assert record("a.txt", text).sequence == text
