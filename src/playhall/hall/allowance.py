"""How often each of many keys, such as addresses, may do something."""

import asyncio

from playhall.protocol.errors import Refusal


class Allowance:
    """Token buckets. The key None is exempt, as a direct loopback client is."""

    def __init__(self, burst: float, per_second: float, refusal: str) -> None:
        self._cost = 1 / per_second
        self._reach = (burst - 1) * self._cost + 1e-9
        self._refusal = refusal
        self._full_at: dict[str, float] = {}
        self._sweep_at = 1024

    @classmethod
    def hourly(cls, count: int, what: str) -> "Allowance":
        return cls(count, count / 3600, f"Too many {what}: the limit is {count} an hour.")

    def check(self, key: str | None) -> None:
        """Raises `rate_limited` if the key has nothing left."""
        if key in self._full_at and self._full_at[key] - _now() > self._reach:
            raise Refusal("rate_limited", self._refusal)

    def spend(self, key: str | None) -> None:
        """As `check`, and uses one up."""
        if key is None:
            return
        self.check(key)
        now = _now()
        self._full_at[key] = max(self._full_at.get(key, now), now) + self._cost
        if len(self._full_at) >= self._sweep_at:
            self._full_at = {k: at for k, at in self._full_at.items() if at > now}
            self._sweep_at = 2 * len(self._full_at) + 1024


def _now() -> float:
    return asyncio.get_running_loop().time()
