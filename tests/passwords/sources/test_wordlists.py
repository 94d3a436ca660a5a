import contextlib
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import Invalid, TooLarge
from app.passwords.sources import Library, read_pasted_words, read_text, read_wordlist
from app.passwords.sources.uploads import stored_entries

CLEAN = ["apple", "café", "yo-yo"]
SIGNED = """-----BEGIN PGP SIGNED MESSAGE-----
Hash: SHA1

11111\tapple
11112\tcafé
11113\tyo-yo

-----BEGIN PGP SIGNATURE-----
Version: made up

bm90IGEgc2lnbmF0dXJl
=AAAA
-----END PGP SIGNATURE-----
"""


def words(text):
    return stored_entries("wordlist", read_wordlist(text.encode()).content)


@pytest.mark.parametrize(
    "saved",
    [
        "apple\ncafé\nyo-yo",
        "\ufeffapple\r\ncafé\r\nyo-yo\r\n",
        "apple\rcafé\ryo-yo\r\x1a",
        "\n\n  apple\t\n\n\u00a0café \nyo-yo\n\n",
        "ap\u200bple\ncafe\u0301\ncafé\nyo-yo\ufe0f\napp\u00adle",
        "11111\tapple\n11112\tcafé\n11113\tyo-yo",
        "1-1-1-1-1 apple\n1-1-1-1-2 café\n1-1-1-1-3 yo-yo",
        "20-1-17 apple\n1 1 1 1 2 café\nyo-yo",
        "My favourite words\n\n1. apple\n2. café\n3. yo-yo",
        "dice,word\n11111,apple\n11112,café\n11113,yo-yo",
        "word\tcount\napple\t912\ncafé\t80\nyo-yo\t7",
        '"apple"\n"café"\n"yo-yo"',
        "apple,\ncafé,\nyo-yo",
        "apple;;\ncafé;;\n;;\nyo-yo;;",
        "1 - apple\n2 - café\n3 - yo-yo",
        "(1) apple\n(2) café\n(3) yo-yo",
        "a. apple\nb. café\nc. yo-yo",
        "(i) apple\n(ii) café\n(iii) yo-yo",
        "- apple\n- café\n- yo-yo",
        "# Things\napple\ncafé\nyo-yo",
        'My words\nJanuary\n""\napple\ncafé\nyo-yo',
        "```csv\nsep=,\napple\ncafé\nyo-yo\n```",
        "Fruit\n\napple\ncafé\nyo-yo",
        "words\n\napple\ncafé\nyo-yo",
        "Words\n=====\napple\ncafé\n- - -\nyo-yo\nhttps://example.org/words",
        "apple\n\ncafé\n\nyo-yo",
        "Words\n11111 apple\n11112 café\n11113 yo-yo",
        "apple 0.3\ncafé 1e-05\nyo-yo .25",
        "word;share\napple;0,3\ncafé;12%\nyo-yo;-1",
        "0.3 apple\n0.2 café\n0.1 yo-yo",
        "1 apple 100\n2 café 90\n3 yo-yo 7",
        "1,apple,100,0.5\n2,café,90,0.4\n3,yo-yo,,",
        "apple 0.3\ncafé\nyo-yo 0.1",
        "1)apple\n2)café\n3)yo-yo",
        SIGNED,
        SIGNED.replace("\n", "\r\n"),
    ],
)
def test_a_list_as_people_save_it_gives_the_clean_list(saved):
    assert words(saved) == CLEAN


def test_odd_entries_are_kept_as_they_are():
    odd = ["=1+1", "a,b", "7 up", "ice cream", "1999", "#", "Apple", "apple", "don't", "-", "x;"]
    assert words("\n".join(odd)) == odd


def test_a_dice_list_may_hold_numbers_and_symbols():
    assert words('11111 1999\n11112 #\n11113 ""\n11114 a&p') == ["1999", "#", '""', "a&p"]


def test_lines_between_the_rolls_of_a_dice_list_are_dropped_and_reported():
    strays = ["#", "www.example.org", "me@example.org", "-----", "#page 2", "11119"]
    rolls = [f"1111{face}\t{word}" for face, word in enumerate("abcdef", 1)]
    lines = [line for pair in zip(rolls, strays, strict=True) for line in pair] + ["11121 g"]
    upload = read_wordlist("\n".join(lines).encode())
    assert stored_entries("wordlist", upload.content) == list("abcdefg")
    assert [drop.lines for drop in upload.dropped] == [[2, 4, 6, 8, 10, 12]]


def test_a_title_is_reported():
    [drop] = read_wordlist(b"Animals\n\notter\nheron").dropped
    assert (drop.reason, drop.lines) == ("a title or heading", [1])


def test_quotes_keep_an_entry_that_looks_like_columns():
    assert words('"well, well"\n"web 2.0"\nfig') == ["well, well", "web 2.0", "fig"]


@pytest.mark.parametrize(
    "pasted",
    [
        "1. apple\n2. café\n3. yo-yo",
        "apple,\ncafé,\nyo-yo",
        "apple, café, yo-yo",
        "apple; café;\nyo-yo",
        "apple café yo-yo",
        "1. apple, 2. café, 3. yo-yo",
    ],
)
def test_a_pasted_list_may_have_several_words_on_a_line(pasted):
    assert stored_entries("wordlist", read_pasted_words(pasted.encode()).content) == CLEAN


@pytest.mark.parametrize("read", [read_wordlist, read_text])
@pytest.mark.parametrize("codec", ["utf-16le", "utf-16be", "utf-8"])
def test_a_byte_order_mark_decides_the_charset(read, codec):
    text = "\r\n".join(CLEAN)
    assert read(f"\ufeff{text}".encode(codec)) == read(text.encode())
    assert read(f"\ufeff{text}".encode(codec), "windows-1252") == read(text.encode())


def test_a_compressed_file_is_refused_as_such():
    with pytest.raises(Invalid, match="compressed"):
        read_wordlist(gzip.compress(b"apple"))


def test_the_report_says_what_was_dropped_and_where():
    upload = read_wordlist(f"a\n\na\n# note\n{'x' * 129}\nb\tc\ncaf\ufffd\na\nb".encode())
    assert upload.size == 2
    assert [(drop.reason, drop.count, drop.lines) for drop in upload.dropped] == [
        ("duplicate", 2, [3, 8]),
        ("comment", 1, [4]),
        ("longer than 128 characters", 1, [5]),
        ("not an entry of the list", 1, [6]),
        ("damaged by an earlier change of charset", 1, [7]),
    ]


def test_the_report_stays_short():
    [drop] = read_wordlist(b"a\n" * 1000).dropped
    assert (drop.count, drop.lines) == (999, list(range(2, 12)))


@pytest.mark.parametrize("charset", ["windows-1252", "cp437", "utf-16le"])
def test_another_charset_is_read_only_when_it_is_named(charset):
    saved = "\n".join(CLEAN).encode(charset)
    assert read_wordlist(saved, charset).content == read_wordlist("\n".join(CLEAN).encode()).content
    with pytest.raises(Invalid, match="name its charset"):
        read_wordlist(saved)


@pytest.mark.parametrize("charset", ["klingon", "zlib", "punycode", "a\0"])
def test_an_unknown_charset_is_refused(charset):
    with pytest.raises(Invalid, match="unknown charset"):
        read_wordlist(b"apple", charset)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("", "no words"),
        (" \n\u200b\n", "no words"),
        ("apple, pear, plum", "line 1 has several words"),
        ("\napple pear plum", "line 2 has several words"),
        ("apple,fruit\nleek,vegetable\nrye,grain", "several words or columns"),
        ("apple\tfruit\nleek\tvegetable", "line 1 has several words or columns"),
        ("apple,\nleek,vegetable\nrye,\nfig,", "line 2 has several"),
        ("apple\nleek\tvegetable\nrye", "line 2 has several"),
        ("apple\nleek 0.3\nrye", "line 2 has several"),
        ("apple\nleek 12\nrye\nfig 7\nyam", "line 2 has several"),
        ("apple    fruit\nleek", "line 1 has several"),
        ("1 apple,fruit\n2 leek", "line 1 has several"),
        ("apple, pear, plum\nleek, rye, fig", "line 1 has several"),
        ('[\n "apple",\n "pear"\n]', "JSON"),
        ("{\\rtf1 apple}", "save it as plain text"),
        ("a\0p\0", "zero bytes"),
    ],
)
def test_a_file_that_is_not_a_list_is_refused_with_the_cause(saved, message):
    with pytest.raises(Invalid, match=message):
        words(saved)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(TooLarge):
        read_wordlist(b"a" * (8 * 2**20 + 1))


@given(st.lists(st.text(st.sampled_from(list('ae\u0301\u200b\t\r 1-#",;.')), max_size=8)))
def test_any_file_gives_distinct_visible_words_or_a_refusal(lines):
    with contextlib.suppress(Invalid):
        found = words("\n".join(lines))
        assert len(set(found)) == len(found) > 0
        assert all(word and word == word.strip() and word.isprintable() for word in found)


def test_inline_words_that_look_alike_count_once():
    given_words = ["café", "cafe\u0301", "ca\u200dfé", " café ", "=1+1", "a b"]
    assert list(Library().inline_words(given_words)) == ["café", "=1+1", "a b"]


@pytest.mark.parametrize("word", ["", "\u200b", "\ud800", "x" * 129])
def test_an_unusable_inline_word_is_refused_by_its_place(word):
    with pytest.raises(Invalid, match="word 1 is"):
        Library().inline_words(["fine", word])


@pytest.mark.parametrize(
    "saved",
    ["पानी,संज्ञा\nमाता,संज्ञा", "น้ำ;คำ\nม้า;คำ", "猫,动物\n狗,动物", "猫，动物", "آب،اسم\nنان،اسم"],
)
def test_a_second_column_is_seen_in_any_script(saved):
    with pytest.raises(Invalid, match="line 1 has several words or columns"):
        words(saved)


def test_words_with_vowel_signs_or_joiners_are_words_like_any_other():
    assert words("1. पानी\n2. माता\n3. घर\nकिताब") == ["पानी", "माता", "घर", "किताब"]
    assert words("पानी\nमाता,3\nघर,2\nकिताब,1") == ["पानी", "माता", "घर", "किताब"]
    assert words("نامه\u200cای\nنامهای") == ["نامه\u200cای", "نامهای"]


def test_initials_are_not_taken_for_the_letters_of_a_list():
    assert words("J. Fox\nR. Owl\nT. Elk") == ["J. Fox", "R. Owl", "T. Elk"]
