import pytest

from app.passwords.sources.corpora import require_corpus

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
    ("file", "saved", "expected"),
    [
        ("shakespeare/a.xml", PLAY, ["what pipe is this that weeps", "tis mine", "mend it"]),
        ("nps_chat/a.xml", CHAT, ["hi 0 how goes", "im fine 0", "see 0 now"]),
        ("gutenberg/a.txt", FOLIO, ["what pipe is this that weepes", "mend it"]),
        (
            "gutenberg/a.txt",
            b"[A Book 1900]\n\nCHAPTER IV. Tea\n\n1:1 The caf\xe9\nshut. 1:2 We left.",
            ["tea", "the café shut", "we left"],
        ),
        (
            "movie_reviews/pos/a.txt",
            b"mr . fox isn\x12t a clich&#233 ; . \nwhat the f * * k is * that * ? \n",
            ["mr fox isnt a cliché", "what the 0 is that"],
        ),
        (
            "brown/ca01",
            b"\n\tThe/at fox's/np$ ``/`` half/nn ''/'' is/bez 1/2/cd ./.\nIt/pps ran/vbd ./.\n",
            ["the foxs half is 1 2", "it ran"],
        ),
        ("words/en", b"Ant\nbee\n", ["ant bee"]),
        (
            "inaugural/a.txt",
            b"Dear friends\xe2\x80\x94we\nmeet. Sit.",
            ["dear friends we meet", "sit"],
        ),
        ("webtext/a.txt", b"Tab is slow\nSee www.example.org. Ok", ["tab is slow", "see 0 ok"]),
        (
            "treebank/combined/wsj_0001.mrg",
            b"( (S (NP (PRP We)) (VP (VBP do) (RB n't) (NP (-NONE- *T*-1)) (VB run))) )",
            ["we dont run"],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corpus_gives_its_text_without_its_markup(tmp_path, monkeypatch, file, saved, expected):
    monkeypatch.delenv("NLTK_DATA", raising=False)
    (path := tmp_path / "corpora" / file).parent.mkdir(parents=True)
    path.write_bytes(saved)
    index = require_corpus(file.partition("/")[0], tmp_path).index()
    text = " ".join(index.vocabulary[token] or "." for token in index.tokens)
    assert text == " ".join(f"{sentence} ." for sentence in expected)
