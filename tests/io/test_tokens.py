import pytest

TEXT = "to be,  or\n\n\tnot to be\nto be,  or"


@pytest.mark.parametrize("copies", [1, 20_000])  # a long text is cut a piece at a time
@pytest.mark.parametrize(("unit", "cut"), [("char", str), ("word", str.split), ("line", str.splitlines)])
def test_units_do_not_depend_on_the_saving_or_the_length(record, copies, unit, cut):
    text = TEXT * copies
    assert record("a.txt", (text + "\n").replace("\n", "\r\n").encode("utf-16"), unit=unit).sequence == cut(
        text
    )


def test_bytes_are_left_as_they_are(record):
    assert record("a.csv", b"\xef\xbb\xbfa\r\n\0", unit="byte").sequence == b"\xef\xbb\xbfa\r\n\0"


def test_equal_words_share_their_memory(record):
    first, _, third = record("a", "word other word", unit="word").sequence
    assert first is third


@pytest.mark.parametrize(
    ("name", "code", "expected"),
    [
        ("a.c", "if (q->n == 0 && p != 0) q->n++;", "if ( q -> n == 0 && p != 0 ) q -> n ++ ;"),
        ("a.c", "int **p; x=-z; a- -b; y<<=2; i+++j", "int * * p ; x = - z ; a - - b ; y <<= 2 ; i ++ + j"),
        ("a.cpp", "a::b<=>c", "a :: b <=> c"),
        ("a.py", "def f()->a: a**=b//c>=x[::2]", "def f ( ) -> a : a **= b // c >= x [ : : 2 ]"),
        ("a.java", "a->b::c>>>=d", "a -> b :: c >>>= d"),
        ("a.rs", "a=>b!=c&&d", "a => b != c && d"),
    ],
)
def test_an_operator_is_one_token(record, name, code, expected):
    assert record(name, code, unit="token").sequence == expected.split()


def test_code_is_lexed_by_its_name_or_the_given_language(record):
    code, expected = "x  == 1.5e3 # so far\n", ["x", "==", "1.5e3", "#", "so", "far"]
    found = record("A.PY", code, unit="token")
    assert (found.sequence, found.notes) == (expected, ("lexed as Python",))
    assert record("script", code, unit="token", language="python").sequence == expected


@pytest.mark.parametrize("name", ["a.unheard-of", "a.txt"])
def test_an_unknown_language_is_cut_into_words_and_signs(record, name):
    found = record(name, "let größe = ($in_1)", unit="token")
    assert found.sequence == ["let", "größe", "=", "(", "$", "in_1", ")"]
    assert found.notes == ("cut into words and signs",)


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "a,b\n1,2"), ("a.fa", ">a\nACGT"), ("a", "1 2\n3 4")]
)
def test_a_unit_makes_any_file_text(record, name, content):
    assert record(name, content, unit="line").sequence == content.split("\n")


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
@pytest.mark.parametrize("text", ["लड़की पानी पीती है", "நான் தமிழ் படிக்கிறேன்", "كَتَبَ الوَلَدُ", "می\u200cروم خانه"])
def test_marks_stay_within_their_words(record, name, text):
    assert record(name, text, unit="token").sequence == text.split()


def test_each_letter_of_a_script_without_spaces_is_a_token(record):
    assert record("a.txt", "用Python写 น้ำ", unit="token").sequence == ["用", "Python", "写", "น้", "ำ"]


@pytest.mark.parametrize(
    "words", ["我们 喜欢 读 书 和 音乐", "私 は 毎日 本 を 読み ます", "ฉัน ชอบ อ่าน หนังสือ"]
)
def test_a_script_without_spaces_has_words_only_once_it_is_cut(record, words):
    assert record("a.txt", words, unit="word").sequence == words.split()
    with pytest.raises(ValueError, match="unit='char'"):
        record("a.txt", (words.replace(" ", "") + "\n") * 3, unit="word")
