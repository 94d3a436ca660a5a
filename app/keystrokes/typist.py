"""Everything known of one user, and how each event changes it. Times are seconds since 1970."""

from dataclasses import dataclass, field, replace

import numpy as np

from app.keystrokes.attempt import Attempt, Entry, Login, Record
from app.keystrokes.decision import decide, least_posterior, unscored
from app.keystrokes.devices import Devices
from app.keystrokes.evidence import Evidence, Scorer
from app.keystrokes.password.batch import EnrollmentBatch, Skipped
from app.keystrokes.password.profile import Profile, Source
from app.keystrokes.policy import Policy
from app.keystrokes.prior import Standing
from app.keystrokes.rhythms import Rhythms
from app.keystrokes.runs import Reject
from app.keystrokes.sample import Input

# An accept is strong if a smaller share of other people would score as high.
STRONG_ACCEPT = 0.01
HISTORY = 50


@dataclass
class Typist:
    """`history` holds the latest attempts, oldest first."""

    standing: Standing = field(default_factory=Standing)
    devices: Devices = field(default_factory=Devices)
    rhythms: Rhythms = field(default_factory=Rhythms)
    history: list[Record] = field(default_factory=list)
    active_at: float = 0.0

    @property
    def profiles(self) -> dict[tuple[str, Input], Profile]:
        return self.rhythms.profiles

    @property
    def lasting(self) -> bool:
        """False for a user known only by attempts that nobody scored or confirmed."""
        return (
            bool(self.profiles)
            or (self.standing, self.devices) != (Standing(), Devices())
            or any(record.posterior is not None for record in self.history)
        )

    def enroll(
        self,
        phrase: str,
        batch: EnrollmentBatch,
        *,
        now: float,
        device_id: str | None = None,
        replace: bool = False,
    ) -> list[Skipped]:
        """Adds the samples that may join. Raises Invalid or Conflict, and then changes nothing."""
        source = Source(device_id, confirmed=True)
        skipped = self.rhythms.enroll(phrase, batch, source, replace=replace, now=now)
        if device_id is not None:
            self.devices.confirm(device_id, now)
        return skipped

    def verify(
        self, scorer: Scorer, policy: Policy, login: Login, now: float, lot: float = 1.0
    ) -> Attempt:
        """Weighs, decides, and takes the consequences. A `lot` in [0, 1) draws the spot checks."""
        entries, evidence = self.weigh(scorer, login, now)
        attempt = self.decide(policy, login, entries, evidence, now, lot)
        self._note(attempt, now)
        return attempt

    def weigh(
        self, scorer: Scorer, login: Login, now: float
    ) -> tuple[list[Entry], Evidence | None]:
        """The login's fields and their evidence, or None where the first has a `reason`."""
        entries = self.rhythms.screen(login.samples)
        if self.devices.run_of(login.device_id).locked_until(now):
            entries = [replace(entry, reason="locked") for entry in entries]
        if entries[0].reason:
            return entries, None
        return entries, self.rhythms.weigh(scorer, entries, login.device_id)

    def decide(
        self,
        policy: Policy,
        login: Login,
        entries: list[Entry],
        evidence: Evidence | None,
        now: float,
        lot: float,
    ) -> Attempt:
        """What the evidence comes to for this user, on this device. It changes nothing."""
        own_prior, factors = self.standing.prior_for(self.devices, login.device_id, now)
        prior, threshold = login.prior or own_prior, login.threshold or self.standing.threshold
        hold = policy.hold(self.devices, login.device_id, now, lot)
        verdict, passes_from = unscored(entries[0].reason or "too_little_evidence"), None
        if evidence:
            rule = evidence, prior, threshold, policy.false_accept_rate
            verdict, threshold = decide(*rule), least_posterior(*rule)
            if hold and verdict.decision == "accept":
                verdict = replace(verdict, decision="inconclusive", reason=hold)
            uncapped = decide(evidence, own_prior, self.standing.threshold, None)
            passes_from = verdict.others_as_high if uncapped.decision == "accept" else None
        known = self.devices.find(login.device_id) is not None
        strong = verdict.others_as_high is not None and verdict.others_as_high < STRONG_ACCEPT
        return Attempt(
            entries=entries,
            device_id=login.device_id,
            device_known=known,
            verdict=verdict,
            prior=prior,
            prior_factors=[] if login.prior else factors,
            threshold=threshold,
            hold=hold,
            passes_from=passes_from,
            learned=verdict.decision == "accept" and known and strong,
        )

    def record(self, id: str, attempt: Attempt, now: float) -> None:
        self.history = [*self.history, Record.of(attempt, id, now)][-HISTORY:]

    def settle(self, id: str, attempt: Attempt, genuine: bool, now: float) -> bool:
        """Learns what another factor showed. Returns whether the first field joined its profile."""
        self.standing.note_outcome(genuine)
        self.devices.note_outcome(genuine, attempt.device_id, now)
        if attempt.learned:
            # What the accept taught is now disproved, or about to be taught again as confirmed.
            taught = [entry.timings for entry in attempt.entries if entry.timings is not None]
            self.rhythms.unlearn(
                lambda timings, source: (
                    not source.confirmed
                    and any(np.array_equal(timings, each, equal_nan=True) for each in taught)
                )
            )
        source = Source(attempt.device_id, confirmed=True)
        learned = [genuine and self.rhythms.learn(each, source, now) for each in attempt.entries]
        for record in self.history:
            if record.id == id:
                record.genuine, record.learned = genuine, learned[0]
        return learned[0]

    def forget_device(self, device_id: str) -> None:
        """The device is unknown again, and what was learned from it no longer counts."""
        self.devices.known.pop(device_id, None)
        self.rhythms.unlearn(lambda _, source: source.device_id == device_id)

    def _note(self, attempt: Attempt, now: float) -> None:
        verdict, run = attempt.verdict, self.devices.run_of(attempt.device_id)
        if verdict.decision == "accept":
            run.end()
            self.rhythms.note_accept(attempt.entries, now)
        # A password manager types like a machine. Never scored, it tells a thief nothing either.
        elif verdict.decision == "reject" and verdict.reason != "synthetic":
            run.charge(Reject(now, attempt.device_id))
        if attempt.learned:
            self.rhythms.learn_accept(attempt.entries, attempt.device_id, now)
        else:
            self.rhythms.remember(attempt.entries, scored=verdict.posterior is not None)
