"""Passwords: argon2id, one hash at a time, on a thread that yields to the games."""

import asyncio
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from playhall.hall.players.guesses import Guess, Guesses
from playhall.protocol.errors import Refusal
from playhall.store.players import Account

T = TypeVar("T")

SHORTEST, LONGEST = 8, 256
WAITING, WAITING_PER_ADDRESS = 200, 50

# One lane, so that a hash never takes every core.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class Passwords:
    def __init__(self, failures_an_hour: int, inline: bool) -> None:
        self.guesses = Guesses(failures_an_hour)
        self._inline = inline
        self._thread = ThreadPoolExecutor(1, "playhall-password", _step_back)
        self._turn = asyncio.Lock()
        self._waiting: Counter[str | None] = Counter()

    async def hash(self, password: str, address: str | None) -> str:
        if not SHORTEST <= len(password) <= LONGEST:
            raise Refusal("bad_request", f"A password has {SHORTEST} to {LONGEST} characters.")
        async with self._in_turn(address):
            return await self._work(lambda: _HASHER.hash(_typed(password)))

    async def verify(
        self, account: Account | None, password: str, address: str | None, signed_in: bool = False
    ) -> None:
        """Raises `bad_login` unless the password is right. None stands for an unknown user."""
        guess = Guess(None if account is None else account.id, address, signed_in)
        self.guesses.check(guess)
        if account is not None and (hashed := account.password) and len(password) <= LONGEST:
            async with self._in_turn(address):
                # Guesses that were sent all at once must not outrun their limit.
                self.guesses.check(guess)
                if await self._work(lambda: _matches(hashed, password)):
                    self.guesses.right(account.id, address)
                    return
        self.guesses.wrong(guess)
        raise Refusal("bad_login", "The username or the password is wrong.")

    async def _work(self, work: Callable[[], T]) -> T:
        if self._inline:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    @asynccontextmanager
    async def _in_turn(self, address: str | None) -> AsyncIterator[None]:
        waiting = self._waiting
        if waiting.total() >= WAITING or (address and waiting[address] >= WAITING_PER_ADDRESS):
            raise Refusal("busy", "Too many people are logging in. Try again shortly.")
        waiting[address] += 1
        try:
            async with self._turn:
                yield
        finally:
            waiting -= Counter([address])


def _matches(hashed: str, password: str) -> bool:
    try:
        return _HASHER.verify(hashed, _typed(password))
    except VerificationError:
        return False


def _typed(password: str) -> str:
    """Keyboards differ in how they compose the same letters."""
    return unicodedata.normalize("NFKC", password)


def _step_back() -> None:
    # Elsewhere, niceness belongs to the whole process.
    if sys.platform == "linux":
        os.nice(10)
