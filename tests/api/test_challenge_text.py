import re

import pytest


@pytest.mark.parametrize("language", ["en", "de", "es", "fr"])
def test_each_text_is_fresh_and_easy_to_type_and_nothing_is_stored(api, language):
    texts = {api.get(f"/v1/challenge-text?language={language}").json()["text"] for _ in range(5)}
    assert len(texts) == 5
    assert all(re.fullmatch("[a-z ]{50,70}", text) for text in texts)
    assert api.get("/v1/users").json()["users"] == []


def test_an_unknown_language_is_refused_by_name(api):
    reply = api.get("/v1/challenge-text?language=xx")
    assert (reply.status_code, "language" in reply.json()["detail"]) == (422, True)
