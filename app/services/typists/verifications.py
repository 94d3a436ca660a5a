"""Deciding on a login, and learning from what another factor then showed."""

from datetime import datetime
from random import SystemRandom
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import select

from app.errors import Conflict, NotFound
from app.keystrokes.attempt import Entry, Login
from app.keystrokes.decision import Decision, Reason, StepUpReason
from app.keystrokes.evidence import Scorer
from app.keystrokes.prior import Factor
from app.keystrokes.typist import Typist
from app.services.caller import Caller
from app.services.retries import Retry, once
from app.services.typists.counts import Counter
from app.services.typists.fields import NOT_TYPED, Context, FormSample, Phrase, Probability, moment
from app.services.typists.rows import UserRows
from app.store.typist_tables import verifications
from app.validation import Closed

MAX_ALSO = 3

_GONE = (
    "id: there is no such verification. It may have expired, "
    "or its phrase was replaced, or its device forgotten."
)
# A reply kept for a retry may be older than a field, whose default then fills in.
_ALWAYS_SENT = ConfigDict(json_schema_serialization_defaults_required=True)
_LOTS = SystemRandom()


class OtherField(Closed):
    phrase: Phrase
    sample: FormSample = Field(default_factory=lambda: NOT_TYPED)


class VerificationRequest(Closed):
    sample: FormSample = Field(default_factory=lambda: NOT_TYPED)
    phrase: Phrase = "password"
    also: list[OtherField] = Field(
        default_factory=list,
        max_length=MAX_ALSO,
        fail_fast=True,
        description="Other fields of the same login, such as the user name.",
    )
    context: Context | None = None
    prior: Probability | None = Field(
        None, description="Replaces the user's, and lifts `false_accept_rate`, for this call."
    )
    threshold: Probability | None = Field(
        None, description="Replaces the user's, and lifts `false_accept_rate`, for this call."
    )

    @model_validator(mode="after")
    def _phrases_differ(self) -> Self:
        phrases = [self.phrase, *(field.phrase for field in self.also)]
        for index, field in enumerate(self.also):
            if field.phrase in phrases[: index + 1]:
                raise ValueError(f"also[{index}].phrase is used twice; each field needs its own")
        return self

    def login(self) -> Login:
        samples = {self.phrase: self.sample} | {field.phrase: field.sample for field in self.also}
        device_id = self.context.device_id if self.context else None
        return Login(samples, device_id, self.prior, self.threshold)


class OtherFieldVerdict(BaseModel):
    phrase: str
    reason: Reason | None = Field(description="Why it could not be scored; `null` if it could.")


class Verification(BaseModel):
    model_config = _ALWAYS_SENT

    id: str
    decision: Decision = Field(description="Ask for another factor on anything but `accept`.")
    reason: Reason | StepUpReason | None = Field(
        description="Why there is no score, or why the policy held back a passing one."
    )
    posterior: float | None
    prior: float
    threshold: float = Field(description="As raised to meet the policy's `false_accept_rate`.")
    log_likelihood_ratio: float | None = Field(description="A natural log.")
    others_as_high: float | None = Field(
        None, description="The share of other people who would score as high."
    )
    prior_factors: list[Factor]
    locked_until: datetime | None = Field(description="The lock of this attempt's own run.")
    device_known: bool = Field(False, description="Whether a factor has confirmed this device.")
    learned: bool = Field(False, description="Whether this was a strong accept, which is learned.")
    also: list[OtherFieldVerdict] = []


class OutcomeRequest(Closed):
    genuine: bool = Field(strict=True, description="What another factor showed.")


class OtherFieldProfile(BaseModel):
    phrase: str
    samples: int
    ready: bool


class Outcome(BaseModel):
    model_config = _ALWAYS_SENT

    id: str
    genuine: bool
    learned: bool = Field(description="Whether the sample joined the profile.")
    samples: int = Field(description="How many the profile holds now.")
    ready: bool
    also: list[OtherFieldProfile] = []


def verify(
    caller: Caller,
    scorer: Scorer,
    user: str,
    request: VerificationRequest,
    retry: Retry | None,
    now: float,
) -> Verification:
    """The lock is checked and charged under one row lock, so parallel tries cannot outrun it."""

    def work() -> Verification:
        rows = UserRows(caller, connection, subject)
        typist, policy = rows.lock_for_login(user)
        attempt = typist.verify(scorer, policy, request.login(), now, _LOTS.random())
        id = rows.add_verification(attempt, now)
        typist.record(id, attempt, now)
        typist.active_at = now
        # A strong accept moves a summary too little to be worth a login's time.
        rows.save(typist, profiles_changed=False)
        locked_until = typist.devices.run_of(attempt.device_id).locked_until(now)
        locks = locked_until is not None and attempt.verdict.decision == "reject"
        Counter(caller, connection, subject).decision(attempt, now, locks=locks)
        return Verification(
            id=id,
            **vars(attempt.verdict),
            prior=attempt.prior,
            threshold=attempt.threshold,
            prior_factors=attempt.prior_factors,
            locked_until=moment(locked_until),
            device_known=attempt.device_known,
            learned=attempt.learned,
            also=[OtherFieldVerdict(phrase=e.phrase, reason=e.reason) for e in attempt.entries[1:]],
        )

    subject = caller.subject(user)
    with caller.store.writing() as connection:
        return once(caller, connection, retry, Verification, work, subject)


def report_outcome(
    caller: Caller, id: str, genuine: bool, retry: Retry | None, now: float
) -> Outcome:
    """The same outcome again counts once. Raises NotFound, or Conflict for the opposite one."""

    def work() -> Outcome:
        rows = UserRows(caller, connection, subject)
        # Read again under the user's lock: it may have been settled or voided meanwhile.
        if not (typist := rows.lock()) or not (found := rows.verifications(only_id=id)):
            raise NotFound(_GONE)
        [verification] = found
        attempt, learned = verification.attempt, verification.learned
        if verification.genuine is None:
            learned = typist.settle(id, attempt, genuine, now)
            typist.active_at = now
            rows.save(typist, profiles_changed=genuine or attempt.learned)
            rows.settle_verification(id, genuine, learned)
            Counter(caller, connection, subject).outcome(attempt, genuine, verification.created_at)
        elif verification.genuine != genuine:
            raise Conflict("genuine: this verification already has the opposite outcome.")
        first, *also = [_profile_of(typist, entry) for entry in attempt.entries]
        return Outcome(
            id=id,
            genuine=genuine,
            learned=learned,
            samples=first.samples,
            ready=first.ready,
            also=also,
        )

    whose = select(verifications.c.subject).where(
        verifications.c.id == id,
        verifications.c.app_id == caller.app_id,
        verifications.c.created_at >= now - caller.store.settings.verification_hours * 3600,
    )
    with caller.store.writing() as connection:
        if not (subject := connection.scalar(whose) or ""):
            raise NotFound(_GONE)
        return once(caller, connection, retry, Outcome, work, subject)


def _profile_of(typist: Typist, entry: Entry) -> OtherFieldProfile:
    profile = typist.profiles.get((entry.phrase, entry.input))
    samples, ready = (len(profile.samples), profile.ready) if profile else (0, False)
    return OtherFieldProfile(phrase=entry.phrase, samples=samples, ready=ready)
