import gzip
import random
import subprocess
import sys
import unicodedata

import pytest

from compstruct.io import text as text_module
from compstruct.io.text import composed, decode_text, normalized

CONTENT = "“Café crème,” she said.\n\n\tNaïve — but only 5 €."


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *(("", encoding) for encoding in ["utf-8", "utf-16-le", "utf-16-be", "windows-1252"]),
        *(("\ufeff", encoding) for encoding in ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
    ],
)
def test_content_reads_the_same_however_it_was_saved(mark, encoding, ending, newline):
    saved = (mark + CONTENT + ending).replace("\n", newline)
    text, detected = decode_text(saved.encode(encoding))
    assert text == normalized(saved.encode(encoding).decode(detected)) == CONTENT


def test_decomposed_accents_are_composed(record):
    assert record("a.txt", unicodedata.normalize("NFD", CONTENT)).sequence == CONTENT


def test_literal_text_is_normalised_like_a_file():
    typed = unicodedata.normalize("NFD", CONTENT).replace("\n", "\r\n") + "\r\n"
    assert composed(normalized(typed)) == CONTENT


@pytest.mark.parametrize(
    "content", [CONTENT * 3 + "\0 and the end\x1a", "\x1b[31mred\x1b[0m\f", "日本語の文章"]
)
def test_unusual_text_is_still_text(content):
    assert decode_text(content.encode())[0] == content


def test_only_decoding_loads_chardet(tmp_path):
    (path := tmp_path / "a.txt").write_text(CONTENT, "utf-8")
    code = "import sys, compstruct; compstruct.read(sys.argv[1], encoding='utf-8'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert "compstruct.io.text" in loaded
    assert not {"chardet", "filetype", "pygments", "PIL"} & set(loaded)


@pytest.mark.parametrize("content", ["Nguyễn", "Kɔ fie", "SŒUR", "PKCλ", "AVÔ", "CAFɔ é"])
def test_utf8_that_makes_sense_is_not_doubted(content):
    assert decode_text(content.encode()) == (content, "utf-8")


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("Все счастливые семьи похожи друг на друга", "windows-1251"),  # noqa: RUF001
        ("Příliš žluťoučký kůň úpěl ďábelské ódy", "windows-1250"),
        ("我们今天下午在图书馆学习中文和历史", "gb18030"),
    ],
)
def test_other_scripts_are_detected_and_named(content, encoding):
    assert decode_text(content.encode(encoding)) == (content, encoding)


@pytest.mark.parametrize(
    ("comment", "encoding"), [("计算两个整数的和并返回结果", "gbk"), ("сумма двух целых чисел", "cp1251")]
)
def test_a_legacy_comment_among_code_is_its_text(comment, encoding):
    code = f"/* {comment} */\n" + "int twice(int n) { return 2 * n; }\n" * 4 + f"// {comment}"
    assert decode_text(code.encode(encoding))[0] == code


def test_the_end_of_a_long_file_counts():
    assert decode_text(("plain " * 50_000 + CONTENT).encode("cp1252"))[0].endswith(CONTENT)


def test_a_given_encoding_overrides_detection():
    assert decode_text("é".encode(), "cp1252") == ("Ã©", "cp1252")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (bytes(100), "binary"),
        (random.Random(0).randbytes(2000), "binary"),
        (gzip.compress(CONTENT.encode(), mtime=0), "binary"),
        (CONTENT.encode()[:-2], "not valid utf-8"),
        (CONTENT.encode("utf-16")[:-1], "not valid utf-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused(data, message):
    with pytest.raises(ValueError, match=message):
        decode_text(data)


def test_reading_stops_at_the_size_limit(monkeypatch):
    monkeypatch.setattr(text_module, "MOST_BYTES", 10)
    assert decode_text(b"a" * 10)[0] == "a" * 10
    with pytest.raises(ValueError, match="excerpt"):
        decode_text(b"a" * 11)
