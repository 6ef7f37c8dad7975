"""Hands deliveries' tasks to Redis. Those that arrive during one write share the next, and so its fsync."""

import asyncio

from redis.asyncio import Redis

from ghapp.service.queue import SUBMIT_ALL, submission
from ghapp.service.tasks import Task


class Intake:
    def __init__(self, redis: Redis) -> None:
        self._redis, self._submit_all = redis, redis.register_script(SUBMIT_ALL)
        self._waiting: list[tuple[Task, asyncio.Future[None]]] = []
        self._writer: asyncio.Task[None] | None = None

    async def submit(self, task: Task) -> None:
        """Returns only once Redis has confirmed the write."""
        stored = asyncio.get_running_loop().create_future()
        self._waiting.append((task, stored))
        if not self._writer or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        await stored

    async def close(self) -> None:
        await self._redis.aclose()

    async def _write(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            try:
                await self._submit_all([], [part for task, _ in batch for part in submission(task)])
            except Exception as error:
                # Those behind it would sit out a second timeout, by when GitHub has hung up.
                batch, self._waiting = batch + self._waiting, []
                for _, stored in batch:
                    if not stored.cancelled():
                        stored.set_exception(error)
            else:
                for _, stored in batch:
                    if not stored.cancelled():
                        stored.set_result(None)
