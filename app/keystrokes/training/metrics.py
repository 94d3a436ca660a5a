"""Error rates and costs of scores, given the owners' (`genuine`) and the others' (`impostor`)."""

import math

import numpy as np
from scipy.optimize import isotonic_regression

from app.keystrokes.evidence import Scores
from app.keystrokes.password.training.protocols import Trials


def error_rates(genuine: Scores, impostor: Scores) -> tuple[Scores, Scores]:
    """False accepts and false rejects at every threshold, from accepting all to accepting none."""
    thresholds = np.unique(np.concatenate([genuine, impostor]))
    false_accepts = 1 - np.searchsorted(np.sort(impostor), thresholds) / len(impostor)
    false_rejects = np.searchsorted(np.sort(genuine), thresholds) / len(genuine)
    return np.append(false_accepts, 0.0), np.append(false_rejects, 1.0)


def equal_error_rate(genuine: Scores, impostor: Scores) -> float:
    """Where the two error rates cross, between thresholds if they never meet at one."""
    false_accepts, false_rejects = error_rates(genuine, impostor)
    return float(np.interp(0, false_rejects - false_accepts, false_rejects))


def mean_per_user_eer(trials: Trials) -> float:
    """The papers' figure, which gives each profile the threshold that suits it best."""
    profiles = [trials.where(trials.owners == owner) for owner in np.unique(trials.owners)]
    return float(np.mean([equal_error_rate(each.genuine, each.impostor) for each in profiles]))


def cllr(genuine: Scores, impostor: Scores) -> float:
    """The cost of log likelihood ratios in bits: 0 if perfect, 1 if they always say "no idea"."""
    nats = np.logaddexp(0, -genuine).mean() + np.logaddexp(0, impostor).mean()
    return float(nats / 2 / math.log(2))


def least_cllr(genuine: Scores, impostor: Scores) -> float:
    """Cllr after the best monotone recalibration in hindsight. The rest is miscalibration."""
    scores, place = np.unique(np.concatenate([genuine, impostor]), return_inverse=True)
    owners = np.bincount(place[: len(genuine)], minlength=len(scores)) / len(genuine)
    others = np.bincount(place[len(genuine) :], minlength=len(scores)) / len(impostor)
    share = isotonic_regression(owners / (owners + others), weights=owners + others).x
    share = share.clip(1e-12, 1 - 1e-12)
    ratios = np.log(share / (1 - share))[place]
    return cllr(ratios[: len(genuine)], ratios[len(genuine) :])
