"""Adding samples that the caller vouches for, and dropping them when the phrase changes."""

from contextlib import suppress

from pydantic import BaseModel, Field

from app.errors import Conflict
from app.keystrokes.password.batch import EnrollmentBatch, Skipped
from app.keystrokes.password.profile import REQUIRED_SAMPLES
from app.services.caller import Caller
from app.services.retries import Retry, once
from app.services.typists.fields import Context, Phrase, Samples
from app.services.typists.rows import UserRows
from app.validation import Closed


class EnrollmentRequest(Closed):
    samples: Samples = Field(min_length=1, description="Oldest first.")
    phrase: Phrase = "password"
    context: Context | None = None
    replace: bool = Field(False, strict=True, description="Drop the stored samples first.")


class Enrollment(BaseModel):
    samples: int = Field(description="How many the profile holds now.")
    required: int
    ready: bool
    skipped: list[Skipped]


def enroll(
    caller: Caller, user: str, request: EnrollmentRequest, retry: Retry | None, now: float
) -> Enrollment:
    """Raises Conflict if the stored profile has another length."""

    def work() -> Enrollment:
        rows = UserRows(caller, connection, subject)
        typist = rows.lock_or_create(user)
        device_id = request.context.device_id if request.context else None
        skipped = typist.enroll(
            request.phrase, batch, device_id=device_id, replace=request.replace, now=now
        )
        typist.active_at = now
        rows.save(typist, profiles_changed=True)
        if request.replace:
            rows.void_verifications(lambda attempt: attempt.has_phrase(request.phrase))
        profile = typist.profiles.get(name)
        held = len(profile.samples) if profile else 0
        return Enrollment(
            samples=held, required=REQUIRED_SAMPLES, ready=held >= REQUIRED_SAMPLES, skipped=skipped
        )

    subject, batch = caller.subject(user), EnrollmentBatch(request.samples)
    name = request.phrase, batch.input
    with caller.store.reading() as connection:
        known = None if request.replace else UserRows(caller, connection, subject).read()
    # The slow part, done ahead: on SQLite all logins wait for a write. `work` reports a conflict.
    with suppress(Conflict):
        batch.select(known.profiles.get(name) if known else None)
    with caller.store.writing() as connection:
        return once(caller, connection, retry, Enrollment, work, subject)


def delete_profiles(caller: Caller, user: str, phrase: str) -> None:
    """Drops the phrase on every input, and its verifications. Devices and locks stay."""
    with caller.store.writing() as connection:
        rows = UserRows(caller, connection, caller.subject(user))
        if typist := rows.lock():
            typist.rhythms.forget(phrase)
            rows.save(typist, profiles_changed=True)
            rows.void_verifications(lambda attempt: attempt.has_phrase(phrase))
