"""The mutes and bans in force, as an operator has set them in the store."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from playhall.protocol.errors import Refusal
from playhall.store import sanctions
from playhall.store.link import Link
from playhall.store.sanctions import Sanction

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

POLL_SECONDS = 2


class Sanctions:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self._digest: object = None
        self._mutes: dict[str, Sanction] = {}
        self._bans: dict[str, Sanction] = {}
        self._evicted: set[str] = set()
        hall.store.read(self._load)
        hall.every(POLL_SECONDS, self._enforce)

    def muted(self, player: str) -> bool:
        return player in self._mutes

    def check_voice(self, player: str) -> None:
        if mute := self._mutes.get(player):
            raise Refusal("muted", _explain("You are muted", mute))

    def check_entry(self, player: str) -> None:
        if ban := self._bans.get(player):
            raise Refusal("banned", _explain("You are banned", ban))

    def _load(self, link: Link) -> None:
        """May run on a reader thread, so it replaces each dict whole."""
        digest = sanctions.digest(link)
        if digest != self._digest:
            self._mutes = {mute.player: mute for mute in sanctions.of_kind(link, "mute")}
            self._bans = {ban.player: ban for ban in sanctions.of_kind(link, "ban")}
            self._digest = digest

    async def _enforce(self) -> None:
        hall = self._hall
        await hall.clerk.query(self._load)
        bans, connections = self._bans, hall.gateway.connections
        for player in (bans.keys() - self._evicted) | (bans.keys() & connections.keys()):
            message = _explain("You are banned", bans[player])
            hall.doors.evict(player, message)
            if player in connections:
                connections[player].dismiss("banned", message)
        self._evicted = set(bans)


def _explain(what: str, sanction: Sanction) -> str:
    if sanction.until is not None:
        what += f" until {datetime.fromtimestamp(sanction.until, UTC):%Y-%m-%d %H:%M} UTC"
    return f"{what}: {sanction.reason}" if sanction.reason else f"{what}."
