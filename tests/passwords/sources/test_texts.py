import pytest

from app.errors import Invalid
from app.passwords.sources import read_text
from app.passwords.sources.uploads import stored_entries

CLEAN = "The café isn't open. We wait\noutside.\n\nIt rains."


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("'", "’").replace("é", "e\u0301").replace(" ", "\u00a0"),
        CLEAN.replace("\n", "  \n\t"),
    ],
)
def test_a_text_as_people_save_it_gives_the_clean_sentences(saved):
    upload = read_text(saved.encode())
    expected = ["the café isnt open", "we wait outside", "it rains"]
    assert (stored_entries("text", upload.content), upload.size) == (expected, 3)


def test_the_report_says_what_was_dropped_and_where():
    upload = read_text(
        b"A free book.\n*** START OF THE PROJECT GUTENBERG EBOOK RAIN ***\n"
        b"It rains.\n\n12\n\nIt RAINS!\n"
        b"*** END OF THE PROJECT GUTENBERG EBOOK RAIN ***\nSome terms."
    )
    assert stored_entries("text", upload.content) == ["it rains"]
    assert {drop.reason: drop.lines for drop in upload.dropped} == {
        "Project Gutenberg's header": [1],
        "no words, only numbers or overlong strings": [5],
        "duplicate": [7],
        "Project Gutenberg's licence": [8],
    }


SMALL_PRINT = (
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nSome terms.\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*\n"
)


@pytest.mark.parametrize(
    ("saved", "reported"),
    [
        (f"A free book.\n{SMALL_PRINT}It rains.", 1),
        (f"{SMALL_PRINT.replace('*END*THE', '*END THE')}It rains.", 1),
        (f"{SMALL_PRINT}It rains.\nEnd of Project Gutenberg's Rain, by Nobody", 2),
        (f"It rains.\nEnd of The Project Gutenberg Etext of Rain\n{SMALL_PRINT}", 1),
        (f"It rains.\n{SMALL_PRINT}", 1),
    ],
    ids=range(5),
)
def test_the_older_small_print_is_dropped_and_reported(saved, reported):
    upload = read_text(saved.encode())
    assert stored_entries("text", upload.content) == ["it rains"]
    assert [drop.reason[:17] for drop in upload.dropped] == ["Project Gutenberg"] * reported


def test_a_text_that_is_not_utf_8_is_refused_with_its_line():
    with pytest.raises(Invalid, match=r"not UTF-8 \(line 2\)"):
        read_text("Tea.\nCafé.".encode("latin-1"))


@pytest.mark.parametrize(
    "saved", ["", "1 2 3.", "." * 10**6, "a" + "\u0301\u0323" * 10**6], ids=range(4)
)
def test_a_text_without_words_is_refused(saved):
    with pytest.raises(Invalid, match="no sentences"):
        read_text(saved.encode())
