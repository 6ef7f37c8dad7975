"""The service's backend. Each call is one script or one command, so readers never see half a write.

A table is four keys: `values` (hash), `ranks` (sorted set), `tags` (hash of each row's tags) and `index`
(a sorted set of tag and key, read by range).
"""

from collections.abc import Collection, Mapping, Sequence

from redis import Redis

from ghapp.store.backend import Row

_END = b"\xff"  # ends a tag; UTF-8 never holds this byte

_WITH_VALUES = """
local function with_values(keys)
    local rows = {}
    for _, key in ipairs(keys) do
        rows[#rows + 1] = key
        rows[#rows + 1] = redis.call('HGET', KEYS[1], key)
    end
    return rows
end
"""
_RANKED = _WITH_VALUES + "return with_values(redis.call('ZREVRANGE', KEYS[2], ARGV[1], ARGV[2]))"
_TAGGED = (
    _WITH_VALUES
    + r"""
local keys, seen = {}, {}
for _, tag in ipairs(ARGV) do
    for _, entry in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], '[' .. tag, '(' .. tag .. '\255')) do
        local key = string.sub(entry, #tag + 1)
        if not seen[key] then seen[key], keys[#keys + 1] = true, key end
    end
end
return with_values(keys)
"""
)
_WRITE = r"""
local first_row = 2 + 3 * tonumber(ARGV[1])
for i = 2, first_row - 1, 3 do
    local stored = redis.call('HGET', KEYS[1] .. ':' .. ARGV[i] .. ':values', ARGV[i + 1])
    if (stored and '=' .. stored or '') ~= ARGV[i + 2] then return 0 end
end
local listed = {}
for i = first_row, #ARGV, 5 do
    local name, key, rank, tags = KEYS[1] .. ':' .. ARGV[i], ARGV[i + 1], ARGV[i + 3], ARGV[i + 4]
    if not listed[name] then listed[name] = redis.call('SADD', KEYS[1], ARGV[i]) end
    local earlier = redis.call('HGET', name .. ':tags', key) or ''
    if earlier ~= tags then
        for tag in string.gmatch(earlier, '[^\255]*\255') do redis.call('ZREM', name .. ':index', tag .. key) end
        for tag in string.gmatch(tags, '[^\255]*\255') do redis.call('ZADD', name .. ':index', 0, tag .. key) end
        if tags == '' then redis.call('HDEL', name .. ':tags', key)
        else redis.call('HSET', name .. ':tags', key, tags) end
    end
    if rank == '' then
        redis.call('HDEL', name .. ':values', key)
        redis.call('ZREM', name .. ':ranks', key)
    else
        redis.call('HSET', name .. ':values', key, ARGV[i + 2])
        redis.call('ZADD', name .. ':ranks', rank, key)
    end
end
return 1
"""
_ERASE = """
for _, name in ipairs(redis.call('SMEMBERS', KEYS[1])) do
    for _, part in ipairs({'values', 'ranks', 'tags', 'index'}) do
        redis.call('UNLINK', KEYS[1] .. ':' .. name .. ':' .. part)
    end
end
redis.call('DEL', KEYS[1])
"""


class RedisBackend:
    def __init__(self, redis: Redis, prefix: str) -> None:
        self._redis, self._tables = redis, prefix
        self.damaged: set[tuple[str, str]] = set()

    def get(self, table: str, keys: Collection[str]) -> dict[str, bytes]:
        wanted = list(keys)
        values = self._redis.hmget(self._key(table, "values"), wanted) if wanted else []
        return {key: value for key, value in zip(wanted, values, strict=True) if isinstance(value, bytes)}

    def tagged(self, table: str, tags: Collection[str]) -> dict[str, bytes]:
        return self._read(_TAGGED, table, "index", [tag.encode() + _END for tag in tags])

    def ranked(self, table: str, offset: int = 0, limit: int | None = None) -> dict[str, bytes]:
        if limit == 0:
            return {}
        return self._read(_RANKED, table, "ranks", [offset, -1 if limit is None else offset + limit - 1])

    def listed(self, table: str, prefix: str, limit: int) -> dict[str, str]:
        start = prefix.encode()
        entries = self._redis.zrangebylex(self._key(table, "index"), b"[" + start, b"(" + start + _END, 0, limit)
        pairs = (entry[len(start) :].split(_END) for entry in entries if isinstance(entry, bytes))
        return {key.decode(): rest.decode() for rest, key in pairs}

    def prefixed(self, table: str, prefix: str) -> list[str]:
        pattern = "".join(f"\\{letter}" if letter in "\\*?[]" else letter for letter in prefix) + "*"
        found = self._redis.zscan_iter(self._key(table, "ranks"), pattern, count=5000)
        return sorted({key.decode() for key, _ in found})

    def count(self, table: str) -> int:
        return self._redis.hlen(self._key(table, "values"))

    def write(self, rows: Sequence[Row], expect: Mapping[tuple[str, str], bytes | None] | None = None) -> bool:
        arguments: list[str | bytes | float] = [len(expect or {})]
        for (table, key), value in (expect or {}).items():
            arguments += [table, key, b"" if value is None else b"=" + value]
        for row in rows:
            if row.value is None:
                arguments += [row.table, row.key, b"", b"", b""]
            else:
                tags = b"".join(tag.encode() + _END for tag in sorted(set(row.tags)))
                arguments += [row.table, row.key, row.value, row.rank, tags]
        return bool(self._redis.register_script(_WRITE)([self._tables], arguments))

    def erase(self) -> None:
        self._redis.register_script(_ERASE)([self._tables])

    def _key(self, table: str, part: str) -> str:
        return f"{self._tables}:{table}:{part}"

    def _read(self, script: str, table: str, part: str, arguments: Sequence[bytes | int]) -> dict[str, bytes]:
        found = self._redis.register_script(script)([self._key(table, "values"), self._key(table, part)], arguments)
        return {key.decode(): value for key, value in zip(found[::2], found[1::2], strict=True)}
