"""The owner's end of the relay: carries out what other nodes' connections ask of its rooms."""

from collections import defaultdict
from typing import TYPE_CHECKING

from msgspec import Raw

from playhall.hall.cluster import notes
from playhall.hall.cluster.calls import Calls, Words
from playhall.hall.cluster.post import TICKS, Peer, Post
from playhall.hall.cluster.stand_in import StandIn, Visitors, make_way
from playhall.hall.cluster.tables import Tables
from playhall.hall.connection import as_refusal
from playhall.hall.doors import already_seated, let_in
from playhall.hall.gateway import OUTDATED
from playhall.hall.rooms.limbo import Limbo
from playhall.hall.rooms.live_room import LiveRoom
from playhall.protocol.errors import Refusal
from playhall.protocol.message import ack
from playhall.protocol.requests import Act, decode_request

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Host:
    def __init__(self, hall: "Hall", post: Post, calls: Calls, tables: Tables) -> None:
        self._hall = hall
        self._tables = tables
        self._post = post
        self._visitors: dict[Peer, Visitors] = {}
        self._orphans: defaultdict[Peer, dict[StandIn, int]] = defaultdict(dict)
        """Stand-ins of an era that has ended, and for how many ticks their peer has been back."""
        calls.serve(notes.Knock, self._knock)
        post.on(notes.Attach, self._attach)
        post.on(notes.Move, self._move)
        post.on(notes.Ask, self._request)
        post.on(notes.Vacate, self._request)
        post.on(notes.Expel, self._request)
        post.on(notes.Drop, self._drop)
        post.on(notes.Congested, self._congested)
        post.on_down.append(self._orphan)

    def waits_for(self, peer: Peer) -> bool:
        """Whether rooms here have players on that peer, who cannot be reached."""
        return any(orphan.venue is not None for orphan in self._orphans.get(peer, ()))

    def tick(self) -> None:
        """Whoever has not attached again within a lease of being able to has gone."""
        if self._hall.outbox.stalled:
            return
        for peer, orphans in list(self._orphans.items()):
            for orphan, ticks in list(orphans.items()) if peer.up else ():
                orphans[orphan] += 1
                if orphan.venue is None or ticks >= TICKS:
                    del orphans[orphan]
                    orphan.drop()

    def forget(self, peer: Peer) -> None:
        """The peer is dead, and so are its connections."""
        for orphan in self._orphans.pop(peer, ()):
            orphan.drop()

    def hush(self) -> None:
        """Rooms are about to be abandoned, which their attendees must not take for leaving."""
        for peer in list(self._visitors):
            self._orphan(peer)

    def send_on(self, codes: set[str]) -> None:
        """These rooms, which could not be loaded here, have gone to another node."""
        for peer, visitors in self._visitors.items():
            for stand_in in list(visitors.by_key.values()):
                if stand_in.venue is not None and stand_in.venue.code in codes:
                    stand_in.cut_off()
                    self._post.send(peer, notes.Elsewhere(stand_in.key))

    def _orphan(self, peer: Peer) -> None:
        if visitors := self._visitors.pop(peer, None):
            for stand_in in list(visitors.by_key.values()):
                stand_in.cut_off()
                self._orphans[peer][stand_in] = 0

    def _find(self, peer: Peer, key: int) -> StandIn | None:
        visitors = self._visitors.get(peer)
        return visitors.by_key.get(key) if visitors and self._hall.open else None

    def _knock(self, peer: Peer, note: notes.Knock) -> Words:
        if (room := self._hall.owner.rooms.get(note.code)) and (why := room.room.why_closed()):
            raise why
        return []

    def _attach(self, peer: Peer, note: notes.Attach) -> None:
        hall, entry = self._hall, note.entry
        hall.gateway.outnumber(note.number)
        known = note.code in hall.owner
        if not hall.open or not (known or (entry and (entry.opening or entry.pairing))):
            self._post.send(peer, notes.Elsewhere(note.key))
            return
        if peer not in self._visitors:
            self._visitors[peer] = Visitors(self._post, peer)
        visitors = self._visitors[peer]
        stand_in = visitors.by_key[note.key] = StandIn(hall, visitors, note)
        try:
            if not known and entry and entry.pairing:
                self._tables.arrive(note.code, entry.pairing, stand_in)
                return
            self._seat(stand_in, note)
        except Exception as error:
            stand_in.admit(as_refusal(error))
        else:
            stand_in.admit()

    def _seat(self, stand_in: StandIn, note: notes.Attach) -> None:
        owner, entry = self._hall.owner, note.entry
        room = owner.rooms.get(note.code)
        if note.code in owner.unreadable:
            if entry is not None:
                raise Refusal("busy", Limbo.UNREADABLE)
            stand_in.place(Limbo(owner, note.code, note.game, Limbo.UNREADABLE))
        elif room is not None and room is owner.seats.get(note.person.id):
            room.resume(stand_in)
            if stand_in.venue is None:
                raise Refusal("forbidden", OUTDATED)
        elif entry is None:
            raise Refusal("not_seated", "Your seat has been given up.")
        else:
            make_way(owner, stand_in, room)
            if room is None:
                assert entry.opening is not None
                rules = self._hall.rules(note.game)
                options = rules.options(entry.opening.options)
                room = owner.open(rules, options, entry.opening.private, code=note.code)
            let_in(room, stand_in, entry.role)

    def _move(self, peer: Peer, note: notes.Move) -> None:
        stand_in = self._find(peer, note.key)
        if stand_in is not None and stand_in.venue is not None:
            stand_in.venue.act(stand_in, Act(note.action, Raw(note.args), note.id), note.reply)

    def _request(self, peer: Peer, note: notes.Ask | notes.Vacate | notes.Expel) -> None:
        stand_in = self._find(peer, note.key)
        if stand_in is None or (venue := stand_in.venue) is None:
            return
        try:
            if isinstance(note, notes.Ask):
                stand_in.person, stand_in.data = note.person, note.data
                venue.handle(stand_in, decode_request(note.name, note.body))
            elif isinstance(note, notes.Vacate):
                self._hall.outbox.check_room()
                if venue.holds(stand_in):
                    raise already_seated(venue.code)
                venue.vacate(stand_in)
            elif note.flag:
                venue.eject(stand_in, note.message)
            elif isinstance(venue, LiveRoom):
                venue.remove(stand_in.person.id, "kicked", note.message)
        except Exception as error:
            stand_in.refuse(note.reply, as_refusal(error))
        else:
            self._hall.outbox.chat(ack(note.reply), (stand_in,))

    def _drop(self, peer: Peer, note: notes.Drop) -> None:
        if stand_in := self._find(peer, note.key):
            stand_in.drop()

    def _congested(self, peer: Peer, note: notes.Congested) -> None:
        if stand_in := self._find(peer, note.key):
            stand_in.congested = note.congested
            if not note.congested and stand_in.venue is not None:
                stand_in.venue.drained(stand_in)
