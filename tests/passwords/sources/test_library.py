import hashlib
import re
import subprocess
import sys
import zipfile

import pytest

from app.errors import Invalid, Unavailable
from app.passwords.sources import (
    Library,
    MissingCorpus,
    list_corpora,
    read_text,
    read_wordlist,
)

BOOKS = {"README": "Not a book.", "a.txt": "Red fox runs. Red fox.", "b.txt": "Blue owl sits."}


class FakeUploads(dict):
    def digest(self, kind, upload_id):
        content = self.get((kind, upload_id))
        return content and hashlib.sha256(content).hexdigest()

    def content(self, kind, upload_id):
        return self[kind, upload_id]


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.delenv("NLTK_DATA", raising=False)
    (tmp_path / "corpora").mkdir()
    return Library(tmp_path / "cache", FakeUploads(), tmp_path)


@pytest.fixture(scope="module")
def real(corpora, shared_cache):
    return Library(shared_cache, corpora_dir=corpora)


def install(library, name, files):
    with zipfile.ZipFile(library.corpora_dir / "corpora" / f"{name}.zip", "w") as archive:
        for file, text in files.items():
            archive.writestr(f"{name}/{file}", text)


def openings(library, corpus="gutenberg", files=None, n=2):
    return sorted(library.corpus_phrases(corpus, files, n, n, "sentence", True))


def test_a_corpus_is_read_whole_or_by_file(library):
    install(library, "gutenberg", BOOKS)
    assert openings(library) == ["blue owl", "red fox"]
    assert openings(library, files=["b.txt", "b.txt"]) == ["blue owl"]


def test_an_unpacked_corpus_in_nltk_data_is_read(library, tmp_path, monkeypatch):
    folder = tmp_path / "elsewhere/corpora/movie_reviews/pos"
    folder.mkdir(parents=True)
    (folder / "one.txt").write_text("a fine film . \n")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "elsewhere"))
    assert openings(library, "movie_reviews", ["pos/one.txt"]) == ["a fine"]


def test_a_zip_file_is_read_beside_a_folder_that_was_half_unpacked(library):
    install(library, "gutenberg", BOOKS)
    (library.corpora_dir / "corpora/gutenberg").mkdir()
    assert openings(library) == ["blue owl", "red fox"]


@pytest.mark.filterwarnings("ignore:NLTK will not read")
def test_a_corpus_that_nltk_refuses_says_why(library, tmp_path):
    install(library, "gutenberg", BOOKS)
    install(library, "inaugural", BOOKS)
    (tmp_path / "corpora/gutenberg.zip").chmod(0o666)
    (tmp_path / "corpora/webtext.zip").symlink_to(tmp_path / "corpora/inaugural.zip")
    for corpus in ("gutenberg", "webtext"):
        with pytest.raises(Unavailable, match=r"nltk will not read.*chmod -R go-w.*links"):
            openings(library, corpus)


def test_nltk_is_not_imported_once_the_index_is_built(library):
    install(library, "gutenberg", BOOKS)
    openings(library)
    script = f"""
import sys
from pathlib import PosixPath
from app.passwords.sources import Library, list_corpora
library = Library({library.cache_dir!r}, None, {library.corpora_dir!r})
list_corpora(library)
print(*library.corpus_phrases("gutenberg", ["b.txt"], 2, 2, "sentence", True))
print("nltk" in sys.modules)"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "blue owl\nFalse\n"


def test_a_replaced_corpus_is_not_served_from_the_caches(library):
    install(library, "gutenberg", BOOKS)
    openings(library)
    install(library, "gutenberg", {"a.txt": "Green frog."})
    assert openings(library) == ["green frog"]


@pytest.mark.parametrize("files", [["README"], ["../words/en"], []])
def test_a_wrong_choice_of_files_is_told_the_right_ones(library, files):
    install(library, "gutenberg", BOOKS)
    with pytest.raises(Invalid, match=r"its files are a\.txt, b\.txt"):
        openings(library, files=files)


def test_a_missing_corpus_names_the_command_that_gets_it(library):
    with pytest.raises(MissingCorpus, match="`watchword corpora fetch brown`"):
        openings(library, "brown")
    with pytest.raises(MissingCorpus, match="`watchword corpora fetch words`"):
        library.words("basic_english")


def test_an_unknown_corpus_is_told_the_known_ones(library):
    with pytest.raises(Invalid, match="choose from movie_reviews"):
        openings(library, "../etc")


def test_half_a_download_is_not_installed(library):
    install(library, "gutenberg", BOOKS)
    (library.corpora_dir / "corpora/brown.zip").write_bytes(b"PK\3\4")
    (library.corpora_dir / "corpora/words").mkdir()
    listed = {corpus.name: corpus.files for corpus in list_corpora(library) if corpus.available}
    assert listed == {"gutenberg": ["a.txt", "b.txt"]}


def test_a_damaged_corpus_says_how_to_mend_it(library):
    install(library, "shakespeare", {"play.xml": "<PLAY>"})
    install(library, "words", {"en-basic": "too\nfew"})
    with pytest.raises(Unavailable, match="damaged"):
        openings(library, "shakespeare")
    with pytest.raises(Unavailable, match="2 words, not 850"):
        library.words("basic_english")


def test_uploads_are_used_by_id_until_they_are_deleted(library):
    library.uploads["wordlist", "w"] = read_wordlist(b"ant\nbee").content
    library.uploads["text", "t"] = read_text(b"Red fox runs. Owls sit.").content
    assert list(library.words("w")) == ["ant", "bee"]
    phrases = library.text_phrases(None, "t", 2, 2, "anywhere", True)
    assert sorted(phrases) == ["fox runs", "owls sit", "red fox"]
    assert not library.cache_dir.exists()

    library.uploads.clear()
    with pytest.raises(Invalid, match="unknown word list"):
        library.words("w")
    with pytest.raises(Invalid, match="no uploaded text"):
        library.text_phrases(None, "t", 2, 2, "anywhere", True)


def test_basic_english_is_ogdens_850(real):
    words = set(real.words("basic_english"))
    assert len(words) == 850
    assert {"I", "apple", "umbrella"} <= words


@pytest.mark.parametrize(
    ("corpus", "file", "files_published"),
    [
        ("movie_reviews", "pos/cv000_29590.txt", 2000),
        ("gutenberg", "shakespeare-caesar.txt", 18),
        ("shakespeare", "hamlet.xml", 8),
        ("brown", "ca01", 500),
        ("nps_chat", "10-19-20s_706posts.xml", 15),
        ("words", "en-basic", 2),
    ],
)
def test_every_real_corpus_loads_whole_and_by_file(real, corpus, file, files_published):
    whole, part = set(openings(real, corpus)), set(openings(real, corpus, [file]))
    assert len(part) > 10
    assert part < whole
    assert all(re.fullmatch(r"[^\W_A-Z]+ [^\W_A-Z]+", phrase) for phrase in whole)
    files = {info.name: info.files for info in list_corpora(real)}
    assert len(files[corpus]) == files_published


def test_chat_phrases_have_no_user_ids_and_are_clean_on_request(real):
    def words(clean):
        return set(real.corpus_phrases("nps_chat", None, 1, 1, "anywhere", clean))

    coarse = re.compile(r"fuck|shit|bitch|^fags?$|^ass$|^sluts?$")
    assert not any(re.search(r"user\d", word) for word in words(False))
    assert any(map(coarse.search, words(False)))
    assert not any(map(coarse.search, words(True)))
