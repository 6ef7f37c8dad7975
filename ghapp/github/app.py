"""Calls that the App makes as itself, signed with its private key."""

from collections.abc import Iterator
from datetime import datetime
from typing import cast

from githubkit import AppAuthStrategy
from msgspec import Struct

from ghapp.credentials import Credentials, signing_key
from ghapp.github.api import Api, decode
from ghapp.github.errors import NotInstalled, Refused, Suspended
from ghapp.github.models import AppInfo, Delivery, HookConfig, Installation


class Token(Struct, frozen=True):
    token: str
    expires_at: datetime


class App(Api):
    def __init__(self, url: str, credentials: Credentials) -> None:
        key = cast(str, signing_key(credentials.private_key))  # githubkit passes it to PyJWT, which takes either
        super().__init__(url, AppAuthStrategy(credentials.app_id, key))

    def info(self) -> AppInfo:
        return self.get("/app", AppInfo)

    def hook_config(self) -> HookConfig:
        return self.get("/app/hook/config", HookConfig)

    def installations(self) -> Iterator[Installation]:
        return self.pages("/app/installations", Installation)

    def installation_of(self, full_name: str) -> Installation:
        try:
            return self.get(f"/repos/{full_name}/installation", Installation)
        except Refused as error:
            if error.status == 404:
                raise NotInstalled(f"Lockstep is not installed on {full_name}.") from None
            raise

    def deliveries(self) -> Iterator[Delivery]:
        """Newest first. GitHub's filter for failures may miss those that got no answer, so all are listed."""
        return self.pages("/app/hook/deliveries", Delivery)

    def redeliver(self, attempt: int) -> None:
        self.request("POST", f"/app/hook/deliveries/{attempt}/attempts")

    def mint_token(self, installation: int, repository: int = 0) -> Token:
        """A token for one repository, or for the whole installation."""
        scope = {"repository_ids": [repository]} if repository else {}
        try:
            return decode(self.request("POST", f"/app/installations/{installation}/access_tokens", scope), Token)
        except Refused as error:
            if error.status in (404, 422):
                raise NotInstalled("Lockstep is no longer installed there.") from None
            if error.status == 403 and "suspended" in str(error):
                raise Suspended("The installation is suspended.") from None
            raise
