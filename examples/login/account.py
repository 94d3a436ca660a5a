"""The signed-in pages: consent, password change and deletion."""

from fastapi import APIRouter, Response

from examples.login.factors import Denied, check_code, check_password, hash_new_password
from examples.login.store import Account
from examples.login.visit import Text, ThisVisit, Visit

router = APIRouter()


@router.get("/")
def home(visit: ThisVisit) -> Response:
    account = visit.account()
    profiles = visit.rhythm.profiles(account)
    return visit.page("home", account=account, profiles=profiles, **visit.session("in").notes)


@router.post("/consent")
def set_consent(visit: ThisVisit, consent: Text = "") -> Response:
    account = visit.account()
    if consent == "yes":
        visit.store.give_consent(account.id)
    else:
        visit.store.withdraw_consent(account.id)
        visit.rhythm.erase_pending()
    return visit.redirect("/")


@router.get("/password")
def password_form(visit: ThisVisit) -> Response:
    visit.account()
    return visit.page("password", suggestion=visit.rhythm.suggest_password())


@router.post("/password")
def change_password(
    visit: ThisVisit, password: Text = "", new_password: Text = "", code: Text = ""
) -> Response:
    account = visit.account()
    try:
        new_hash = hash_new_password(new_password)
        _check_both_factors(visit, account, password, code)
    except Denied as error:
        return visit.page("password", error, suggestion=visit.rhythm.suggest_password())
    visit.store.change_password(account.id, new_hash)
    visit.rhythm.erase_pending()
    visit.enter("in", account.id, by="new password")
    return visit.redirect("/")


@router.get("/delete")
def delete_form(visit: ThisVisit) -> Response:
    visit.account()
    return visit.page("delete")


@router.post("/delete")
def delete_account(visit: ThisVisit, password: Text = "", code: Text = "") -> Response:
    account = visit.account()
    try:
        _check_both_factors(visit, account, password, code)
    except Denied as error:
        return visit.page("delete", error)
    visit.store.delete_account(account.id)
    visit.rhythm.erase_pending()
    return visit.page("notice", message="Your account is deleted.")


def _check_both_factors(visit: Visit, account: Account, password: str, code: str) -> None:
    """Typing sometimes lets a thief in, so it is never enough to take or destroy an account."""
    check_password(visit.store, account.name, password)
    check_code(visit.store, account, code)
