"""Ranking an app's users by how alike they type."""

import heapq
from itertools import islice
from operator import itemgetter

import numpy as np
from pydantic import BaseModel, Field

from app.keystrokes.password.similarity import load_metric, similarities
from app.services.caller import Caller
from app.services.typists.rows import UserRows, all_summaries

BATCH = 2000


class SimilarUser(BaseModel):
    user: str
    similarity: float = Field(description="From 0 to 1. It ranks, and is not a probability.")


class SimilarUsers(BaseModel):
    users: list[SimilarUser] = Field(description="Best first.")


def find_similar(caller: Caller, user: str, limit: int) -> SimilarUsers:
    """Two users are as alike as their closest ready profiles on one input. Raises NotFound."""
    best: dict[str, float] = {}
    metric = load_metric(caller.store.settings.model)
    with caller.store.reading() as connection:
        profiles = UserRows(caller, connection, caller.subject(user)).read_known().profiles
        own = [(input, it) for (_, input), p in profiles.items() if (it := p.summary) is not None]
        others = (each for each in all_summaries(caller, connection) if each[0] != user)
        while own and (batch := list(islice(others, BATCH))):
            users, inputs, rows = zip(*batch, strict=True)
            summaries = np.array(rows)
            for input, summary in own:
                scores = similarities(summary, summaries, metric).tolist()
                for other, other_input, score in zip(users, inputs, scores, strict=True):
                    if other_input == input:
                        best[other] = max(score, best.get(other, 0.0))
            best = dict(heapq.nlargest(limit, best.items(), key=itemgetter(1)))
    return SimilarUsers(users=[SimilarUser(user=u, similarity=s) for u, s in best.items()])
