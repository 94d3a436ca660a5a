"""Word lists, texts and corpora."""

import re
from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from app.api.dependencies import MaybeRetry, PasswordsCaller, id_from
from app.api.gate import keyed_router
from app.api.lanes import Pool
from app.errors import Invalid
from app.passwords.sources import BuiltinWordlist, CorpusInfo, builtin_wordlists, list_corpora
from app.services import uploads
from app.services.uploads import NewUpload, Preview, StoredUpload

router = keyed_router("Words and texts")

Name = Annotated[
    str | None,
    Query(max_length=200, pattern=r"^[^\x00-\x1f]*$", description="A label for the listing."),
]

_CHARSET = re.compile(r"""\s*charset\s*=\s*(["']?)([\w.:+-]{1,40})\1\s*""", re.ASCII)


class Wordlists(BaseModel):
    wordlists: list[StoredUpload] = Field(description="The app's own.")
    builtin: list[BuiltinWordlist]


class Texts(BaseModel):
    texts: list[StoredUpload]


class Corpora(BaseModel):
    corpora: list[CorpusInfo]


def _file_body(example: str) -> dict[str, Any]:
    content = {"text/plain": {"schema": {"type": "string"}, "example": example}}
    return {"requestBody": {"required": True, "content": content}}


async def _file(request: Request) -> tuple[bytes, str | None]:
    """The body, and the charset that its `Content-Type` names."""
    kind, *parameters = request.headers.get("content-type", "").lower().split(";")
    if kind.startswith("multipart/"):
        raise Invalid("body: send the file's own bytes, not a form (curl: `--data-binary @FILE`).")
    found = [_CHARSET.fullmatch(each) for each in parameters if each.strip().startswith("charset")]
    if not all(found) or len(names := {each[2] for each in found if each}) > 1:
        raise Invalid("Content-Type: malformed charset; write it as `text/plain; charset=utf-8`.")
    return await request.body(), next(iter(names), None)


@router.post("/wordlists", status_code=201, openapi_extra=_file_body("otter\nheron\nvole\nnewt\n"))
async def upload_wordlist(
    caller: PasswordsCaller, pool: Pool, retry: MaybeRetry, request: Request, name: Name = None
) -> NewUpload:
    """The body is the file: a word a line, in UTF-8 unless `Content-Type` names a charset."""
    data, charset = await _file(request)
    return await pool.open.run(uploads.create, caller, "wordlist", name, data, charset, retry)


@router.post(
    "/wordlists/preview",
    response_model=Preview,
    openapi_extra=_file_body("1. otter, 2. heron, 3. vole"),
)
async def preview_wordlist(caller: PasswordsCaller, pool: Pool, request: Request) -> Response:
    """The words in a pasted list, for a step's `words`. It stores nothing.

    The body is read as an upload is, except that a line may hold several words.
    """
    return await pool.open.reply(uploads.preview, *await _file(request))


@router.get("/wordlists")
async def list_wordlists(caller: PasswordsCaller, pool: Pool) -> Wordlists:
    """The app's uploads, and the built-in lists with their terms."""
    own = await pool.quick.run(uploads.list_all, caller, "wordlist")
    return Wordlists(wordlists=own, builtin=await pool.quick.run(builtin_wordlists))


@router.post(
    "/texts",
    status_code=201,
    openapi_extra=_file_body("The ferry left before dawn. Nobody on the quay waved it off."),
)
async def upload_text(
    caller: PasswordsCaller, pool: Pool, retry: MaybeRetry, request: Request, name: Name = None
) -> NewUpload:
    """The body is the file: plain prose, in UTF-8 unless `Content-Type` names a charset."""
    data, charset = await _file(request)
    return await pool.open.run(uploads.create, caller, "text", name, data, charset, retry)


@router.get("/texts")
def list_texts(caller: PasswordsCaller) -> Texts:
    """The app's uploads."""
    return Texts(texts=uploads.list_all(caller, "text"))


@router.get("/corpora", name="list_corpora")
def corpora(caller: PasswordsCaller) -> Corpora:
    """The corpora that `corpus_phrase` knows, with their terms and their files."""
    return Corpora(corpora=list_corpora(uploads.library(caller)))


@router.delete("/wordlists/{id}", status_code=204)
async def delete_wordlist(
    caller: PasswordsCaller, pool: Pool, id: Annotated[str, id_from("wordlists")]
) -> None:
    """Recipes that name the list stop working."""
    await pool.open.run(uploads.remove, caller, "wordlist", id)


@router.delete("/texts/{id}", status_code=204)
async def delete_text(
    caller: PasswordsCaller, pool: Pool, id: Annotated[str, id_from("texts")]
) -> None:
    """Recipes that name the text stop working."""
    await pool.open.run(uploads.remove, caller, "text", id)
