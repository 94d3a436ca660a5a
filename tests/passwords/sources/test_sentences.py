import pytest

from app.passwords.sources.sentences import split_prose


def sentences(text):
    return [sentence for _, sentence in split_prose(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One ran. Two sat! Three? Four", ["one ran", "two sat", "three", "four"]),
        ("all small. no capitals.", ["all small", "no capitals"]),
        ("Mr. Fox met Dr. J. R. Owl. He left.", ["mr fox met dr j r owl", "he left"]),
        ("So did I. Then rain.", ["so did i", "then rain"]),
        ("Figs, nuts, etc. are food, etc. Eat.", ["figs nuts etc are food etc", "eat"]),
        ("Fruit, e.g. Figs. At 5 p.m. we eat.", ["fruit e g figs", "at 5 p m we eat"]),
        ('"Stop!" she said. "Why?" He stopped.', ["stop she said", "why", "he stopped"]),
        ("Well... maybe. No… Never.", ["well maybe", "no", "never"]),
        ("It costs 3.50 now.", ["it costs 3 50 now"]),
        ("A line that\r\nwraps. Next.", ["a line that wraps", "next"]),
        ("A heading\n \nThe text.", ["a heading", "the text"]),
        ("no stops here\nnor here", ["no stops here", "nor here"]),
        ("今日は。晴れ。", ["今日は", "晴れ"]),
        ("यह घर\nहै। वह", ["यह घर है", "वह"]),
        ("Սա տուն է։ Նա ծառ է։", ["սա տուն է", "նա ծառ է"]),
        ("ይህ፡ቤት፡ነው። ያ ዛፍ", ["ይህ ቤት ነው", "ያ ዛፍ"]),
        ("အိမ် ဖြစ်သည်။ သစ်ပင်", ["အိမ် ဖြစ်သည်", "သစ်ပင်"]),
        ("ផ្ទះ។ ដើម", ["ផ្ទះ", "ដើម"]),
        ("यह घर है। वह पेड़", ["यह घर है", "वह पेड़"]),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't, don’t", "dont dont"),
        ("İstanbul I\u0307zmir", "istanbul izmir"),
        ("می\u200cروم a\u200cb \u200cما\u200c", "می\u200cروم ab ما"),
        ("ශ්\u200dරී a\u200db", "ශ්\u200dරී ab"),
        ("บ้าน\u200bใหญ่", "บ้าน ใหญ่"),
        ("well-known—or_not", "well known or not"),
        ("CAFÉ cafe\u0301", "café café"),
        ("hy\u00adphen\u200b \ufeffﬁne", "hyphen fine"),
        ("a\u00a0b & (c) ❤\ufe0f d", "a b c d"),
    ],
)
def test_words_are_lower_case_without_punctuation(text, expected):
    assert sentences(text) == [expected]


def test_a_sentence_knows_the_line_on_which_it_starts():
    assert [line for line, _ in split_prose("One\ntwo. Three.\n\n\n- Four.\rFive.")] == [1, 2, 5, 6]
