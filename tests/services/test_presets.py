"""Listing the presets never waits for a corpus to be read."""

import math
import os
from types import SimpleNamespace

import pytest

from app.services import presets, recipes
from app.settings import Settings

PLAY = "<PLAY><SPEECH><LINE>{}</LINE></SPEECH></PLAY>"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(recipes, "names", lambda caller: set())
    return Settings(home=tmp_path)


def install(settings, line, modified_s):
    folder = settings.corpora_dir / "corpora" / "shakespeare"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "hamlet.xml").write_text(PLAY.format(line))
    os.utime(folder, (modified_s, modified_s))


def shakespeare(settings, known=None):
    listed = presets.list_all(
        SimpleNamespace(store=SimpleNamespace(settings=settings)), known or {}
    )
    [preset] = [each for each in listed.presets if each.name == "shakespeare"]
    return preset.available, preset.min_entropy_bits, listed.are_measured()


def test_a_figure_is_proven_once_for_each_copy_of_its_corpus(settings):
    assert shakespeare(settings) == (False, None, True)
    # Each opening of two words or more, in two cases, between four pairs of marks.
    for modified_s, (line, phrases) in enumerate([("We go now.", 2), ("We go.", 1)], 1):
        install(settings, line, modified_s)
        assert shakespeare(settings) == (True, 0, False)
        assert len(presets.measure_phrases(settings)) == 1
        assert shakespeare(settings) == (True, pytest.approx(math.log2(8 * phrases)), True)
        assert not presets.measure_phrases(settings)


def test_a_figure_outlasts_a_cache_that_cannot_be_written(settings):
    install(settings, "We go.", 1)
    settings.cache_dir.write_text("A file, where the folder should be.")
    assert shakespeare(settings, presets.measure_phrases(settings)) == (True, 3, True)


def test_a_corpus_that_gives_no_phrase_makes_only_its_preset_unavailable(settings):
    install(settings, "Go.", 1)
    assert shakespeare(settings, presets.measure_phrases(settings)) == (False, None, True)
