"""Signing in: the password, then a code, unless Watchword knows both the device and the typing.

A password that was filled in has no typing, so that user is offered a sentence to type.
"""

from dataclasses import asdict

from fastapi import APIRouter, Response

from examples.login.factors import Denied, check_code, check_password, code_wait
from examples.login.visit import Text, ThisVisit

router = APIRouter()


@router.get("/login")
def login_form(visit: ThisVisit) -> Response:
    return visit.page("login", signed_in=visit.signed_in())


@router.post("/login")
def login(
    visit: ThisVisit,
    name: Text = "",
    password: Text = "",
    sample: Text = "",
    username_sample: Text = "",
) -> Response:
    account = check_password(visit.store, name.strip().casefold(), password)
    visit.drafts.forget(visit.device_id, "suggestion")

    verification = visit.rhythm.verify(account, visit.device_id, sample, username_sample)
    if verification is None:
        return visit.enter("code", account.id, verifications=[])
    if verification.accepted:
        # A single-factor login, and the session says so. No outcome is reported: only a code
        # may confirm a device.
        by = "browser" if verification.reason == "device_only" else "typing"
        return visit.enter("in", account.id, by=by)
    # With no sample at all, scripts did not run, and they could not record a sentence either.
    filled_in = sample and verification.reason == "not_typed"
    if filled_in and (challenge := visit.rhythm.challenge(account, visit.device_id)):
        asked = asdict(challenge)
        return visit.enter("sentence", account.id, verifications=[verification.id], challenge=asked)
    # Every other case looks the same from the browser, so that a thief learns nothing from it.
    return visit.enter("code", account.id, verifications=[verification.id])


@router.get("/sentence")
def sentence_form(visit: ThisVisit) -> Response:
    return visit.page("sentence", challenge=visit.session("sentence").notes["challenge"])


@router.post("/sentence")
def answer(visit: ThisVisit, sample: Text = "") -> Response:
    """One who asks for the code instead sends no sample."""
    account = visit.account("sentence")
    challenge_id, verifications = visit.notes["challenge"]["id"], visit.notes["verifications"]
    typed = visit.rhythm.answer(account, visit.device_id, challenge_id, sample) if sample else None
    if typed is not None:
        if typed.accepted:
            return visit.enter("in", account.id, by="typing")
        verifications.append(typed.id)
    return visit.enter("code", account.id, verifications=verifications)


@router.get("/code")
def code_form(visit: ThisVisit) -> Response:
    return visit.page("code", wait=code_wait(visit.store, visit.account("code")))


@router.post("/code")
def step_up(visit: ThisVisit, code: Text = "") -> Response:
    account = visit.account("code")
    if code_wait(visit.store, account):
        # This code goes unchecked, so it shows nothing about this browser.
        return visit.redirect("/code")
    try:
        check_code(visit.store, account, code)
    except Denied as error:
        # An outcome is final, so one mistyped code reports nothing.
        if not code_wait(visit.store, account):
            raise
        visit.rhythm.report(visit.notes["verifications"], genuine=False)
        visit.leave()
        return visit.redirect("/login", error=str(error), kept={"name": account.name})
    visit.rhythm.report(visit.notes["verifications"], genuine=True)
    return visit.enter("in", account.id, by="code")


@router.post("/logout")
def logout(visit: ThisVisit) -> Response:
    visit.leave()
    visit.drafts.forget(visit.device_id, "suggestion")
    return visit.redirect("/login")
