"""The app's own data: its users, their sessions and unlocks, and the questions."""

import asyncio
import hashlib
import random
import secrets
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from .game import DOUBLE, Question

_TABLES = """
create table if not exists users (
    id integer primary key, name text unique collate nocase, hash text
);
create table if not exists sessions (digest text primary key, user integer, at real);
create table if not exists results (
    match text, user integer, won integer, primary key (user, match)
);
"""
SESSION_DAYS = 30


class Club:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._hasher = PasswordHasher()
        packs = Path(__file__).with_name("questions.json").read_bytes()
        self._packs = msgspec.json.decode(packs, type=dict[str, list[Question]])

    def open(self) -> None:
        with closing(sqlite3.connect(self._file)) as database:
            database.executescript(_TABLES)

    async def _sql(self, statement: str, *values: object) -> list[Any]:
        def run() -> list[Any]:
            with closing(sqlite3.connect(self._file)) as database, database:
                return database.execute(statement, values).fetchall()

        return await asyncio.to_thread(run)

    async def enter(self, name: str, password: str) -> str | None:
        """Logs in, or signs up under a new name. Returns a session, or None for a bad password."""
        find = "select id, hash from users where name = ?"
        if not await self._sql(find, name):
            hashed = await asyncio.to_thread(self._hasher.hash, password)
            await self._sql("insert or ignore into users (name, hash) values (?, ?)", name, hashed)
        [(user, hashed)] = await self._sql(find, name)
        with suppress(VerificationError):
            await asyncio.to_thread(self._hasher.verify, hashed, password)
            session = secrets.token_urlsafe()
            await self._sql(
                "insert into sessions values (?, ?, julianday())", _digest(session), user
            )
            return session
        return None

    async def leave(self, session: str) -> None:
        await self._sql("delete from sessions where digest = ?", _digest(session))

    async def user(self, session: str) -> tuple[int, str] | None:
        """The id and name of whoever holds this session."""
        rows = await self._sql(
            "select id, name from sessions join users on id = user "
            "where digest = ? and at > julianday() - ?",
            _digest(session),
            SESSION_DAYS,
        )
        return rows[0] if rows else None

    async def record(self, match: str, user: int, won: bool) -> None:
        """Recording a match twice counts it once."""
        await self._sql("insert or ignore into results values (?, ?, ?)", match, user, won)

    async def unlocks(self, user: int) -> list[str]:
        """A first match unlocks the questions about space, and a first win the double."""
        [(played, won)] = await self._sql(
            "select count(*), total(won) from results where user = ?", user
        )
        return [name for name, earned in (("space", played), (DOUBLE, won)) if earned]

    async def questions(self, count: int, unlocks: list[str]) -> list[Question]:
        """A real app would ask its database here, or a language model."""
        pool = [each for pack in ("general", *unlocks) for each in self._packs.get(pack, ())]
        return random.sample(pool, count)


def _digest(session: str) -> str:
    return hashlib.sha256(session.encode()).hexdigest()
