"""The player that a terminal remembers. Each running copy holds a file of its own."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path


class Memory:
    """Tokens by server."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._tokens: dict[str, str | None] = {}
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self._tokens = msgspec.json.decode(file.read_bytes(), type=dict[str, str | None])

    @classmethod
    @contextmanager
    def claim(cls, folder: Path | None = None) -> Iterator["Memory"]:
        """The first file that no other copy holds, so a lone copy is always the same player."""
        folder = folder or user_state_path("playhall")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for number in count(1):
            lock = FileLock(folder / f"player-{number}.lock")
            with suppress(Timeout):
                lock.acquire(blocking=False)
                break
        try:
            yield cls(folder / f"player-{number}.json")
        finally:
            lock.release()

    def token(self, server: str) -> str | None:
        return self._tokens.get(server)

    def keep(self, server: str, token: str | None) -> None:
        self._tokens[server] = token
        draft = self._file.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_bytes(msgspec.json.encode(self._tokens))
        draft.replace(self._file)
