"""Everything held about a user, in the clear."""

from datetime import datetime

import numpy as np
from pydantic import BaseModel, Field

from app.keystrokes.attempt import Entry
from app.keystrokes.decision import Decision, Reason, StepUpReason
from app.keystrokes.password.profile import Profile
from app.keystrokes.prior import Factor
from app.keystrokes.runs import Run
from app.keystrokes.sample import Input, Key, Sample, sample_of
from app.services.caller import Caller
from app.services.typists.fields import moment
from app.services.typists.history import PastVerification, history_of
from app.services.typists.rows import UserRows, Verification


class ExportedSource(BaseModel):
    device_id: str | None
    confirmed: bool = Field(description="False if it was learned from an accept alone.")


class ExportedProfile(BaseModel):
    phrase: str
    input: Input
    ready: bool
    used_at: datetime
    samples: list[Sample] = Field(description="Each from an origin of 0, and fit to enrol again.")
    sources: list[ExportedSource] = Field(description="One for each of `samples`.")
    seen: list[Sample] = Field(description="Other past typings, kept to catch replays.")
    summary: list[float] | None = Field(description="What `similar` compares.")
    successor: "ExportedProfile | None" = Field(description="Confirmed samples of another length.")


class UnscoredAttempt(BaseModel):
    """Kept to catch replays, with no record of its input."""

    phrase: str
    keys: list[Key]


class ExportedReject(BaseModel):
    at: datetime
    device_id: str | None


class ExportedRun(BaseModel):
    device_id: str | None = Field(description="`null` for the run of all other attempts.")
    confirmed_at: datetime | None
    rejects: list[ExportedReject]
    locked_until: datetime | None = Field(description="When its latest lock ends, or ended.")
    factor_failed: bool


class ExportedField(BaseModel):
    phrase: str
    input: Input
    sample: Sample | None = Field(description="Kept only if it could join a profile.")


class ExportedVerification(ExportedField):
    id: str
    created_at: datetime
    also: list[ExportedField]
    device_id: str | None
    device_known: bool
    hold: StepUpReason | None = Field(
        description="Why the factor was to be asked whatever the score."
    )
    decision: Decision
    reason: Reason | StepUpReason | None
    posterior: float | None
    log_likelihood_ratio: float | None
    others_as_high: float | None
    prior: float
    prior_factors: list[Factor]
    threshold: float
    genuine: bool | None
    learned: bool


class Export(BaseModel):
    user: str
    prior: float
    threshold: float
    trust_log_odds: float = Field(description="What confirmed outcomes add to the prior.")
    devices: list[str]
    had_a_device: bool
    runs: list[ExportedRun] = Field(
        description="One for each of `devices`, and one for all others."
    )
    rejects_in_a_row: list[datetime] = Field(description="Of all runs.")
    locked_until: datetime | None = Field(description="When the latest lock ends, or ended.")
    active_at: datetime
    profiles: list[ExportedProfile]
    unscored_attempts: list[UnscoredAttempt]
    verifications: list[ExportedVerification] = Field(description="Those that have not expired.")
    history: list[PastVerification]


def export_user(caller: Caller, user: str) -> Export:
    """Raises NotFound if nothing is held."""
    with caller.store.reading() as connection:
        rows = UserRows(caller, connection, caller.subject(user))
        typist, verifications = rows.read_known(), rows.verifications()
    standing, devices = typist.standing, typist.devices
    runs = [_run(each.run, id, each.confirmed_at) for id, each in devices.known.items()]
    runs.append(_run(devices.others, None, None))
    return Export(
        user=user,
        prior=standing.prior,
        threshold=standing.threshold,
        trust_log_odds=standing.trust_log_odds,
        devices=list(devices.known),
        had_a_device=devices.ever_any,
        runs=runs,
        rejects_in_a_row=sorted({reject.at for run in runs for reject in run.rejects}),
        locked_until=moment(devices.locked_until(now=0)),
        active_at=moment(typist.active_at),
        profiles=[_profile(*name, profile) for name, profile in typist.profiles.items()],
        unscored_attempts=[
            UnscoredAttempt(phrase=phrase, keys=sample_of(timings, "keyboard").keys)
            for phrase, timings in typist.rhythms.unscored
        ],
        verifications=[_verification(each) for each in verifications],
        history=history_of(typist),
    )


def _run(run: Run, device_id: str | None, confirmed_at: float | None) -> ExportedRun:
    return ExportedRun(
        device_id=device_id,
        confirmed_at=moment(confirmed_at),
        rejects=[ExportedReject(at=moment(at), device_id=id) for at, id in run.rejects],
        locked_until=moment(run.lock_ends or None),
        factor_failed=run.factor_failed,
    )


def _profile(phrase: str, input: Input, profile: Profile) -> ExportedProfile:
    return ExportedProfile(
        phrase=phrase,
        input=input,
        ready=profile.ready,
        used_at=moment(profile.used_at),
        samples=[sample_of(timings, input) for timings in profile.samples],
        sources=[ExportedSource(**source._asdict()) for source in profile.sources],
        seen=[sample_of(timings, input) for timings in profile.seen.astype(np.float32)],
        summary=None if (summary := profile.summary) is None else summary.round(4).tolist(),
        successor=_profile(phrase, input, profile.successor) if profile.successor else None,
    )


def _field(entry: Entry) -> ExportedField:
    sample = None if entry.timings is None else sample_of(entry.timings, entry.input)
    return ExportedField(phrase=entry.phrase, input=entry.input, sample=sample)


def _verification(verification: Verification) -> ExportedVerification:
    attempt = verification.attempt
    first, *also = map(_field, attempt.entries)
    return ExportedVerification(
        id=verification.id,
        created_at=moment(verification.created_at),
        **dict(first),
        also=also,
        device_id=attempt.device_id,
        device_known=attempt.device_known,
        hold=attempt.hold,
        **vars(attempt.verdict),
        prior=attempt.prior,
        prior_factors=attempt.prior_factors,
        threshold=attempt.threshold,
        genuine=verification.genuine,
        learned=verification.learned,
    )
