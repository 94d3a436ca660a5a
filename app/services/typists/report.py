"""What an app's logins came to, and what each `false_accept_rate` would cost its users."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, Table, func, select

from app.keystrokes.decision import Decision
from app.keystrokes.policy import DAY_S
from app.keystrokes.rates import Rate, rate_of
from app.services.caller import Caller
from app.services.typists.counts import FALSE_ACCEPT_RATES, day_of
from app.services.typists.fields import moment
from app.store.policy_tables import challenge_counts, decision_counts, outcome_counts

_Row = Row[*tuple[Any, ...]]

_SOURCES = {
    "false_accept_rate": "From the model's calibration on public typing, not from this app.",
    "owners_accepted": "Measured on this app: scored logins that were asked for the factor "
    "whatever their score, and passed it.",
    "failed_accepted": "Measured on this app: the same, for logins that failed the factor. "
    "Some of those are owners.",
}
_NO_DATA = (
    "No owner has yet been scored and asked for the factor regardless. Set the policy's `mode` to "
    "`shadow`, or give it a `spot_check_rate`, and report each factor's outcome."
)


class Tradeoff(BaseModel):
    false_accept_rate: float = Field(description="From the model's calibration.")
    owners_accepted: float | None = Field(description="The share of `owner_logins` that pass.")
    interval: tuple[float, float] | None = Field(description="Of `owners_accepted`, at 95%.")
    failed_accepted: float | None = Field(description="The share of `failed_logins` that pass.")
    failed_interval: tuple[float, float] | None


class Outcomes(BaseModel):
    genuine: int
    failed: int


class Rates(BaseModel):
    """How owners fared with one kind of check."""

    owner_logins: int = Field(description="Scored, asked for the factor regardless, and genuine.")
    failed_logins: int = Field(description="Scored, asked for the factor regardless, and not.")
    asked_because: dict[str, int] = Field(description="`owner_logins`, by why they were asked.")
    tradeoff: list[Tradeoff]


class Report(Rates):
    """The counts are of all verifications. The rates outside `challenges` are the password's."""

    days: int
    since: datetime = Field(description="Midnight in UTC, that many days ago.")
    verifications: int
    decisions: dict[str, int]
    reasons: dict[str, int] = Field(description="`scored` stands for a `reason` of `null`.")
    inputs: dict[str, int]
    outcomes: Outcomes
    challenges: Rates = Field(description="By `challenge_false_accept_rate`, ranking included.")
    sources: dict[str, str] = Field(description="Where each figure of `tradeoff` comes from.")
    advice: str | None = Field(description="How to get data, while there are no `owner_logins`.")


def make_report(caller: Caller, days: int, now: float) -> Report:
    first_day = day_of(now) - days

    def sums(connection: Connection, table: Table, *names: str) -> Sequence[_Row]:
        kind = [table.c[name] for name in names]
        query = select(*kind, func.sum(table.c.total).label("total")).group_by(*kind)
        query = query.where(table.c.app_id == caller.app_id, table.c.day >= first_day)
        return connection.execute(query).all()

    with caller.store.reading() as connection:
        decided = sums(connection, decision_counts, "decision", "reason", "input")
        of_passwords, of_challenges = (
            sums(connection, table, "genuine", "step_up", "lowest_passing_rate", "cohort")
            for table in (outcome_counts, challenge_counts)
        )
    outcomes = _totals([*of_passwords, *of_challenges], "genuine")
    passwords, challenges = _rates(of_passwords), _rates(of_challenges)
    return Report(
        days=days,
        since=moment(first_day * DAY_S),
        verifications=sum(row.total for row in decided),
        decisions=dict.fromkeys(get_args(Decision), 0) | _totals(decided, "decision"),
        reasons=_totals(decided, "reason"),
        inputs=_totals(decided, "input"),
        outcomes=Outcomes(genuine=outcomes[True], failed=outcomes[False]),
        **dict(passwords),
        challenges=challenges,
        sources=_SOURCES,
        advice=None if passwords.owner_logins or challenges.owner_logins else _NO_DATA,
    )


def _rates(settled: Sequence[_Row]) -> Rates:
    owners = [row for row in settled if row.step_up and row.genuine]
    failed = [row for row in settled if row.step_up and not row.genuine]
    return Rates(
        owner_logins=sum(row.total for row in owners),
        failed_logins=sum(row.total for row in failed),
        asked_because=_totals(owners, "step_up"),
        tradeoff=[_tradeoff(rate, owners, failed) for rate in FALSE_ACCEPT_RATES],
    )


def _totals(rows: Sequence[_Row], name: str) -> Counter[Any]:
    totals: Counter[Any] = Counter()
    for row in rows:
        totals[getattr(row, name)] += row.total
    return totals


def _tradeoff(rate: float, owners: list[_Row], failed: list[_Row]) -> Tradeoff:
    of_owners, of_failed = _passing(rate, owners), _passing(rate, failed)
    return Tradeoff(
        false_accept_rate=rate,
        owners_accepted=of_owners.share if of_owners else None,
        interval=of_owners.interval if of_owners else None,
        failed_accepted=of_failed.share if of_failed else None,
        failed_interval=of_failed.interval if of_failed else None,
    )


def _passing(false_accept_rate: float, rows: list[_Row]) -> Rate | None:
    passes = _totals(
        [row for row in rows if row.lowest_passing_rate <= false_accept_rate], "cohort"
    )
    return rate_of([(passes[cohort], count) for cohort, count in _totals(rows, "cohort").items()])
