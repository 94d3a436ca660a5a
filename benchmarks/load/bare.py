"""The yardstick: a bare FastAPI route that makes one transaction like a verification's.

It takes the same request, locks and reads a user's row with its profile, updates it, and inserts a
row for the attempt. It has no key, validation, encryption, scoring, log or metric.
"""

import os
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from fastapi import FastAPI
from sqlalchemy import Column, Integer, LargeBinary, MetaData, Table, Text, bindparam

from app.api.server import THREADS
from app.settings import Settings
from app.store import Store

USERS = 10_000

metadata = MetaData()
users = Table(
    "bare_users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("attempts", Integer),
    Column("profile", LargeBinary),
)
attempts = Table(
    "bare_attempts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, index=True),
    Column("sample", LargeBinary),
)
READ = users.select().where(users.c.name == bindparam("user")).with_for_update()
COUNT, INSERT = users.update().where(users.c.name == bindparam("user")), attempts.insert()

store = Store(Settings())


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
    rows = [
        {"name": str(user), "attempts": 0, "profile": os.urandom(1000)} for user in range(USERS)
    ]
    with store.writing() as connection:
        metadata.create_all(connection)
        connection.execute(users.insert(), rows)
    yield
    with store.writing() as connection:
        metadata.drop_all(connection)


api = FastAPI(lifespan=lifespan)


@api.post("/v1/users/{user}/verifications")
def verify(user: str, body: dict[str, Any]) -> dict[str, str]:
    id = uuid.uuid4().hex
    with store.writing() as connection:
        row = connection.execute(READ, {"user": user}).one()
        connection.execute(COUNT, {"user": user, "attempts": row.attempts + 1})
        connection.execute(INSERT, {"id": id, "name": user, "sample": row.profile[:130]})
    return {"id": id}
