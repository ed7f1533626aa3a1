"""Limits of rate."""

import asyncio
import time


class Allowance:
    """A token bucket, which holds `burst` at most and gains `rate` a second."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._burst = burst
        self._left = burst
        self._counted = time.monotonic()

    def grant(self) -> bool:
        """Spend one, if there is one."""
        self._refill()
        granted = self._left >= 1
        self._left -= granted
        return granted

    async def spend(self, amount: float = 1) -> None:
        """Then wait until any debt is paid off. So the eager are slowed down, and lose nothing."""
        self._refill()
        self._left -= amount
        if self._left < 0:
            await asyncio.sleep(-self._left / self._rate)

    def _refill(self) -> None:
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted) * self._rate, self._burst)
        self._counted = now


class Allowances:
    """One device's, however many connections it makes."""

    def __init__(self) -> None:
        self.messages = Allowance(rate=60, burst=200)
        self.controller_seconds = Allowance(rate=0.05, burst=2)  # for which its commands keep notes waiting
        self.requests = Allowance(rate=100, burst=1000)
        self.sockets = Allowance(rate=1, burst=30)
        self.uploads = Allowance(rate=0.2, burst=50)
        self.exports = Allowance(rate=0.05, burst=10)
