"""Times the memory page with 500 and with 50,000 memories in the store, on SQLite and on Redis.

    python -m benchmarks.page_speed --clones DIR [OWNER/NAME ...]

Both stores hold the same 500 copies of a repository's memories, a tenth of them as an agent's. The larger one's further
copies are weaker, so that they match the same searches and both stores show the same rows. Each figure is the time of
one request, without sign-in and learning, which cost the same at any size. Exits 1 if the target is missed.
"""

import sys
import time
from contextlib import closing, contextmanager
from itertools import cycle, islice

from fastapi import FastAPI
from fastapi.testclient import TestClient
from msgspec.structs import replace
from redis import Redis

from benchmarks.clones import each_clone, parser_for
from benchmarks.many_memories import HOST, MAX_RATIO, SIZES, copy_of, fill
from benchmarks.measuring import report, scratch_clone
from ghapp.ops.private_redis import PrivateRedis
from ghapp.service.repositories import Repositories
from ghapp.store.memories import MemoryStore
from ghapp.store.sqlite import SqliteBackend
from ghapp.store.tables import LEARNED, memory_row
from ghapp.web.page import views
from ghapp.web.page.visit import Code, Visit


def site_for(store, tree):
    @contextmanager
    def visit(request, writes):
        yield Visit("name", "/page", store, lambda: Code(tree), "", "")

    app = FastAPI()
    app.state.open_visit = visit
    app.include_router(views.router, prefix="/page")
    return TestClient(app, "http://testserver/page")


def seconds(site, url):
    started = time.perf_counter()
    site.get(url).raise_for_status()
    return time.perf_counter() - started


def compare(stores, checkpoint, models, tree, runs):
    for store in stores:
        fill(store.backend, SIZES[0], checkpoint, models[:1], models)
    weak = [replace(model, confidence=0.1) for model in models if not model.members]
    copies = (copy_of(number, model) for number, model in zip(range(*SIZES), cycle(weak)))
    while batch := list(islice(copies, 2000)):
        stores[1].backend.write([memory_row(LEARNED, copy) for copy in batch])
    assert tuple(store.count() for store in stores) == SIZES
    urls = {
        "The list and the map": "/",
        "The second page": "/?from=25",
        "One word": "/?q=test",
        "Three words": "/?q=test+error+lib",
        "A kind": "/?kind=value",
        "A folder": "/?path=copy1/",
        "One memory": f"/memories/{models[0].id}",
    }
    with site_for(stores[0], tree) as small_site, site_for(stores[1], tree) as large_site:
        for view, url in urls.items():
            turns = [(seconds(small_site, url), seconds(large_site, url)) for _ in range(runs)]
            small, large = map(min, zip(*turns, strict=True))
            figures = f"{large / small:.2f} times ({large * 1000:.0f} ms against {small * 1000:.0f} ms)"
            yield view, f"{MAX_RATIO} times", figures, large <= MAX_RATIO * small


def rows_for(scratch, runs):
    with scratch.workspace(scratch.new_data_dir()) as workspace:
        checkpoint, models, tree = workspace.learn(), workspace.store.learned(), workspace.checkout()
        with (
            closing(SqliteBackend(scratch.folder / "s")) as small,
            closing(SqliteBackend(scratch.folder / "l")) as large,
        ):
            stores = [MemoryStore(small), MemoryStore(large)]
            yield from (("SQLite", *row) for row in compare(stores, checkpoint, models, tree, runs))
        with PrivateRedis(scratch.new_data_dir()) as server, Redis.from_url(server.url) as redis:
            stores = [Repositories(redis, HOST).store(size) for size in SIZES]
            yield from (("Redis", *row) for row in compare(stores, checkpoint, models, tree, runs))


def main():
    parser = parser_for(__doc__, ["fastify/fastify"])
    parser.add_argument("--runs", type=int, default=15, choices=range(1, 101), metavar="1..100")
    arguments = parser.parse_args()
    rows = []
    for name, repository, tip in each_clone(arguments):
        with scratch_clone(repository, tip) as scratch:
            rows += [(name, *row) for row in rows_for(scratch, arguments.runs)]
    return report(("Repository", "Store", "View", "Target", "Best run"), rows)


if __name__ == "__main__":
    sys.exit(main())
