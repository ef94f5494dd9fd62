"""Socket.IO packets: each against references, and all through the native protocol into a hall."""

import json
from decimal import Decimal
from functools import cache
from random import Random
from types import SimpleNamespace

import msgspec

from fuzz.edits import VALUES, edit, lines_of
from fuzz.house import SETTINGS, House, no_constant
from playhall.protocol.errors import Refusal
from playhall.server.native import NativeSocket, native
from playhall.wire import bounds, socketio
from playhall.wire.engineio import Malformed

DEPTH = SETTINGS.message_depth
_TWO = b'\na40{"name":"Ann","sync":"delta"}\nb40{"name":"Bob"}\n'
SEEDS = [
    _TWO + script.strip()
    for script in rb"""
a421["create",{"game":"tictactoe","options":{"turn_seconds":1},"private":false}]
b422["join",{"code":"$C","spectate":false}]
a423["act",{"action":"place","args":{"cell":4},"id":1}]
b42["act",{"action":"place","args":{"cell":0}}]
bx
c40{"token":"$T"}
a424["leave"]
c425["rematch",{"accept":true,"same_opener":false}]
--
a421["create",{"game":"brawl","options":{"seconds":1,"width":800,"solid":true},"screen":false}]
a422["pick",{"character":"archer"}]
a423["add_bot",{}]
a424["kick",{"seat":1}]
a423["add_bot",{}]
a425["ready",{"ready":true}]
a426["start",{}]
a427["act",{"action":"attack"}]
--
a421["create",{"game":"arena","options":{"sight":100,"gems":2,"capacity":2,"height":600}}]
a422["act",{"action":"steer","args":{"dx":1,"dy":0},"id":2}]
a423["resync",null]
--
a421["queue",{"game":"rps","ranked":false}]
b422["queue",{"game":"rps"}]
aw
a423["act",{"action":"throw","args":{"hand":"rock"}}]
b424["unqueue",{}]
--
a421["register",{"username":"ann","password":"long enough"}]
c40{"username":"ann","password":"long enough"}
c422["delete_account",{"password":"long enough"}]
b423["rename",{"name":"Rob"}]
b424["logout",{}]
--
a421["profile",{"player":"$I"}]
a422["history",{"player":"$I","game":"rps","after":"1"}]
a423["leaderboard",{"game":"rps","by":"score"}]
a424["rooms",{"game":"rps","after":"1","watchable":false}]
--
a421["lobby",{"watch":true}]
a422["say",{"text":"h\u00e9 \"[1e99\\"}]
a423["typing",{"typing":true}]
a424["create_party",{}]
b425["join_party",{"code":"$C"}]
b426["leave_party",{}]
--
a42/,7[ "ping" , {"n":[[9007199254740992,-1.5e-7]]} ]
a451-8["ping",{"_placeholder":true,"num":0}]
abdata
a40/other,{}
a431[]
a2probe
a41
""".split(b"--")
]
WORDS = [*VALUES, b"\\\\", b'\\"', b"[[[", b"]]]", b"E+", b"0" * 16, b"9007199254740993"]
_LINES = lines_of(SEEDS)


def mutate(data, seed, edit_bytes):
    """Most edits are of one packet, which is checked in a small part of a script's time."""
    if seed % 3:
        data = b"alone\n" + Random(seed).choice(data.split(b"\n")[1:] or _LINES)
    return edit(_LINES, data, seed, edit_bytes)


@cache
def _house():
    house = House()
    return house, [house.make(native)] * 3


def run(data):
    for line in data.decode(errors="ignore").encode().split(b"\n"):
        check_packet(line[1:])
    if not data.startswith(b"alone"):
        house, applications = _house()
        house.play(data, applications, acks=True)


def check_packet(text):
    """The shortcut may pass a packet by, but never reads it otherwise than the long way does."""
    short, long = [], []
    _socket(short).shortcut(text)
    try:
        packet = socketio.decode(text)
        # No JSON starts with a slash, which would be read as a namespace.
        assert packet.data[:1] == b"/" or socketio.decode(socketio.encode(packet)) == packet
        check_json(packet.data)
        name, arguments = socketio.event_name(packet.data), socketio.arguments(packet.data, DEPTH)
        _socket(long).on_event(name, arguments, packet.reply, ())
    except (Malformed, Refusal):
        pass
    assert short in ([], long), (short, long)


def _socket(calls):
    def note(request, reply):
        calls.append((type(request), msgspec.json.encode(request), reply))

    socket = NativeSocket(None)
    socket.link = SimpleNamespace(settings=SETTINGS)
    socket.connection = SimpleNamespace(act=note, request=note)
    return socket


def check_json(data):
    try:
        value = json.loads(
            data.decode(),
            parse_float=lambda text: Decimal(text) if abs(float(text)) == 2**53 else float(text),
            parse_constant=no_constant,
            # A repeated key must not hide a value.
            object_pairs_hook=lambda pairs: tuple(item for _, item in pairs),
        )
    except RecursionError:
        return
    except ValueError:
        assert not _passes(socketio.arguments, data, DEPTH), "What is no JSON was read."
        return
    for depth in (2, DEPTH + 1):
        within = _within(value, depth)
        assert _passes(bounds.check, data, depth) == within
        assert within or not bounds.surely_within(data, depth)
    if type(value) is list and within and b"\\ud" not in data.lower():
        arguments = socketio.arguments(data, DEPTH)
        assert [json.loads(bytes(raw)) for raw in arguments] == json.loads(data)[1:]


def _passes(check, *arguments):
    try:
        check(*arguments)
    except Refusal:
        return False
    return True


def _within(value, depth):
    if isinstance(value, list | tuple):
        return depth > 0 and all(_within(item, depth - 1) for item in value)
    return not isinstance(value, int | float | Decimal) or abs(value) <= 2**53
