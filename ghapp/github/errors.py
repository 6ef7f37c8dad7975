"""How a call to GitHub fails, sorted by what the caller should do next."""

from ghapp.errors import LockstepError


class GitHubError(LockstepError):
    """Any failed call."""


class Unavailable(GitHubError):
    """A 5xx, a timeout or no connection. Try again, but look first: a write may have taken effect."""


class RateLimited(GitHubError):
    """Try again in `seconds`, and no sooner."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit is reached. Try again in {seconds:.0f} seconds.")
        self.seconds = seconds


class Refused(GitHubError):
    """A 4xx. The same request would be refused again."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class NotInstalled(GitHubError):
    """The installation is gone, or no longer covers the repository."""


class Suspended(GitHubError):
    """The installation exists, but its owner has suspended it."""
