"""Signing up. The account exists only once its authenticator works, so none has just a password."""

import uuid
from dataclasses import asdict, replace

import pyotp
import segno
from fastapi import APIRouter, Response

from examples.login.factors import Denied, hash_new_password, totp_step
from examples.login.store import Account
from examples.login.visit import Text, ThisVisit, Visit

MAX_NAME_LENGTH = 64
NAME_TAKEN = "That name is taken."

router = APIRouter()


@router.get("/signup")
def signup_form(visit: ThisVisit) -> Response:
    return _signup_page(visit)


@router.post("/signup")
def signup(visit: ThisVisit, name: Text = "", password: Text = "", consent: Text = "") -> Response:
    name = name.strip().casefold()
    try:
        _check_name(visit, name)
        password_hash = hash_new_password(password)
    except Denied as error:
        return _signup_page(visit, error, name)
    account = Account(
        id=uuid.uuid4().hex,
        name=name,
        password_hash=password_hash,
        totp_secret=pyotp.random_base32(),
        last_totp_step=0,
        consented_at=visit.store.clock() if consent == "yes" else None,
    )
    visit.enter("setup", account.id, account=asdict(account))
    return visit.redirect("/setup")


@router.get("/setup")
def setup_form(visit: ThisVisit) -> Response:
    return _setup_page(visit, _pending_account(visit))


@router.post("/setup")
def finish_setup(visit: ThisVisit, code: Text = "") -> Response:
    account = _pending_account(visit)
    if (step := totp_step(account.totp_secret, code, visit.store.clock())) is None:
        return _setup_page(visit, account, "That code is wrong.")
    if not visit.store.add_account(replace(account, last_totp_step=step)):
        return _signup_page(visit, NAME_TAKEN, account.name)
    visit.enter("in", account.id, by="code")
    return visit.redirect("/")


def _check_name(visit: Visit, name: str) -> None:
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise Denied(f"A name has 1 to {MAX_NAME_LENGTH} printable characters.")
    if visit.store.account_named(name):
        raise Denied(NAME_TAKEN)


def _pending_account(visit: Visit) -> Account:
    return Account(**visit.session("setup").notes["account"])


def _signup_page(visit: Visit, error: object = None, name: str = "") -> Response:
    return visit.page("signup", error, name=name, suggestion=visit.rhythm.suggest_password())


def _setup_page(visit: Visit, account: Account, error: object = None) -> Response:
    uri = pyotp.TOTP(account.totp_secret).provisioning_uri(
        account.name, issuer_name="Example login"
    )
    qr_code = segno.make(uri).svg_data_uri(scale=4, light="white")
    return visit.page("setup", error, qr_code=qr_code, secret=account.totp_secret)
