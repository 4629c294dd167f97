"""Why a request was not carried out. The web layer gives each kind its HTTP status."""

from app.errors import ChestscribeError


class NotSignedInError(ChestscribeError):
    code = "not_signed_in"


class ForbiddenError(ChestscribeError):
    code = "forbidden"


class NotFoundError(ChestscribeError):
    code = "not_found"


class ConflictError(ChestscribeError):
    code = "conflict"


class TryLaterError(ChestscribeError):
    def __init__(self, message: str, retry_after: int = 5) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ThrottledError(TryLaterError):
    """This caller has asked too often."""

    code = "throttled"


class BusyError(TryLaterError):
    """The server has too much to do."""

    code = "busy"
