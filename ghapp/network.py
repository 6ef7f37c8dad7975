"""HTTP clients take their certificates and proxy from the environment, where a mistake is the user's to mend."""

from typing import Any

import httpx

from ghapp.errors import LockstepError


def http_client(**options: Any) -> httpx.Client:
    try:
        return httpx.Client(**options)
    except OSError as error:
        raise LockstepError(
            f"Cannot load the certificates that SSL_CERT_FILE names: {error.strerror}. Point it at a PEM bundle."
        ) from None
    except (ImportError, ValueError, httpx.InvalidURL):  # their messages can hold the proxy's password
        raise LockstepError(
            "HTTPS_PROXY, HTTP_PROXY, ALL_PROXY or NO_PROXY cannot be used. "
            "A proxy must be an http:// or https:// address: SOCKS is not supported."
        ) from None


def check_network_settings() -> None:
    http_client().close()
