"""What a user has agreed to on the check's page, and when.

Whoever knows the password reaches that page. So a consent counts only in the browser that gave it,
until a passed factor shows that it was the owner's.
"""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, select

from app.services import events
from app.services.checks.rows import CheckRows, Language
from app.services.typists.fields import moment
from app.services.typists.rows import UserRows
from app.store.check_tables import consents
from app.store.packing import padded

# Of confirmed ones, and as many others, so that a thief cannot push out the owner's.
KEPT = 10

_READ = select(consents.c.records).where(
    consents.c.app_id == bindparam("app"), consents.c.subject == bindparam("who")
)


class Consent(BaseModel):
    given_at: datetime
    language: Language
    wording: str
    device_id: str
    verification_id: str | None = Field(None, description="The one whose factor confirms it.")
    confirmed_at: datetime | None = None
    withdrawn_at: datetime | None = None


class Consents(BaseModel):
    """`given` is oldest first. `factor_due` lasts from a withdrawal until a factor is passed."""

    given: list[Consent] = []
    factor_due: bool = False

    def standing(self, device_id: str | None) -> list[Consent]:
        """Those that count in this browser."""
        return [
            each
            for each in self.given
            if not each.withdrawn_at and (each.confirmed_at or each.device_id == device_id)
        ]

    def add(self, consent: Consent) -> None:
        self.given.append(consent)
        confirmed = [each for each in self.given if each.confirmed_at]
        others = [each for each in self.given if not each.confirmed_at]
        self.given = sorted(confirmed[-KEPT:] + others[-KEPT:], key=lambda each: each.given_at)


def read(rows: UserRows) -> Consents:
    if sealed := rows.connection.scalar(_READ, {"app": rows.caller.app_id, "who": rows.subject}):
        return Consents.model_validate_json(rows.caller.open(sealed, f"consents/{rows.subject}"))
    return Consents()


def save(rows: UserRows, held: Consents) -> None:
    caller, key = rows.caller, {"app_id": rows.caller.app_id, "subject": rows.subject}
    sealed = caller.seal(padded(held.model_dump_json().encode()), f"consents/{rows.subject}")
    first = caller.store.insert(consents).values(**key, records=sealed)
    rows.connection.execute(
        first.on_conflict_do_update(index_elements=list(key), set_={"records": sealed})
    )


def note_verification(rows: UserRows, device_id: str | None, verification_id: str) -> None:
    """If its factor is passed, that confirms the consent which this browser gave."""
    held = read(rows)
    for consent in held.standing(device_id):
        if not consent.confirmed_at:
            consent.verification_id = verification_id
            save(rows, held)


def note_passed_factor(rows: UserRows, verification_id: str, now: float) -> None:
    held = read(rows)
    waiting = [each for each in held.given if each.verification_id == verification_id]
    for consent in waiting:
        consent.confirmed_at = moment(now)
    if waiting or held.factor_due:
        held.factor_due = False
        save(rows, held)


def withdraw(rows: UserRows, user: str, now: float) -> None:
    """Ends every consent, and deletes the typing that waits in the user's checks."""
    CheckRows(rows).drop_samples()
    held = read(rows)
    if ending := [each for each in held.given if not each.withdrawn_at]:
        for consent in ending:
            consent.withdrawn_at = moment(now)
        held.factor_due = True
        save(rows, held)
        events.record(rows.caller, rows.connection, "consent.withdrawn", now, user)
