"""Everything that this site asks of Watchword. No failure of the service stops a user."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from watchword_client import Profile, Verification, Watchword, WatchwordError

from examples.login.store import Account, Store

log = logging.getLogger(__name__)


class Rhythm:
    def __init__(self, watchword: Watchword, store: Store) -> None:
        self._watchword = watchword
        self._store = store
        self._recorder_js: str | None = None

    def verify(self, account: Account, sample: str, device_id: str) -> Verification | None:
        """Call it only once the password has matched. None if Watchword was not asked."""
        # A profile that awaits erasure must not vouch for anyone.
        if not self.erase_pending() or account.consented_at is None:
            return None
        return self._watchword.verify(account.id, sample, device_id=device_id)

    def report(self, verification_id: str | None, *, genuine: bool) -> None:
        """Tells what the TOTP code showed. This is the only way that a profile grows."""
        if verification_id is not None:
            with _optional("report an outcome"):
                self._watchword.report_outcome(verification_id, genuine=genuine)

    def erase_pending(self) -> bool:
        """Carries out the erasures that the store has noted. False if some must wait."""
        with _optional("erase"):
            while erasure := self._store.next_erasure():
                erasure_id, account_id, what = erasure
                if what == "profile":
                    self._watchword.delete_profile(account_id)
                else:
                    self._watchword.delete_user(account_id)
                self._store.finish_erasure(erasure_id)
            return True
        return False

    def profiles(self, account: Account) -> list[Profile] | None:
        with _optional("read profiles"):
            return self._watchword.profiles(account.id) if account.consented_at else []
        return None

    def suggest_password(self) -> tuple[str, float] | None:
        """A password, and its proven strength in bits."""
        with _optional("suggest a password"):
            drawn = self._watchword.passwords()
            return drawn.passwords[0], drawn.min_entropy_bits
        return None

    def recorder_js(self) -> str | None:
        with _optional("fetch the recorder"):
            self._recorder_js = self._recorder_js or self._watchword.recorder_js()
        return self._recorder_js


@contextmanager
def _optional(action: str) -> Iterator[None]:
    try:
        yield
    except WatchwordError as error:
        log.warning("Could not %s: %s", action, error)
