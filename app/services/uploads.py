"""An app's own word lists and texts."""

import secrets
import time
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select

from app.errors import NotFound, TooLarge
from app.passwords.sources import (
    Dropped,
    Kind,
    Library,
    Upload,
    read_pasted_words,
    read_text,
    read_wordlist,
)
from app.passwords.sources.uploads import stored_entries
from app.services.caller import Caller
from app.services.retries import Retry, once
from app.store.tables import uploads

_READERS = {"wordlist": read_wordlist, "text": read_text}


class StoredUpload(BaseModel):
    id: str = Field(description="The value for `list`, or for `text_id`, in a step.")
    name: str | None
    size: int = Field(description="Distinct words, or distinct sentences.")
    created_at: datetime


class NewUpload(StoredUpload):
    dropped: list[Dropped] = Field(description="What was left out, and why.")


class Preview(BaseModel):
    words: list[str]
    dropped: list[Dropped] = Field(description="What was left out, and why.")


def preview(data: bytes, charset: str | None) -> Preview:
    read = read_pasted_words(data, charset)
    return Preview(words=stored_entries("wordlist", read.content), dropped=read.dropped)


def library(caller: Caller) -> Library:
    """The built-in lists and the corpora, with this app's uploads."""
    settings = caller.store.settings
    return Library(settings.cache_dir, _AppUploads(caller), settings.corpora_dir)


def create(
    caller: Caller,
    kind: Kind,
    name: str | None,
    data: bytes,
    charset: str | None,
    retry: Retry | None,
) -> NewUpload:
    upload = _READERS[kind](data, charset)
    id = f"{kind}_{secrets.token_hex(12)}"
    row = {"id": id, "name": name, "size": upload.size, "created_at": time.time()}

    def store() -> NewUpload:
        _require_room(caller, connection, upload)
        content = {"bytes": len(upload.content), "content": caller.seal(upload.content, id)}
        connection.execute(insert(uploads), row | content | {"app_id": caller.app_id, "kind": kind})
        return NewUpload.model_validate(row | {"dropped": upload.dropped})

    with caller.store.writing_much() as connection:
        return once(caller, connection, retry, NewUpload, store)


def list_all(caller: Caller, kind: Kind) -> list[StoredUpload]:
    query = select(*uploads.c["id", "name", "size", "created_at"]).where(_of(caller, kind))
    with caller.store.reading() as connection:
        rows = connection.execute(query.order_by(uploads.c.created_at)).mappings()
        return [StoredUpload(**row) for row in rows]


def remove(caller: Caller, kind: Kind, id: str) -> None:
    with caller.store.writing_much() as connection:
        if not connection.execute(
            delete(uploads).where(_of(caller, kind), uploads.c.id == id)
        ).rowcount:
            raise NotFound(f"There is no {kind} with this id.")


def _require_room(caller: Caller, connection: Connection, upload: Upload) -> None:
    caller.hold_quotas(connection)
    settings = caller.store.settings
    held = select(func.count(), func.coalesce(func.sum(uploads.c.bytes), 0))
    count, size = connection.execute(held.where(uploads.c.app_id == caller.app_id)).one()
    if count >= settings.max_uploads or size + len(upload.content) > settings.max_upload_mib << 20:
        raise TooLarge(
            f"An app may hold {settings.max_uploads} uploads, of {settings.max_upload_mib} MiB "
            "in all. Delete one first."
        )


def _of(caller: Caller, kind: Kind) -> ColumnElement[bool]:
    return (uploads.c.app_id == caller.app_id) & (uploads.c.kind == kind)


@dataclass(frozen=True)
class _AppUploads:
    caller: Caller

    def digest(self, kind: Kind, id: str) -> str | None:
        """An upload never changes, so its id identifies its content."""
        if not id.isprintable():  # Postgres cannot even look for a NUL.
            return None
        query = select(uploads.c.id).where(_of(self.caller, kind), uploads.c.id == id)
        with self.caller.store.reading() as connection:
            return id if connection.scalar(query) else None

    def content(self, kind: Kind, id: str) -> bytes:
        query = select(uploads.c.content).where(_of(self.caller, kind), uploads.c.id == id)
        with self.caller.store.reading() as connection:
            if (sealed := connection.scalar(query)) is None:
                raise NotFound(f"The {kind} was deleted while in use.")
        return self.caller.open(sealed, id)
