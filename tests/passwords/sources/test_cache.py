import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.passwords.sources.cache import MemoryCache, stored_index
from app.passwords.sources.corpora import require_corpus

MEGABYTE = 2**20


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.delenv("NLTK_DATA", raising=False)
    (tmp_path / "corpora/gutenberg").mkdir(parents=True)
    (tmp_path / "corpora/gutenberg/a.txt").write_bytes(b"The caf\xe9. The end.")
    return require_corpus("gutenberg", tmp_path)


def spelled(index):
    return " ".join(index.vocabulary[token] or "." for token in index.tokens)


def test_a_corpus_is_read_only_once(corpus, tmp_path):
    stored_index(corpus, tmp_path / "cache")
    (corpus.path / "a.txt").unlink()
    assert spelled(stored_index(corpus, tmp_path / "cache")) == "the café . the end ."


@pytest.mark.parametrize("kept_bytes", [0, 3, 400])
def test_a_torn_index_is_rebuilt(corpus, tmp_path, kept_bytes):
    stored_index(corpus, tmp_path / "cache")
    [path] = tmp_path.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    assert spelled(stored_index(corpus, tmp_path / "cache")) == "the café . the end ."
    assert path.stat().st_size > kept_bytes


def test_a_cache_that_cannot_be_written_does_no_harm(corpus, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    assert spelled(stored_index(corpus, tmp_path / "cache")) == "the café . the end ."


def test_writers_at_once_leave_one_whole_index(corpus, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        found = set(
            pool.map(lambda _: spelled(stored_index(corpus, tmp_path / "cache")), range(16))
        )
    assert found == {"the café . the end ."}
    assert [path.suffix for path in (tmp_path / "cache/indexes").iterdir()] == [".npz"]


def test_the_least_recently_used_value_goes_first():
    cache = MemoryCache(int(2.5 * MEGABYTE), lambda value: MEGABYTE)
    built = []
    for key in "abacab":
        cache.get(key, lambda key=key: built.append(key))
    assert built == list("abcb")


def test_a_slow_build_is_shared_and_holds_up_no_other_key():
    cache = MemoryCache(MEGABYTE, len)
    started, finish = threading.Event(), threading.Event()

    def slow():
        started.set()
        assert finish.wait(10)
        return "first"

    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(cache.get, "slow", slow)
        started.wait(10)
        second = pool.submit(cache.get, "slow", lambda: "second")
        assert cache.get("other", lambda: "quick") == "quick"
        finish.set()
        assert (first.result(), second.result()) == ("first", "first")
