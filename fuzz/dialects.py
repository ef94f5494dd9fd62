"""The five dialects, into a hall. The first line chooses one, and the third client is native."""

from functools import cache, partial

from fuzz.edits import VALUES, edit, lines_of
from fuzz.house import House
from playhall.dialects import DIALECTS
from playhall.server.native import native

SEEDS = [
    script.strip()
    for script in b"""
lobby
a40
b40{}
a42["add user","Ann"]
b42["add user","Bob"]
a42["typing"]
a42["new message","hello"]
a42["stop typing"]
a42["makeGame"]
b42["joinGame"]
a42["leaveGame"]
--
lobby
a40
a42["add user","Ann"]
a42["joinGame"]
c40{"name":"Cy"}
c421["lobby",{}]
c422["say",{"text":"hi"}]
c423["join",{"code":"$C","spectate":false}]
c424["leave",{}]
--
rps
a40
b40
a42["createGame",{"name":"Ann"}]
b42["joinGame",{"name":"Bob","roomID":"$C"}]
a42["choice1",{"choice":"Rock","roomID":"$C"}]
b42["choice2",{"choice":"Scissor"}]
--
rps
c40{"name":"Cy"}
c421["create",{"game":"rps","options":{"wins":1}}]
a40
a42["joinGame",{"name":"Ann","roomID":"$C"}]
a42["choice2",{"choice":"Paper"}]
c422["act",{"action":"throw","args":{"hand":"rock"}}]
c423["rematch",{"accept":true}]
c424["kick",{"seat":1}]
--
characters
a40{"name":"Ann"}
b40{"name":"Bob"}
a421["create",{"game":"brawl","options":{"seconds":1}}]
b422["join",{"code":"$C"}]
a42["CharacterChange","ninja"]
b42["CharacterChange","golem"]
a423["start",{}]
bx
b40{"token":"$T"}
--
tictactoe
a40
b40
a42["enter","Ann"]
b42["enter","Bob"]
aw
a42["move","1"]
b42["move","4"]
a42["move","2"]
b42["move","5"]
a42["move","3"]
b42["move","6"]
a42["replayConfirm",true]
b42["replayConfirm",true]
b42["replayConfirm",false]
--
tictactoe
a40
a42["enter","Ann"]
c40{"name":"Cy"}
c421["queue",{"game":"tictactoe"}]
cw
c422["act",{"action":"place","args":{"cell":4}}]
c41
--
arena
a40
B40
B42["requestmove",90]
a42["requestmove",180.0]
c40{"name":"Cy","sync":"delta"}
c421["create",{"game":"arena","options":{"sight":100,"capacity":2,"send_rate":1}}]
a451-["requestmove",{"_placeholder":true,"num":0}]
abdata
""".split(b"--")
]
WORDS = [*VALUES, *(name.encode() for name in DIALECTS)]
mutate = partial(edit, lines_of(SEEDS))


@cache
def _house():
    house = House([game for dialect in DIALECTS.values() for game in dialect.games])
    spoken = {name.encode(): house.make(dialect.application) for name, dialect in DIALECTS.items()}
    return house, spoken, house.make(native)


def run(data):
    house, spoken, own = _house()
    name, _, script = data.partition(b"\n")
    if name in spoken:
        house.play(script, [spoken[name], spoken[name], own])
