"""Reads a request's body up to a limit. FastAPI would take in any size, and before it knows who is calling."""

import logging
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

log = logging.getLogger(__name__)

MAX_FORM_BYTES = 8192


async def read_body(request: Request, limit: int) -> bytes:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(request, limit)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise _too_large(request, limit)
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)


async def read_form(request: Request) -> dict[str, str]:
    body = await read_body(request, MAX_FORM_BYTES)
    return {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}


def _too_large(request: Request, limit: int) -> HTTPException:
    log.warning("Refused a body of more than %d bytes", limit, extra={"path": request.url.path})
    return HTTPException(413, f"The body may have {limit:,} bytes at most. Send less at a time.")
