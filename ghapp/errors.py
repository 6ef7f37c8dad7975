"""The error that users are meant to read."""


class LockstepError(Exception):
    """Something the user can put right. The message names the cause and the fix, and holds no secret."""
