"""The error tree. Every message names a cause and a fix, and never holds a key."""


class CriticError(Exception):
    """The base of every error this package raises."""

    reason = "provider_error"
    """The `stop_reason` of the work that it holds back."""


class InputError(CriticError):
    """The call's arguments are wrong."""


class SetupError(CriticError):
    """A key, setting, folder or source is missing or was rejected, so trying again cannot help."""


class BusyError(CriticError):
    """The server or the run is occupied. The same call will work later."""


class ProviderError(CriticError):
    """A search provider, a model or the store failed."""

    tries = 2
    """How many times in all a request that fails in this way is sent."""

    def __init__(self, message: str, *, retry_in: float | None = None) -> None:
        super().__init__(message)
        self.retry_in = retry_in
        """Seconds to wait before the same request is worth sending again; None if it is not."""


class BadReplyError(ProviderError):
    """A model answered, but the answer cannot be used."""


class UnreadableError(CriticError):
    """A page or file has no usable text."""


class RejectedError(Exception):
    """Carries the error of a request that the provider turned down, and so did not bill."""

    def __init__(self, error: CriticError) -> None:
        self.error = error


class StoppedError(CriticError):
    """A request was not sent, because of a cap or because the call is over."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(advice)
        self.reason = reason


def unexpected(what: str, error: Exception) -> ProviderError:
    """The error for a bug. The bug's own message may quote the user, so it is left out."""
    return ProviderError(f"{what} failed unexpectedly ({type(error).__name__}). Please report this.")
