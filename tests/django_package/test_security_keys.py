"""A user whose second factor is a security key, played in software with real signatures."""

import json
import os

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from fido2 import webauthn
from fido2.cose import ES256
from fido2.utils import sha256, websafe_encode

from tests.django_package.conftest import CODE_PAGE, STRANGER, outcomes, reasons

KEY_PAGE = "/accounts/2fa/webauthn/reauthenticate/"
SITE, ORIGIN = sha256(b"testserver"), "http://testserver"
FLAG = webauthn.AuthenticatorData.FLAG


class Key:
    def __init__(self):
        self.id, self.private = os.urandom(16), ec.generate_private_key(ec.SECP256R1())

    def registration(self):
        public = ES256.from_cryptography_key(self.private.public_key())
        credential = webauthn.AttestedCredentialData.create(bytes(16), self.id, public)
        data = webauthn.AuthenticatorData.create(SITE, FLAG.UP | FLAG.AT, 0, credential)
        return self._credential(
            clientDataJSON=webauthn.CollectedClientData.create("webauthn.create", "", ORIGIN),
            attestationObject=webauthn.AttestationObject.create("none", data, {}),
        )

    def answer(self, person):
        """To the challenge that the site last gave this person's browser."""
        from allauth.account.utils import user_pk_to_url_str

        challenge = person.browser.session["mfa.webauthn.state"]["challenge"]
        client = webauthn.CollectedClientData.create("webauthn.get", challenge, ORIGIN)
        data = webauthn.AuthenticatorData.create(SITE, FLAG.UP | FLAG.UV, 0)
        return self._credential(
            clientDataJSON=client,
            authenticatorData=data,
            signature=self.private.sign(data + client.hash, ec.ECDSA(hashes.SHA256())),
            userHandle=user_pk_to_url_str(person.user).encode(),
        )

    def _credential(self, **parts):
        id = websafe_encode(self.id)
        response = {name: websafe_encode(part) for name, part in parts.items()}
        return {"id": id, "rawId": id, "type": "public-key", "response": response}


def touch(person, key, page):
    person.open(page)
    return person.post(page, credential=json.dumps(key.answer(person)))


def touch_through_the_api(person, key, route):
    person.call("GET", route)
    return person.call("POST", route, credential=key.answer(person))["status"]


@pytest.fixture
def key(ada):
    """Ada's only factor. She has given it in this browser, and is enrolled."""
    from allauth.mfa.webauthn.internal.auth import WebAuthn

    ada.user.authenticator_set.all().delete()
    WebAuthn.add(ada.user, "Her key", (key := Key()).registration())
    assert ada.log_in() == CODE_PAGE and touch(ada, key, CODE_PAGE) == "/"
    assert ada.held() == ({"password": 1, "name": 1}, 1)
    ada.enrol()
    return key


def test_typing_skips_the_key_until_a_guarded_view_asks_for_it(shop, ada, key):
    assert ada.log_in() == "/" and ada.is_typing_only()
    assert ada.open("/payout/") == KEY_PAGE
    assert touch(ada, key, f"{KEY_PAGE}?next=/payout/") == "/payout/"
    assert not ada.is_typing_only() and outcomes(shop) == []


def test_the_api_takes_the_key_too(ada, key):
    ada.log_in()
    assert touch_through_the_api(ada, key, "auth/webauthn/reauthenticate") == 200
    assert not ada.is_typing_only()


def test_two_wrong_keys_do_not_spoil_the_outcome(shop, ada, key):
    ada.log_in(STRANGER)
    assert [touch(ada, each, CODE_PAGE) for each in (Key(), Key(), key)][-1] == "/"
    assert outcomes(shop) == [True]


@pytest.mark.parametrize(
    ("hands", "attempt", "place"),
    [
        (STRANGER, touch, CODE_PAGE),
        (None, touch, KEY_PAGE),
        (STRANGER, touch_through_the_api, "auth/webauthn/authenticate"),
        (None, touch_through_the_api, "auth/webauthn/reauthenticate"),
    ],
)
def test_three_wrong_keys_make_the_next_login_ask(shop, ada, key, hands, attempt, place):
    ada.log_in(hands)
    for _ in range(3):
        assert outcomes(shop) == []
        attempt(ada, Key(), place)
    assert outcomes(shop) == [False]
    assert ada.log_in() == CODE_PAGE and reasons(shop)[-1] == "factor_due"


def test_a_passkey_signs_in_fully_and_confirms_no_abandoned_typing(shop, ada, key):
    ada.log_in(STRANGER)
    ada.post("/accounts/logout/")
    page = "/accounts/2fa/webauthn/login/"
    ada.browser.get(page, headers={"Accept": "application/json"})
    ada.post(page, credential=json.dumps(key.answer(ada)))
    assert not ada.is_typing_only()
    assert outcomes(shop) == [] and len(reasons(shop)) == 1
