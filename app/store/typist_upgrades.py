"""The steps from each older stored format to the next. They move JSON, and leave the arrays be."""

from collections.abc import Callable
from typing import Any

Head = dict[str, Any]
Upgrades = dict[int, Callable[[Head], Head]]


def _typist_from_1(old: Head) -> Head:
    """Format 1 had one run for the whole user, no history, and no date or sample for a device.

    So every device takes that run, and counts as confirmed at the user's last activity.
    """
    standing = old["standing"]
    run = {
        "rejects": [(at, None) for at in standing["reject_times"]],
        "lock_ends": standing["lock_ends"],
        "factor_failed": False,
    }
    return {
        "user": old["user"],
        "active_at": old["active_at"],
        "prior": standing["prior"],
        "threshold": standing["threshold"],
        "trust_log_odds": standing["trust_log_odds"],
        "devices": [(id, old["active_at"], run) for id in standing["devices"]],
        "other_devices": run,
        "ever_any_device": bool(standing["devices"]),
        "profiles": [(*name, _profile_from_1(profile)) for name, profile in old["profiles"]],
        "unscored": old["unscored"],
        "history": [],
    }


def _profile_from_1(old: Head) -> Head:
    _offset, _dtype, (count, *_) = old["samples"]
    return {
        "samples": old["samples"],
        "sources": [(None, True)],
        "source_of_sample": [0] * count,
        "seen": old["seen"],
        "used_at": old["used_at"],
        "successor": None,
    }


def _attempt_from_1(old: Head) -> Head:
    attempt, verdict = old["attempt"], old["attempt"]["verdict"]
    factors = [(factor["name"], factor["log_odds"]) for factor in attempt["prior_factors"]]
    return {
        "entries": [(attempt["phrase"], attempt["input"], attempt["timings"], verdict["reason"])],
        "device_id": attempt["device_id"],
        "device_known": attempt["device_id"] is not None and "new_device" not in dict(factors),
        "decision": verdict["decision"],
        "reason": verdict["reason"],
        "posterior": verdict["posterior"],
        "log_likelihood_ratio": verdict["log_likelihood_ratio"],
        "others_as_high": None,
        "prior": attempt["prior"],
        "prior_factors": factors,
        "threshold": attempt["threshold"],
        "hold": None,
        "passes_from": None,
        "learned": False,
    }


def _typist_from_2(old: Head) -> Head:
    """Format 2 had one trust for the whole user, and did not say when or where a factor failed.

    So every run takes that trust, and a failure counts as of the user's last activity.
    """
    revocations, history, failed = [], [], []
    for device_id, phrase, (facts, scores) in old["history"]:
        id, at, known, input, decision, reason, genuine, learned = facts
        history.append(
            [
                id,
                at,
                device_id,
                None,
                known,
                phrase,
                input,
                decision,
                reason,
                *scores,
                genuine,
                learned,
            ]
        )
        if genuine is False and not known:
            failed.append(device_id)

    def upgraded(run: Head, device_id: str | None) -> Head:
        if run["factor_failed"]:
            revocations.append(("run", device_id, old["active_at"]))
        elif run["lock_ends"] and run["rejects"]:
            revocations.append(("run", device_id, run["rejects"][-1][0]))
        culprit = failed[-1] if device_id is None and failed else device_id
        failed_on = [culprit] if run["factor_failed"] else []
        return run | {"failed_on": failed_on, "trust_log_odds": old["trust_log_odds"]}

    return old | {
        "devices": [(id, at, upgraded(run, id), None, []) for id, at, run in old["devices"]],
        "other_devices": upgraded(old["other_devices"], None),
        "revocations": revocations,
        "texts": None,
        "history": history,
    }


def _attempt_from_2(old: Head) -> Head:
    return old | {
        "entries": [(*entry, None) for entry in old["entries"]],
        "typed": old["reason"] != "not_typed",
        "device_name": None,
        "step_up": old["hold"],
        "lowest_passing_rate": old["passes_from"],
        "compared_with": None,
    }


TYPIST_UPGRADES: Upgrades = {1: _typist_from_1, 2: _typist_from_2}
ATTEMPT_UPGRADES: Upgrades = {1: _attempt_from_1, 2: _attempt_from_2}
