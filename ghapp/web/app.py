"""The web application: its routes, and what they share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from redis import Redis
from redis.asyncio import Redis as AsyncRedis
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.retry import Retry

from ghapp.settings import Settings
from ghapp.web import monitoring, setup, webhook
from ghapp.web.intake import Intake
from ghapp.web.memory import routes as memory
from ghapp.web.messages import explain_errors
from ghapp.web.page import home, hosted, sign_in, views

# GitHub gives up on a delivery after 10 seconds.
_REDIS_TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 5}


def create_app(settings: Settings, setup_token: str | None = None) -> FastAPI:
    """Without `setup_token`, /setup opens for no one."""
    # The interactive documentation pages would load scripts from a CDN.
    app = FastAPI(
        title="Lockstep", version=version("lockstep-ghapp"), docs_url=None, redoc_url=None, lifespan=_lifespan
    )
    app.state.settings = settings
    app.state.setup_token = setup_token
    app.state.converted = None  # what /setup got from GitHub
    # One immediate retry replaces a connection that a restart of Redis has closed.
    url, once = settings.redis_url, (NoBackoff(), 1, (RedisConnectionError,))
    app.state.redis = Redis.from_url(url, retry=Retry(*once), **_REDIS_TIMEOUTS)
    app.state.intake = Intake(AsyncRedis.from_url(url, retry=AsyncRetry(*once), **_REDIS_TIMEOUTS))
    app.state.webhook_secret = lru_cache(1)(partial(webhook.read_secret, settings))
    app.state.open_visit = hosted.open_visit
    explain_errors(app, hosted.ways_back)
    for routes in (webhook, monitoring, setup, memory, home, sign_in):
        app.include_router(routes.router)
    app.include_router(views.router, prefix="/repos/{owner}/{repo}")
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.redis.close()
    await app.state.intake.close()
