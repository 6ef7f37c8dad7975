"""Whether people can sign in to the memory page. GitHub has no route that shows an App's callback or makes a secret."""

from dataclasses import replace
from urllib.parse import urlsplit

from ghapp.ops.doctor.result import Result, fail, ok, warn
from ghapp.settings import Settings


def check_sign_in(settings: Settings, webhook_url: str) -> Result:
    sign_in, webhook = settings.sign_in(), urlsplit(webhook_url)
    public, host = urlsplit(sign_in.public_url), webhook.netloc.rpartition("@")[2].lower()
    if public.path:
        fix = "Give the server a host name of its own, and set LOCKSTEP_PUBLIC_URL to that alone."
        return fail("sign-in", f"The memory page cannot run under a path, as in {sign_in.public_url}.", fix)
    # A relay has a path of its own, and says nothing about where the server is.
    if public.netloc and webhook.path == "/webhook" and public.netloc != host:
        address = f"{webhook.scheme}://{host}"
        # Whoever set the variable may serve the page apart on purpose. What /setup saved has just gone stale.
        report = warn if settings.public_url_variable else fail
        return report(
            "sign-in",
            f"Checks and sign-in lead to {sign_in.public_url}, but webhooks go to {address}.",
            f"If the server has moved, set LOCKSTEP_PUBLIC_URL={address} and restart. In the App's settings on GitHub, "
            f"change the callback URL to {replace(sign_in, public_url=address).callback_url}",
        )
    if not sign_in.missing:
        return ok("sign-in", f"On. The App's settings on GitHub must list the callback URL {sign_in.callback_url}")
    callback = replace(sign_in, public_url=sign_in.public_url or "https://THIS-SERVER").callback_url
    return warn(
        "sign-in",
        "Off, so nobody can open the memory page. Reviews work without it.",
        f"In the App's settings on GitHub, add the callback URL {callback} and generate a client secret. "
        f"Then set {', '.join(sign_in.missing)}, and restart.",
    )
