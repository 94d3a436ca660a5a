"""A user whose password was filled in types a sentence in place of a code."""

import json
import re

from tests.examples.visitor import PASSWORD, Visitor, sign_up
from tests.support.writers import Writer

FILLED_IN = json.dumps({"keys": [], "flags": ["autofilled"]})


def fill_in(visitor):
    return visitor.post("/login", name="ada", password=PASSWORD, sample=FILLED_IN)


def answer(visitor, writer):
    assert fill_in(visitor) == "/sentence"
    text = re.search(r'<watchword-challenge text="(.+?)"', visitor.page.text)[1]
    return visitor.submit("/sentence", sample=json.dumps(writer.sample(text)))


def test_five_confirmed_sentences_let_in_only_the_owner_in_her_browser(example, ada):
    owner = Writer(seed=1)
    for _ in range(5):
        assert answer(ada, owner) == "/code"
        assert ada.submit("/code", code=ada.code()) == "/"
    assert "sentences:</strong>" in ada.page.text
    assert answer(ada, owner) == "/" and "single-factor" in ada.said("status")
    assert answer(Visitor(example.url), owner) == "/code"
    assert answer(ada, Writer(seed=2)) == "/code"
    assert example.line.replies("verifications")[-1]["decision"] == "reject"
    assert ada.open("/sentence") == "/code"


def test_a_sentence_with_no_code_teaches_nothing(example, ada):
    assert answer(ada, Writer(seed=2)) == "/code"
    assert example.watchword.profiles(ada.id) == []


def test_the_code_is_there_for_the_asking_however_slow_the_user(example, ada):
    fill_in(ada)
    example.now_s += 20 * 60
    assert ada.submit("/sentence", sample="", declined="1") == "/code"
    assert ada.submit("/code", code=ada.code()) == "/"
    assert example.watchword.devices(ada.id)


def test_an_outage_in_the_middle_leads_to_the_code(example, ada):
    fill_in(ada)
    example.line.cut = True
    assert ada.submit("/sentence", sample=json.dumps(Writer(seed=1).sample("a b"))) == "/code"
    assert ada.submit("/code", code=ada.code()) == "/"


def test_without_consent_there_is_no_sentence(example):
    assert fill_in(sign_up(example, consent="")) == "/code"


def test_a_trusted_device_is_not_called_typing(example, ada, embedded_server):
    with embedded_server.client(embedded_server.new_key(example.app)) as api:
        api.put("/v1/policy", json={"autofill": "trust_device"}).raise_for_status()
    assert answer(ada, Writer(seed=1)) == "/code"
    ada.submit("/code", code=ada.code())
    assert fill_in(ada) == "/" and "recognised this browser" in ada.said("status")
