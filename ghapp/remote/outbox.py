"""Memories that wait on disk for the server to come back."""

import json
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ghapp.errors import LockstepError
from ghapp.remote.client import Client, ServerDown, ServerRefused
from ghapp.saving import write_atomically


class Queued(LockstepError):
    """The server does not have the memory yet, but it is safe on this machine."""


class Outbox:
    """Each file is the body of a request. Sending one twice only refreshes the memory, so no lock is needed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, body: Mapping[str, Any]) -> Path:
        path = self._folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.json"
        write_atomically(path, json.dumps(body).encode())
        return path

    def __len__(self) -> int:
        return len(list(self._folder.glob("*.json")))

    def send(self, client: Client, tell: Callable[[str], None]) -> int:
        """Oldest first. Returns how many the server took."""
        sent = 0
        for path, body in self._waiting(tell):
            try:
                client.store(body)
            except (ServerDown, ServerRefused) as error:
                if not isinstance(error, ServerRefused) or error.status not in (413, 422):
                    tell(f"Memories still wait to be sent, in {self._folder}: {error}")
                    break
                tell(f"The server refused the waiting {body.get('subject')!r}, now in {_set_aside(path)}: {error}")
            else:
                path.unlink(missing_ok=True)
                sent += 1
        if sent:
            tell(f"Sent {sent} waiting {'memory' if sent == 1 else 'memories'} to the server.")
        return sent

    def _waiting(self, tell: Callable[[str], None]) -> Iterator[tuple[Path, dict[str, Any]]]:
        for path in sorted(self._folder.glob("*.json")):
            try:
                yield path, dict(json.loads(path.read_bytes()))
            except FileNotFoundError:  # another process has just sent it
                continue
            except (ValueError, TypeError):
                tell(f"A memory that waited to be sent is damaged. It is in {_set_aside(path)}.")


def _set_aside(path: Path) -> Path:
    target = path.with_suffix(".refused")
    with suppress(FileNotFoundError):
        path.replace(target)
    return target
