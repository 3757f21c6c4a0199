"""The store that replicas share. Each change is one Lua script, timed by Redis's clock alone."""

import asyncio
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import AuthenticationError, RedisError

from critic_mcp.errors import ProviderError, SetupError

FORMAT = 1
_PREFIX = f"critic:{FORMAT}:"
_TIMEOUT = 2.0
_QUEUE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
for _, gone in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now)) do
  redis.call('ZREM', KEYS[1], gone)
  redis.call('ZREM', KEYS[2], gone)
end
local last = redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2] or 0
redis.call('ZADD', KEYS[1], 'NX', last + 1, ARGV[1])
redis.call('ZADD', KEYS[2], now + ARGV[2], ARGV[1])
for _, key in ipairs(KEYS) do
  if redis.call('PTTL', key) < tonumber(ARGV[2]) then redis.call('PEXPIRE', key, ARGV[2]) end
end
return redis.call('ZRANK', KEYS[1], ARGV[1])
"""
_LEAVE = "for _, key in ipairs(KEYS) do redis.call('ZREM', key, ARGV[1]) end"
_ADD = """
for i, key in ipairs(KEYS) do
  local amount, limit = tonumber(ARGV[2 * i]), tonumber(ARGV[2 * i + 1])
  if amount > 0 and limit >= 0 and (redis.call('GET', key) or 0) + amount > limit then return i end
end
for i, key in ipairs(KEYS) do
  redis.call('INCRBY', key, ARGV[2 * i])
  redis.call('PEXPIRE', key, ARGV[1])
end
return 0
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                url, max_connections=16, timeout=_TIMEOUT, socket_timeout=_TIMEOUT, socket_connect_timeout=_TIMEOUT
            )
        except ValueError:
            raise SetupError("CRITIC_REDIS_URL is not a Redis address. Write it like redis://host:6379/0.") from None
        self._redis = Redis.from_pool(pool)
        self._queue, self._leave, self._add = map(self._redis.register_script, (_QUEUE, _LEAVE, _ADD))

    async def get(self, key: str) -> bytes | None:
        record: bytes | None = await _ours(self._redis.get(f"{_PREFIX}record:{key}"))
        return record

    async def put(self, key: str, value: bytes, seconds: float) -> None:
        await _ours(self._redis.set(f"{_PREFIX}record:{key}", value, px=int(seconds * 1000)))

    async def queue(self, name: str, holder: str, seconds: float) -> int:
        return int(await _ours(self._queue(_queue_keys(name), [holder, int(seconds * 1000)])))

    async def leave(self, name: str, holder: str) -> None:
        await _ours(self._leave(_queue_keys(name), [holder]))

    async def add(self, amounts: Mapping[str, int], limits: Mapping[str, int], seconds: float) -> str | None:
        names = list(amounts)
        values = [value for name in names for value in (amounts[name], limits.get(name, -1))]
        refused = await _ours(self._add(_counter_keys(names), [int(seconds * 1000), *values]))
        return names[int(refused) - 1] if refused else None

    async def counters(self, names: Sequence[str]) -> list[int]:
        return [int(value or 0) for value in await _ours(self._redis.mget(_counter_keys(names)))]

    async def aclose(self) -> None:
        await self._redis.aclose()


def _queue_keys(name: str) -> list[str]:
    return [f"{_PREFIX}tickets:{name}", f"{_PREFIX}expiries:{name}"]


def _counter_keys(names: Sequence[str]) -> list[str]:
    return [f"{_PREFIX}counter:{name}" for name in names]


async def _ours(command: Awaitable[Any]) -> Any:
    try:
        return await asyncio.shield(command)  # On Python 3.11, the client loses a cancel that comes as it sends.
    except AuthenticationError:
        raise SetupError("Redis rejected the password. Check CRITIC_REDIS_URL.") from None
    except (RedisError, OSError) as error:
        raise ProviderError(
            f"Redis cannot be used ({type(error).__name__}), so spend cannot be metered and paid work is refused. "
            "Start it, or check CRITIC_REDIS_URL."
        ) from None
