import pytest

from app.passwords.sources import formats

PLAY = b"""<PLAY><TITLE>The Leak</TITLE><SCENE><STAGEDIR>Enter a PLUMBER</STAGEDIR>
<SPEECH><SPEAKER>PLUMBER</SPEAKER><LINE><STAGEDIR>Aside</STAGEDIR> What pipe is this</LINE>
<LINE>That weeps? 'Tis mine</LINE></SPEECH>
<SPEECH><SPEAKER>DUKE</SPEAKER><LINE>Mend it.</LINE></SPEECH></SCENE></PLAY>"""
CHAT = b"""<Session><Posts>
<Post class="System" user="1-2-20sUser1">JOIN<terminals><t word="JOIN"/></terminals></Post>
<Post class="Greet">hi 10-19-20sUser7 how goes<terminals><t word="hi"/></terminals></Post>
<Post class="Statement">i'm fine :P. see www.example.org/a now</Post></Posts></Session>"""
FOLIO = b"""[The Leake by William Shakespeare 1600]

Enter a Plumber.

  Plum. What Pipe is this
That weepes
   1.Duke. Mend it.
"""


@pytest.mark.parametrize(
    ("read", "saved", "expected"),
    [
        (formats.read_play, PLAY, ["what pipe is this that weeps", "tis mine", "mend it"]),
        (formats.read_chat, CHAT, ["hi 0 how goes", "im fine 0", "see 0 now"]),
        (formats.read_book, FOLIO, ["what pipe is this that weepes", "mend it"]),
        (
            formats.read_book,
            b"[A Book 1900]\n\nCHAPTER IV. Tea\n\n1:1 The caf\xe9\nshut. 1:2 We left.",
            ["tea", "the café shut", "we left"],
        ),
        (
            formats.read_reviews,
            b"mr . fox isn\x12t a clich&#233 ; . \nwhat the f * * k is * that * ? \n",
            ["mr fox isnt a cliché", "what the 0 is that"],
        ),
        (
            formats.read_tagged,
            b"\n\tThe/at fox's/np$ ``/`` half/nn ''/'' is/bez 1/2/cd ./.\nIt/pps ran/vbd ./.\n",
            ["the foxs half is 1 2", "it ran"],
        ),
        (formats.read_dictionary, b"Ant\nbee\n", ["ant bee"]),
    ],
)
def test_a_reader_yields_the_text_without_its_markup(read, saved, expected):
    assert [sentence for _, sentence in read(saved)] == expected
