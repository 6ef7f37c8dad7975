"""What a route may ask FastAPI for."""

from typing import Annotated

from fastapi import Depends, Request
from redis import Redis

from ghapp.settings import Settings


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


async def _redis(request: Request) -> Redis:
    redis: Redis = request.app.state.redis
    return redis


CurrentSettings = Annotated[Settings, Depends(_settings)]
SharedRedis = Annotated[Redis, Depends(_redis)]
