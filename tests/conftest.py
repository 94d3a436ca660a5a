import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and numpy's and torch's idle threads would spin on their cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# By default the collector would walk all that the tests import, again and again.
gc.set_threshold(50_000)

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data: `nltk_data/`, `keystrokes/` and `password-rules/`."""
    if not (folder := os.environ.get("WATCHWORD_TEST_DATA")):
        pytest.skip("set WATCHWORD_TEST_DATA to the folder of public data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def corpora(data):
    """Makes the real corpora visible to nltk."""
    return data / "nltk_data"


def pytest_configure():
    # nltk reads NLTK_DATA on import, and the servers that tests start inherit it.
    if folder := os.environ.get("WATCHWORD_TEST_DATA"):
        os.environ["NLTK_DATA"] = str(Path(folder).resolve() / "nltk_data")


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WATCHWORD_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped under WATCHWORD_TEST_NO_SKIPS: {report.longrepr}"
    return report
