"""The contract of ghapp.store.backend.Backend, held against both implementations."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from redis import Redis

from ghapp.service.keys import HostKeys
from ghapp.store.backend import Row
from ghapp.store.redis import RedisBackend
from ghapp.store.sqlite import SqliteBackend


@pytest.fixture
def on_redis(redis_url):
    with Redis.from_url(redis_url) as redis:
        yield lambda host="https://github.com", repository=1: RedisBackend(redis, HostKeys(host).tables(repository))


@pytest.fixture(params=["sqlite", "redis"])
def backend(request, tmp_path):
    if request.param == "redis":
        yield request.getfixturevalue("on_redis")()
    else:
        with closing(SqliteBackend(tmp_path / "store.sqlite")) as sqlite:
            yield sqlite


def test_rows_come_back_byte_for_byte_from_their_own_table(backend):
    backend.write([Row("a", "k", b"\x00\xff"), Row("a", "empty", b""), Row("b", "k", b"other")])
    assert backend.get("a", ["k", "empty", "missing"]) == {"k": b"\x00\xff", "empty": b""}
    assert backend.get("a", []) == {}
    assert [backend.count(table) for table in "abc"] == [2, 1, 0]


def test_a_rewrite_replaces_the_tags_and_a_deletion_removes_them(backend):
    backend.write([Row("t", "1", b"x", ["path:a", "path:é"]), Row("t", "2", b"y", ["path:ab", "path:é"])])
    assert backend.tagged("t", ["path:a"]) == {"1": b"x"}
    assert backend.tagged("t", ["path:a", "path:é"]) == {"1": b"x", "2": b"y"}
    backend.write([Row("t", "1", b"z", ["path:c"]), Row("t", "2", None)])
    assert backend.tagged("t", ["path:a", "path:ab", "path:é"]) == {}
    assert backend.tagged("t", ["path:c"]) == {"1": b"z"}


def test_rows_are_ranked_by_falling_rank_then_key(backend):
    backend.write([Row("t", key, b"", rank=rank) for key, rank in {"a": 2, "b": 1, "c": 2, "d": -0.5}.items()])
    assert list(backend.ranked("t")) == ["c", "a", "b", "d"]
    assert list(backend.ranked("t", 1, 2)) == ["a", "b"]
    assert backend.ranked("t", 0, 0) == backend.ranked("t", 9) == {}


def test_a_prefix_is_text_and_not_a_pattern(backend):
    backend.write([Row("t", key, b"") for key in ("ab", "aa", "a*", "[a]", "b", "%")])
    assert backend.prefixed("t", "a") == ["a*", "aa", "ab"]
    assert [backend.prefixed("t", prefix) for prefix in ("a*", "[a", "%", "?", "A")] == [["a*"], ["[a]"], ["%"], [], []]


@pytest.mark.parametrize("expected", [{"set": b"other"}, {"set": None}, {"absent": b""}, {"empty": None}])
def test_nothing_is_written_unless_every_expectation_holds(backend, expected):
    backend.write([Row("t", "set", b"value"), Row("t", "empty", b"")])
    true = {("t", "set"): b"value", ("t", "empty"): b"", ("t", "absent"): None}
    assert not backend.write([Row("u", "new", b"")], true | {("t", key): value for key, value in expected.items()})
    assert backend.count("u") == 0
    assert backend.write([Row("u", "new", b"")], true)


def test_of_racing_writers_one_wins(backend):
    def claim(number):
        return backend.write([Row("t", "k", b"%d" % number)], {("t", "k"): None})

    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(claim, range(8)))
    assert sum(won) == 1
    assert backend.get("t", ["k"]) == {"k": b"%d" % won.index(True)}


def test_fifty_thousand_rows_go_in_one_write(backend):
    rows = [Row("t", f"{n:05}", b"x" * 100, [f"path:{n % 20_000}"], n) for n in range(50_000)]
    assert backend.write(rows, {("meta", "checkpoint"): None})
    assert backend.count("t") == len(backend.ranked("t")) == 50_000
    assert sorted(backend.tagged("t", ["path:7"])) == ["00007", "20007", "40007"]
    assert len(backend.tagged("t", [f"path:{n}" for n in range(10_000)])) == 30_000


def test_erasing_leaves_nothing(on_redis):
    backend = on_redis()
    backend.write([Row("a", "k", b"x", ["tag"]), Row("b", "k", b"y")])
    backend.erase()
    assert (backend.count("a"), backend.ranked("b"), backend.tagged("a", ["tag"])) == (0, {}, {})


def test_repositories_and_hosts_share_no_row(on_redis, redis_url):
    stores = [on_redis(), on_redis(repository=11), on_redis("https://github.example.com")]
    for number, store in enumerate(stores):
        store.write([Row("t", "k", b"%d" % number, ["tag"])])
    stores[0].erase()
    assert [store.tagged("t", ["tag"]) for store in stores] == [{}, {"k": b"1"}, {"k": b"2"}]
    for store in stores:
        store.erase()
    assert Redis.from_url(redis_url).keys() == []


names = st.text("ab:*é\U0010fe80", max_size=2)
rows = st.builds(
    Row, st.sampled_from("tu"), names, st.none() | st.binary(max_size=2), st.lists(names, max_size=3), st.integers(0, 2)
)


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(st.lists(st.lists(rows, max_size=6), max_size=4), st.lists(names, max_size=4), names)
def test_both_backends_give_the_same_answers(on_redis, writes, asked, prefix):
    def answers(backend):
        for write in writes:
            backend.write(write)
        listed = list(backend.ranked("t").items())
        return listed, backend.get("t", asked), backend.tagged("t", asked), backend.prefixed("t", prefix)

    on_redis().erase()
    with closing(SqliteBackend(None)) as sqlite:
        assert answers(on_redis()) == answers(sqlite)
