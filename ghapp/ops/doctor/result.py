"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "warn", "fail", "skip"]
    topic: str
    detail: str
    fix: str = ""


def ok(topic: str, detail: str) -> Result:
    return Result("ok", topic, detail)


def warn(topic: str, detail: str, fix: str) -> Result:
    return Result("warn", topic, detail, fix)


def fail(topic: str, detail: str, fix: str = "") -> Result:
    """`fix` is left out where `detail` is the message of a LockstepError, which names its own."""
    return Result("fail", topic, detail, fix)


def skip(topics: str, reason: str) -> Result:
    return Result("skip", "", f"Not checked {reason}: {topics}.")
