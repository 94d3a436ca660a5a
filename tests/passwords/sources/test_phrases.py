import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import Invalid
from app.passwords.sources import Library
from app.passwords.sources.blocklist import is_offensive


def phrases(text, n_min, n_max, start="anywhere", clean=True):
    return sorted(Library().text_phrases(text, None, n_min, n_max, start, clean))


@given(
    sentences=st.lists(
        st.lists(st.sampled_from(["a", "b", "ab", "é", "4th", "12", "shit"]), min_size=1),
        min_size=1,
    ),
    n_min=st.integers(1, 4),
    extra=st.integers(0, 5),
    start=st.sampled_from(["sentence", "anywhere"]),
    clean=st.booleans(),
)
def test_phrases_are_the_distinct_runs_found_by_brute_force(sentences, n_min, extra, start, clean):
    banned = {"12", "shit"} if clean else {"12"}
    expected = {
        " ".join(words[first : first + n])
        for words in sentences
        for first in (range(len(words)) if start == "anywhere" else [0])
        for n in range(n_min, n_min + extra + 1)
        if first + n <= len(words) and banned.isdisjoint(words[first : first + n])
    }
    text = " ".join(" ".join(words) + "." for words in sentences)
    if expected:
        assert phrases(text, n_min, n_min + extra, start, clean) == sorted(expected)
    else:
        with pytest.raises(Invalid, match="no sentence has"):
            phrases(text, n_min, n_min + extra, start, clean)


@pytest.mark.parametrize("text", ["", " ... ", "12 13.", "Too short."])
def test_a_text_without_such_a_phrase_is_refused(text):
    with pytest.raises(Invalid, match="no sentence has a clean phrase of 3 to 4 words"):
        phrases(text, 3, 4)


def test_a_range_with_too_many_runs_is_refused_before_they_are_cut():
    with pytest.raises(Invalid, match="narrow the range"):
        phrases("word " * 100_000, 1, 500)


def test_long_runs_of_one_word_count_once():
    assert phrases("a " * 100_000, 500, 500) == [" ".join("a" * 500)]


def test_a_string_too_long_to_be_a_word_breaks_the_run():
    assert phrases(f"one two {'x' * 200} three four.", 2, 2) == ["one two", "three four"]


def test_the_digest_follows_the_content():
    def digest(text):
        return Library().text_phrases(text, None, 2, 2, "anywhere", True).digest

    assert digest("Red fox.") == digest("RED  fox!") != digest("Red box.")


@pytest.mark.parametrize(
    "word", ["fuck", "motherfucking", "fuuuuck", "sh1t", "bullshit", "asses", "asssss", "fags"]
)
def test_obscenities_are_blocked_in_their_usual_disguises(word):
    assert is_offensive(word)


@pytest.mark.parametrize(
    "word", ["class", "assess", "as", "scunthorpe", "cocktail", "grape", "spices", "sniggered"]
)
def test_words_that_only_contain_an_obscenity_are_kept(word):
    assert not is_offensive(word)
