"""The public rooms, newest first: in pages, as a live front page, and for those who drop in."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from playhall.hall.connection import Connection
from playhall.protocol.acks import RoomPage
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Listing, Listings
from playhall.protocol.requests import Rooms

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

PAGE = 50
FRONT_PAGE = 30
"""Only this many rooms are followed live, which bounds a `listings` event however many change."""
REFRESH_SECONDS = 0.1
"""For other nodes. This one refreshes whenever the list is read, as the lobby's rounds do."""

Shelf = tuple[Literal["joinable", "watchable", "drop-in"], str | None]
"""A kind of room, of one game or of any."""


class Entry(Struct, array_like=True, frozen=True, gc=False):
    id: int
    """The room's. Newer rooms have higher ones."""
    listing: Listing
    drop_in: bool
    """A world with the default options, where `queue` may seat anyone."""


class RoomNews(Struct, tag=True):
    """One owner's changes since its last report."""

    listed: list[Entry]
    unlisted: list[str]


class RoomList:
    def __init__(self, hall: "Hall") -> None:
        self.publish: Callable[[RoomNews], None] = self.hear
        """Has every node `hear` the news, this one included."""
        self.entries: dict[str, Entry] = {}
        """By code."""
        self.own: dict[str, Entry] = {}
        """Those of this node, as it last reported them."""
        self._hall = hall
        self._shelves: defaultdict[Shelf, list[tuple[int, str]]] = defaultdict(list)
        """The id and code of each room, in order."""
        self._announced: dict[str, Listing] = {}
        self._stale: dict[str, None] = {}
        """Rooms that someone may know differently from the front page as it is."""
        self._new: set[str] = set()
        hall.handle(Rooms, self._rooms)
        if hall.cluster is not None:
            hall.every(REFRESH_SECONDS, self.refresh)

    def _rooms(self, connection: Connection, request: Rooms) -> RoomPage:
        return self.page(request.game, request.after, request.watchable)

    def page(
        self, game: str | None = None, after: str | None = None, watchable: bool = False
    ) -> RoomPage:
        """Rooms with a free seat or, if `watchable`, those open to spectators."""
        name = self._hall.rules(game).name if game else None
        self.refresh()
        shelf = self._shelves["watchable" if watchable else "joinable", name]
        try:
            end = bisect_left(shelf, (int(after, 16), "")) if after else len(shelf)
        except ValueError:
            raise Refusal("bad_request", "`after` must be the `next` of a page.") from None
        start = max(0, end - PAGE)
        rooms = [self.entries[code].listing for _, code in reversed(shelf[start:end])]
        return RoomPage(rooms, f"{shelf[start][0]:x}" if start else None)

    def vacancies(self, game: str, seats: int = 1, drop_in: bool = True) -> Iterator[str]:
        """The codes of rooms with this many seats free, oldest first."""
        self.refresh()
        for _, code in self._shelves["drop-in" if drop_in else "joinable", game]:
            listing = self.entries[code].listing
            if listing.capacity - listing.players >= seats:
                yield code

    def front_page(self) -> list[Listing]:
        """What `changes` keeps up to date: the newest rooms to join, and then those to watch."""
        return list(self._front().values())

    def changes(self) -> Listings | None:
        """Brings every front page given out since the last call up to date."""
        front, news = self._front(), Listings([], [], [])
        for code in self._stale:
            if code not in front:
                news.closed.append(code)
            else:
                (news.opened if code in self._new else news.changed).append(front[code])
        stale, self._stale, self._announced = self._stale, {}, front
        self._new.clear()
        return news if stale else None

    def _front(self) -> dict[str, Listing]:
        self.refresh()
        front: dict[str, Listing] = {}
        for shelf in (self._shelves["joinable", None], self._shelves["watchable", None]):
            for _, code in shelf[: -FRONT_PAGE - 1 : -1]:
                if len(front) < FRONT_PAGE:
                    front[code] = self.entries[code].listing
        for code in front | self._announced:
            if front.get(code) != self._announced.get(code):
                self._stale[code] = None
        return front

    def refresh(self) -> None:
        owner = self._hall.owner
        if not owner.changed:
            return
        news = RoomNews([], [])
        for code in owner.changed:
            live = owner.rooms.get(code)
            if live is not None and (listing := live.room.listing()) is not None:
                room, rules = live.room, live.room.rules
                world = rules.game.drop_in and rules.are_default(room.options)
                if (entry := Entry(room.id, listing, world)) != self.own.get(code):
                    self.own[code] = entry
                    news.listed.append(entry)
            elif self.own.pop(code, None):
                news.unlisted.append(code)
        owner.changed.clear()
        if news.listed or news.unlisted:
            self.publish(news)

    def hear(self, news: RoomNews) -> None:
        for code in news.unlisted:
            self._remove(code)
        for entry in news.listed:
            code = entry.listing.code
            if not self._remove(code) and entry.listing.joinable:
                self._new.add(code)
            self.entries[code] = entry
            for shelf in _shelves(entry):
                insort(self._shelves[shelf], (entry.id, code))

    def _remove(self, code: str) -> bool:
        entry = self.entries.pop(code, None)
        if entry is not None:
            for shelf in map(self._shelves.__getitem__, _shelves(entry)):
                del shelf[bisect_left(shelf, (entry.id, code))]
        return entry is not None


def _shelves(entry: Entry) -> list[Shelf]:
    listing, shelves = entry.listing, list[Shelf]()
    if listing.joinable:
        shelves += ("joinable", None), ("joinable", listing.game)
        if entry.drop_in:
            shelves.append(("drop-in", listing.game))
    if listing.watchable:
        shelves += ("watchable", None), ("watchable", listing.game)
    return shelves
