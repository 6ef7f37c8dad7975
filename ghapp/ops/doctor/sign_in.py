"""Whether people can sign in to the memory page. GitHub has no route that shows an App's callback or makes a secret."""

from collections.abc import Iterator
from dataclasses import replace

from ghapp.errors import LockstepError
from ghapp.ops.doctor.result import Result, ok, warn
from ghapp.settings import Settings


def check_sign_in(settings: Settings) -> Iterator[Result]:
    try:
        if not settings.credentials():
            return
        sign_in = settings.sign_in()
    except LockstepError:  # the check of the key reports it
        return
    if not sign_in.missing:
        yield ok("sign-in", f"On. The App's settings on GitHub must list the callback URL {sign_in.callback_url}")
        return
    callback = replace(sign_in, public_url=sign_in.public_url or "https://THIS-SERVER").callback_url
    yield warn(
        "sign-in",
        "Off, so nobody can open the memory page. Reviews work without it.",
        f"In the App's settings on GitHub, add the callback URL {callback} and generate a client secret. "
        f"Then set {', '.join(sign_in.missing)}, and restart.",
    )
