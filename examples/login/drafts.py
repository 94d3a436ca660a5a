"""What one browser's next page needs to know, such as an error and the fields to fill in again.

A draft may hold a password. So it expires within minutes, and is sealed under the browser's
device cookie, which the database does not have.
"""

import base64
import hmac
import json
from typing import Any

from cryptography.fernet import Fernet

from examples.login.store import Store


class Drafts:
    def __init__(self, store: Store, device_cookie: str) -> None:
        self._store = store
        self._secret = device_cookie.encode()
        self._browser = self._derive("browser").hex()
        self._fernet = Fernet(base64.urlsafe_b64encode(self._derive("key")))

    def keep(self, name: str, value: object, lifetime_s: float, *, replace: bool = True) -> bool:
        """False if there is one of that name, which was not to be replaced."""
        sealed = self._fernet.encrypt(json.dumps(value).encode())
        return self._store.keep_draft(self._browser, name, sealed, lifetime_s, replace=replace)

    def read(self, name: str) -> Any:
        sealed = self._store.draft(self._browser, name)
        return json.loads(self._fernet.decrypt(sealed)) if sealed else None

    def forget(self, prefix: str) -> None:
        self._store.forget_drafts(self._browser, prefix)

    def name_for(self, content: object) -> str:
        """A name that tells nothing of `content`."""
        return self._derive(f"name:{content!r}").hex()

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")
