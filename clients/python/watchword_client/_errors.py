class WatchwordError(Exception):
    """A call failed. The message never holds a password or a timing."""


class Unavailable(WatchwordError):
    """The service gave no usable answer. The same call may work later."""


class Refused(WatchwordError):
    """The request is wrong, and `status` is the HTTP status that says how."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status
