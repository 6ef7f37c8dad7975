"""The API's bodies, as OpenAPI describes them."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from ghapp.memory.model import TERM_NAMES, Kind, Origin
from ghapp.stated.citations import MAX_CITATIONS
from ghapp.stated.statements import MAX_LENGTHS

MAX_USED_IDS = 1000


class Source(BaseModel):
    agent: str = Field(description="What the agent calls itself; `review` for what Lockstep learned.")
    origin: Origin
    person: str | None = Field(None, description="The GitHub login, assigned by the server.")
    pull: int | None = None


class Memory(BaseModel):
    id: str
    kind: Kind
    subject: str
    fact: str
    reason: str
    category: str
    citations: list[str] = Field(description="As last anchored. Check them against your own checkout.")
    source: Source
    created: str | None
    updated: str | None
    expires: str | None
    when: str | None = None
    then: str | None = None
    applies_to: str | None = None
    require: str | None = None
    forbid: str | None = None
    where: str | None = None


class Archived(Memory):
    archive: dict[str, Any] = Field(description="For Lockstep's own use, as in an export.")


class Stored(Archived):
    result: Literal["stored", "refreshed", "corrected", "known"]
    holds: str | None = Field(None, description="How much of the code follows a convention, with the exceptions.")
    similar: list[Memory] = Field([], description="Others in like words or about the same lines.")


class Forgotten(Archived):
    forgotten: dict[str, str | None] = Field(description="`by` whom, and at what `time`.")


class Restored(Archived):
    outcome: str = Field(description="What was done, in words.")


class Enabled(BaseModel):
    enabled: bool


class Problem(BaseModel):
    detail: str | list[dict[str, Any]]


_MEANINGS = {
    401: "No token, or one that GitHub does not accept.",
    403: "It is a write, and the token's owner has no write access.",
    404: "No such repository or memory, the caller cannot read it, or Lockstep is not installed on it.",
    413: "The body is too large.",
    422: "Refused. The detail says what to correct.",
    429: "Too many requests. See Retry-After.",
    503: "GitHub or Redis is unavailable, or the server is at fault. It is safe to send the request again.",
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, meaning in _MEANINGS.items()
}


def _body(schema: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


_STRING = {"type": "string"}
_STATEMENT: dict[str, Any] = {
    "type": "object",
    "required": ["subject", "fact"],
    "anyOf": [{"required": [name]} for name in ("citations", "applies_to", "when")],
    "properties": {
        **{name: {"type": "string", "maxLength": length} for name, length in MAX_LENGTHS.items()},
        **dict.fromkeys(TERM_NAMES, _STRING),
        "citations": {
            "description": "`path`, `path:line` or `path:start-end`; a list, or one string with commas.",
            "anyOf": [{"type": "array", "items": _STRING, "minItems": 1, "maxItems": MAX_CITATIONS}, _STRING],
        },
        "source": {"type": "object", "properties": {"agent": _STRING}},
    },
}
_FILES = {
    "type": "object",
    "additionalProperties": _STRING,
    "maxProperties": MAX_CITATIONS,
    "description": "The text of cited files by path, where the default branch has other lines. It is not kept.",
}
STORE_BODY = _body(_STATEMENT | {"properties": {**_STATEMENT["properties"], "files": _FILES}})
IMPORT_BODY = _body({"type": "array", "items": _STATEMENT, "description": "An export, or bare memories."})
IMPORT_BODY["requestBody"]["content"]["application/x-ndjson"] = {"schema": _STRING}
USED_BODY = _body(
    {
        "type": "object",
        "required": ["ids"],
        "properties": {"ids": {"type": "array", "items": _STRING, "maxItems": MAX_USED_IDS}},
    }
)
