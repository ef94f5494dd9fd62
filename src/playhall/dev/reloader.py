"""Puts saved code under the rooms that are being played."""

import logging
import sys
from collections.abc import Callable, Sequence
from importlib import invalidate_caches
from pathlib import Path

from msgspec import Struct
from watchfiles import DefaultFilter, awatch

from playhall.engine.rules import Rules
from playhall.game import Game
from playhall.hall.hall import Hall

log = logging.getLogger("playhall.dev")

_INSTALLED = ("site-packages", "dist-packages")
_WATCHED = (".py", ".js", ".mjs", ".css", ".svg", ".json", ".toml", ".yaml", ".txt", ".csv")
_PAGES = (".js", ".mjs", ".css", ".svg")


class Status(Struct):
    """What the playground shows."""

    version: int = 0
    """Rises with each save that took effect."""
    broken: str | None = None
    """Why the code that was last saved is not the code that runs."""
    bug: str | None = None
    """The last bug in play since then."""


class Reloader(logging.Handler):
    """As a handler of the games' log, it notes their bugs."""

    def __init__(self, load: Callable[[], Sequence[type[Game]]], folder: Path) -> None:
        super().__init__(logging.ERROR)
        self.status = Status()
        self._load = load
        self._folder = folder.resolve()

    def emit(self, record: logging.LogRecord) -> None:
        self.status.bug = record.getMessage()

    async def watch(self, hall: Hall) -> None:
        usual = DefaultFilter(ignore_dirs=(*DefaultFilter.ignore_dirs, *_INSTALLED))

        def wanted(change: object, path: str) -> bool:
            inner = str(Path(path).relative_to(self._folder))
            return path.endswith(_WATCHED) and usual(change, inner)  # type: ignore[arg-type]

        # The watcher's thread holds up the exit until its next time-out.
        saves = awatch(
            self._folder,
            watch_filter=wanted,
            debounce=300,
            rust_timeout=200,
            ignore_permission_denied=True,
        )
        async for changes in saves:
            if all(path.endswith(_PAGES) for _, path in changes) and not self.status.broken:
                self.status.version += 1
            else:
                self.reload(hall)

    def reload(self, hall: Hall) -> None:
        """Code that does not load changes nothing."""
        own = {name: module for name, module in sys.modules.items() if self._owns(name, module)}
        for name in own:
            del sys.modules[name]
        invalidate_caches()
        try:
            games = {game.name: Rules(game) for game in self._load()}
        except (Exception, SystemExit) as error:
            sys.modules.update(own)
            self.status.broken = str(error) or repr(error)
            log.error("%s\nThe code from before goes on.", self.status.broken)
            return
        self.status = Status(self.status.version + 1)
        hall.games.clear()
        hall.games.update(games)
        for live in list(hall.owner.rooms.values()):
            rules = games.get(live.game)
            try:
                if rules is None or _layout(rules) != _layout(live.room.rules):
                    raise ValueError("its name, seats, teams, characters or tick rate changed")
                live.reload(rules)
            except Exception as error:
                log.warning("Room %s cannot go on under the new code: %s", live.code, error)
                live.close(f"The match does not fit the new code: {error}")
        log.info("Reloaded %s.", ", ".join(games))

    def _owns(self, name: str, module: object) -> bool:
        """Whether a module is the author's. Ours stay, for rooms hold instances of them."""
        file = getattr(module, "__dict__", {}).get("__file__")
        ours = name.partition(".")[0] in ("playhall", "__main__", *sys.stdlib_module_names)
        if not file or (ours and not name.startswith("playhall.games")):
            return False
        path = Path(file)
        inside = path.is_relative_to(self._folder)
        return inside and set(_INSTALLED).isdisjoint(path.relative_to(self._folder).parts)


def _layout(rules: Rules) -> object:
    """What a room's seats and clock were laid out by."""
    game = rules.game
    return game.seats, game.teams, list(rules.characters), game.tick_rate, game.drop_in
