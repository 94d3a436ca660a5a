"""Suggested passwords. Whoever saves the one on the page must have the account's password.

So a form keeps its suggestion through errors, reloads and Back. Once it has set a password, it
shows that one or none. Each address is a form of its own, and `?again=` makes a new address.
"""

from dataclasses import asdict, dataclass

from examples.login.visit import Visit

KEPT_S = 900


@dataclass(frozen=True)
class Suggestion:
    password: str
    bits: str
    """Its proven strength."""
    taken: bool = False


def offer(visit: Visit) -> dict[str, object]:
    """The values for a page with a new password's field."""
    draft = visit.drafts.read(visit.device_id, _name(visit))
    kept = Suggestion(**draft) if draft else None
    if visit.address in visit.notes.get("used_forms", []):
        return {"suggestion": kept if kept and kept.taken else None, "is_set": True}
    if kept is None or kept.taken:
        drawn = visit.rhythm.suggest_password()
        kept = _keep(visit, Suggestion(*drawn)) if drawn else None
    return {"suggestion": kept, "is_set": False}


def renew(visit: Visit, *, taken: bool = False) -> None:
    """Keeps the suggestion of the form that was sent, however long that form was open."""
    if shown := visit.form.get("suggestion"):
        _keep(visit, Suggestion(shown, visit.form.get("bits", ""), taken))


def finish(visit: Visit, password: str) -> list[str]:
    """Call it once the form has set `password`. Returns the session's note `used_forms`."""
    visit.drafts.forget(visit.device_id, "suggestion")
    if password == visit.form.get("suggestion"):
        renew(visit, taken=True)
    return [*visit.notes.get("used_forms", []), visit.address]


def _keep(visit: Visit, suggestion: Suggestion) -> Suggestion:
    visit.drafts.keep(visit.device_id, _name(visit), asdict(suggestion), KEPT_S)
    return suggestion


def _name(visit: Visit) -> str:
    return f"suggestion:{visit.address}"
