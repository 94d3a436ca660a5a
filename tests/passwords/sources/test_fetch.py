"""nltk's downloader and the conda client are both fakes here, so nothing uses the network."""

import socket
import sys
import zipfile
from pathlib import Path
from xml.etree.ElementTree import ParseError

import pytest
from nltk import downloader
from typer.testing import CliRunner

from app.cli.corpora import commands
from app.errors import Invalid, Unavailable
from app.passwords.sources import Library, list_corpora
from app.settings import Settings

DEFAULTS = {"movie_reviews", "gutenberg", "shakespeare", "words"}
CONDA = f"""#!{sys.executable}
import pathlib, sys
corpora = pathlib.Path(sys.argv[sys.argv.index("--prefix") + 1], "lib/nltk_data/corpora")
for name in ["gutenberg", "brown", "wordnet"]:
    (corpora / name).mkdir(parents=True)
    (corpora / name / "a.txt").write_text("Red fox.")
"""


class FakeDownloader:
    def __init__(self):
        self.failure = None
        self.timeouts_s = []

    def incr_download(self, name, folder):
        self.timeouts_s.append(socket.getdefaulttimeout())
        if isinstance(self.failure, Exception):
            raise self.failure
        if self.failure:
            yield downloader.ErrorMessage(None, self.failure)
        Path(folder, "corpora").mkdir(exist_ok=True)
        with zipfile.ZipFile(Path(folder, "corpora", f"{name}.zip"), "w") as archive:
            archive.writestr(f"{name}/a.txt", "Red fox.")


@pytest.fixture(autouse=True)
def nltk(tmp_path, monkeypatch):
    fake = FakeDownloader()
    monkeypatch.setattr(downloader, "Downloader", lambda: fake)
    monkeypatch.setenv("WATCHWORD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    return fake


def add_conda(folder, script):
    (folder / "micromamba").write_text(script)
    (folder / "micromamba").chmod(0o755)


def fetch(*names):
    return CliRunner().invoke(commands, list(names), catch_exceptions=False).output


def installed():
    corpora = list_corpora(Library(corpora_dir=Settings().corpora_dir))
    return {corpus.name for corpus in corpora if corpus.available}


def test_by_default_only_corpora_fit_for_commercial_use_are_fetched():
    fetch()
    assert installed() == DEFAULTS


def test_a_non_commercial_corpus_comes_when_named_with_its_terms():
    assert "Non-commercial" in fetch("brown")
    assert installed() == {"brown"}


def test_corpora_in_nltk_data_are_not_fetched_again(nltk, tmp_path, monkeypatch):
    fetch()
    monkeypatch.setenv("NLTK_DATA", str(Settings().corpora_dir))
    monkeypatch.setenv("WATCHWORD_HOME", str(tmp_path / "another"))
    nltk.timeouts_s.clear()
    fetch()
    assert nltk.timeouts_s == []
    assert not Settings().corpora_dir.exists()


def test_a_silent_network_cannot_stall_the_downloader(nltk):
    fetch("words")
    assert (nltk.timeouts_s, socket.getdefaulttimeout()) == ([10], None)


@pytest.mark.parametrize("failure", ["no route", TimeoutError(), ParseError("a login page")])
def test_conda_takes_over_and_only_what_was_asked_for_is_kept(nltk, tmp_path, failure):
    nltk.failure = failure
    add_conda(tmp_path, CONDA)
    fetch("gutenberg")
    folder = Settings().corpora_dir
    assert sorted(path.name for path in folder.rglob("*")) == ["corpora", "gutenberg.zip"]
    phrases = Library(corpora_dir=folder).corpus_phrases("gutenberg", None, 2, 2, "sentence", True)
    assert list(phrases) == ["red fox"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "none of micromamba, mamba, conda is on the PATH"),
        ("#!/bin/sh\necho channel is down >&2; exit 1", "channel is down"),
        (CONDA, "has no corpus words"),
    ],
    ids=["no client", "client fails", "package lacks it"],
)
def test_when_neither_route_works_both_causes_are_given(nltk, tmp_path, script, cause):
    nltk.failure = "no route"
    if script:
        add_conda(tmp_path, script)
    with pytest.raises(Unavailable, match=f"(?s)could not fetch words.*no route.*{cause}"):
        fetch("words")
    assert installed() == set()


def test_an_unknown_name_fetches_nothing():
    with pytest.raises(Invalid, match="unknown corpus 'wordnet'"):
        fetch("words", "wordnet")
    assert installed() == set()
