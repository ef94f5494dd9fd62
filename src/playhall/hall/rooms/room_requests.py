"""What those in a room may ask of it, other than a move."""

import time
from typing import TYPE_CHECKING

from playhall.hall.rooms.bots import MOST_BOTS
from playhall.hall.venue import Attendee
from playhall.protocol import requests
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Chat, TypingNotice
from playhall.protocol.message import event

if TYPE_CHECKING:
    from playhall.hall.rooms.live_room import LiveRoom


def carry_out(live: "LiveRoom", attendee: Attendee, request: requests.Request) -> None:
    outbox, everyone, person = live.outbox, live.audience.viewers, attendee.person
    match request:
        case requests.Say(text=text):
            outbox.chat(event(Chat(person, text, live.code, round(time.time(), 3))), everyone)
        case requests.Typing(typing=typing):
            others = [other for other in everyone if other is not attendee]
            outbox.chat(event(TypingNotice(person, typing, live.code)), others)
        case _:
            outbox.check_room()
            # Even a refusal tells of the room, so it waits for what is not yet stored.
            outbox.fence(attendee)
            _change(live, attendee, request)


def _change(live: "LiveRoom", attendee: Attendee, request: requests.Request) -> None:
    room, person = live.room, attendee.person
    match request:
        case requests.Rematch(accept=True, same_opener=same_opener):
            taken = room.at(attendee.seat)
            room.vote(taken, same_opener)
            room.keep_data(taken.seat, attendee.data)
            live.proceed(attendee)
        case requests.Rematch():
            room.check_finished()
            live.remove(person.id)
        case requests.Leave():
            live.remove(person.id)
        case requests.Ready(ready=ready):
            room.ready(room.at(attendee.seat), ready)
            live.proceed(attendee)
        case requests.Pick(character=character):
            room.pick(room.at(attendee.seat), character)
            live.proceed(attendee)
        case requests.Rename():
            if own := room.seat_of(person.id):
                room.update(own, True, person)
            live.proceed(attendee)
        case requests.Resync():
            live.resync(attendee)
        case _:
            _command(live, person.id, request)


def _command(live: "LiveRoom", player: str, request: requests.Request) -> None:
    room = live.room
    if player != room.facts.host or room.facts.ranked:
        raise Refusal("forbidden", "Only the host of a casual room can do that.")
    match request:
        case requests.Start():
            room.check_start()
            live.start()
        case requests.AddBot():
            if sum(taken.bot for taken in room.facts.seats) >= MOST_BOTS:
                raise Refusal("room_full", f"A room has at most {MOST_BOTS} bots.")
            live.add_bot()
        case requests.Kick(seat=seat):
            taken = room.at(seat)
            if taken.id == player:
                raise Refusal("bad_request", "To go yourself, send `leave`.")
            # Else a host could win by kicking the opponent, or clear a public world.
            if room.facts.phase == "playing" and not taken.bot:
                raise Refusal("wrong_phase", "Nobody can be kicked during a match.")
            live.expel(taken, "kicked", "The host removed you.")
