"""`/admin`: the operator's page, and the JSON behind it. It shows no game's state."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from heapq import nlargest
from typing import Annotated, cast, get_args

import msgspec
from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from playhall.hall.hall import Hall
from playhall.hall.rooms.live_room import LiveRoom
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person, Phase, TakenSeat
from playhall.server import roster
from playhall.server.routes import api
from playhall.server.routes.meters import Meters
from playhall.server.routes.pages import document
from playhall.server.routes.secret import Secret
from playhall.store import players, sanctions
from playhall.store.link import Link
from playhall.store.sanctions import Kind, Sanction

log = logging.getLogger("playhall.admin")

SAMPLE_SECONDS = 5
SAMPLES = 720
ROWS = 50
SEATS_SHOWN = 12
BODY_BYTES = 4096


class Sample(Struct):
    """Rates are a second's, and times the worst since the sample before, in milliseconds."""

    time: float
    players: int
    rooms: int
    saves: float
    refusals: float
    tick: float
    commit: float
    lag: float


class Node(Struct):
    name: str
    seats: int
    rooms: int
    ready: bool


class RoomRow(Struct):
    code: str
    game: str
    phase: Phase
    players: int
    capacity: int
    private: bool = False
    seats: list[TakenSeat] | None = None
    """None for a room on another node."""


class PlayerRow(Struct):
    player: Person
    since: float
    sanctions: list[Sanction]
    online: bool
    room: str | None


class Ruling(Struct, forbid_unknown_fields=True):
    player: Annotated[str, Meta(pattern=r"^[\w-]{1,64}\Z")]
    kind: Kind
    lift: bool = False
    reason: Annotated[str, Meta(max_length=500)] = ""
    seconds: Annotated[float, Meta(gt=0, le=1e10)] | None = None


def routes(hall: Hall, meters: Meters, secret: Secret) -> list[BaseRoute]:
    admin = Admin(hall, meters)

    async def page(request: Request) -> Response:
        return document(request, "Playhall admin", "static/admin/main.js", "static/admin/admin.css")

    def guarded(name: str, answer: api.Answer, method: str) -> Route:
        async def checked(request: Request) -> object:
            secret.check(request)
            return await answer(request)

        return api.route(hall, f"/admin/api/{name}", checked, method)

    return [
        Route("/admin", page),
        guarded("overview", admin.overview, "GET"),
        guarded("rooms", admin.rooms, "GET"),
        guarded("players", admin.players, "GET"),
        guarded("sanctions", admin.rule, "POST"),
    ]


class Admin:
    def __init__(self, hall: Hall, meters: Meters) -> None:
        self._hall = hall
        self._meters = meters
        self._history: deque[Sample] = deque(maxlen=SAMPLES)
        self._saves = self._refusals = 0
        self._sample()
        hall.every(SAMPLE_SECONDS, self._sample)

    def _sample(self) -> None:
        hall, meters = self._hall, self._meters
        refusals = hall.owner.refusals.total()
        tick = max([ticks.take_worst() for ticks in meters.ticks.values()], default=0)
        worst = tick, meters.commits.take_worst(), meters.lag.take_worst()
        sample = Sample(
            round(time.time()),
            len(hall.gateway.connections),
            len(hall.owner.rooms),
            (meters.saves - self._saves) / SAMPLE_SECONDS,
            (refusals - self._refusals) / SAMPLE_SECONDS,
            *(round(seconds * 1000, 1) for seconds in worst),
        )
        self._history.append(sample)
        self._saves, self._refusals = meters.saves, refusals

    async def overview(self, request: Request) -> object:
        hall, problems = self._hall, self._hall.problems()
        nodes = [Node(hall.store.node, len(hall.owner.seats), len(hall.owner.rooms), not problems)]
        for peer in hall.cluster.post.others() if hall.cluster else ():
            nodes.append(Node(peer.name, peer.beat.load, peer.beat.rooms, peer.beat.ready))
        return {"problems": problems, "nodes": nodes, "history": list(self._history)}

    async def rooms(self, request: Request) -> object:
        """The newest of this node's rooms and of the others' listed ones, by code or game."""
        wanted = _query(request).lower()
        ids = {code: n for code, game, n in self._known() if wanted in f"{code.lower()} {game}"}
        newest = nlargest(ROWS, ids, key=ids.__getitem__)
        return {"total": len(ids), "rooms": [self._room_row(code) for code in newest]}

    def _known(self) -> Iterator[tuple[str, str, int]]:
        for code, live in self._hall.owner.rooms.items():
            yield code, live.game, live.room.id
        listings = self._hall.desks.listings
        for code in listings.entries.keys() - listings.own.keys():
            yield code, listings.entries[code].listing.game, listings.entries[code].id

    def _room_row(self, code: str) -> RoomRow:
        if live := self._hall.owner.rooms.get(code):
            return _own_row(live)
        listing = self._hall.desks.listings.entries[code].listing
        return RoomRow(code, listing.game, listing.phase, listing.players, listing.capacity)

    async def players(self, request: Request) -> object:
        hall, kind = self._hall, request.query_params.get("kind") or None
        if kind not in (None, *get_args(Kind)):
            raise Refusal("bad_request", "`kind` is flag, mute or ban.")
        found = await hall.clerk.query(roster.look_up, _query(request), cast(Kind, kind), ROWS)
        rows = []
        for account, imposed in found:
            online, room = account.id in hall.gateway.connections, hall.owner.seats.get(account.id)
            code = room.code if room else None
            rows.append(PlayerRow(account.person, account.created, imposed, online, code))
        return {"players": rows}

    async def rule(self, request: Request) -> object:
        body = b""
        async for chunk in request.stream():
            if len(body := body + chunk) > BODY_BYTES:
                raise Refusal("too_large", f"A ruling has at most {BODY_BYTES} bytes.")
        try:
            ruling = msgspec.json.decode(body, type=Ruling)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Refusal("bad_request", f"Bad ruling: {error}") from None
        if not await self._hall.clerk.change(_carry_out, ruling):
            raise Refusal("not_found", "There is no such player.")
        done = "lifted" if ruling.lift else "imposed"
        log.info("An operator %s the %s of player %s.", done, ruling.kind, ruling.player)
        return {"ok": True}


def _query(request: Request) -> str:
    return request.query_params.get("q", "")[:100].replace("\0", "").strip()


def _own_row(live: LiveRoom) -> RoomRow:
    facts = live.room.facts
    size, seats = (len(facts.seats), facts.capacity), facts.seats[:SEATS_SHOWN]
    return RoomRow(facts.code, facts.game, facts.phase, *size, facts.private, seats)


def _carry_out(link: Link, ruling: Ruling) -> bool:
    if not players.by_id(link, [ruling.player]):
        return False
    if ruling.lift:
        sanctions.lift(link, ruling.player, ruling.kind)
    else:
        until = ruling.seconds and time.time() + ruling.seconds
        sanctions.impose(link, [Sanction(ruling.player, ruling.kind, ruling.reason.strip(), until)])
    return True
