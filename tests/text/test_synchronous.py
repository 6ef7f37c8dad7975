"""A fix for a synchronous twin is exact, or there is none."""

import pytest

from ghapp.text.document import Document
from ghapp.text.synchronous import synchronous

TWIN = Document(["class Client:", "    def send(self, stream: SyncStream):", "        self.run(asynchronous=False)"])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("async with AsyncClient() as client:", "with Client() as client:"),
        ("body: AsyncStream = await reply.aread()", "body: SyncStream = reply.read()"),
        ("async def __aexit__(self):", "def __exit__(self):"),
        ("await self.async_send(areas)", "self.send(areas)"),
        ("await self.run(asynchronous=True)", "self.run(asynchronous=True)"),
        ('prefer = "respond-async"  # do not await it', 'prefer = "respond-async"  # do not await it'),
        ("await asyncio.sleep(1)", None),
        ("await anyio.sleep(1)", None),
        ("await gather(first(), second())", None),
        ('log(f"got {await reply.text()}")', None),
        ("share = total // await self.count()", None),
        ("await self.asend(1)", "self.send(1)"),
        ("lock = AsyncLock()", None),
        ("item = await anext(items)", "item = next(items)"),
    ],
)
def test_a_line_for_the_synchronous_twin(line, expected):
    assert synchronous([line], TWIN) == (expected and [expected])
