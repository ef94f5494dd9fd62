"""What a client may ask for: one Struct for each request, named by its tag."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Raw, Struct

from playhall.protocol.errors import Refusal
from playhall.protocol.numbers import decode_leniently

NO_ARGUMENTS = Raw(b"{}")
ActionId = Annotated[int, Meta(ge=0, le=2**53)]


class Auth(Struct, omit_defaults=True):
    """The Socket.IO `auth` object: a new guest's `name`, a `token`, or a login."""

    name: str | None = None
    token: str | None = None
    username: str | None = None
    password: str | None = None
    sync: Literal["full", "delta"] = "full"


class Request(Struct, omit_defaults=True, gc=False):
    """Base of all requests. Unknown fields are ignored, so that newer clients still play."""


class Act(Request):
    action: str
    args: Raw = NO_ARGUMENTS
    id: ActionId | None = None


class Create(Request):
    game: str
    options: Raw = NO_ARGUMENTS
    private: bool = False
    screen: bool = False
    """Host the room without taking a seat, as the shared screen of a party game does."""


class Join(Request):
    code: str
    spectate: bool = False


class Leave(Request):
    pass


class Pick(Request):
    character: str


class Ready(Request):
    ready: bool = True


class Start(Request):
    """The host starts the match without waiting for everyone to be ready."""


class Kick(Request):
    seat: int


class AddBot(Request):
    """The host gives a free seat to the game's bot."""


class Rematch(Request):
    accept: bool
    same_opener: bool = False
    """Asks that the same seat opens again. A ranked room ignores it."""


class Resync(Request):
    """Asks for the room and a whole view again."""


class Say(Request):
    text: str


class Typing(Request):
    typing: bool = True


class Lobby(Request):
    """Starts or stops the lobby's live events. The ack has its present state."""

    watch: bool = True


class Rooms(Request):
    game: str | None = None
    after: str | None = None
    """The `next` of the page before."""
    watchable: bool = False
    """Lists the rooms that are open to spectators instead."""


class Queue(Request):
    game: str
    ranked: bool = False


class Unqueue(Request):
    pass


class CreateParty(Request):
    pass


class JoinParty(Request):
    code: str


class LeaveParty(Request):
    pass


class Rename(Request):
    name: str


class Register(Request):
    username: str
    password: str


class ChangePassword(Request):
    password: str
    new_password: str


class Logout(Request):
    pass


class DeleteAccount(Request):
    password: str | None = None


class Profile(Request):
    player: str | None = None
    """A player's id; the sender's own if left out."""


class History(Request):
    player: str | None = None
    game: str | None = None
    after: str | None = None


class Leaderboard(Request):
    game: str
    by: Literal["rating", "score"] = "rating"


class Ping(Request):
    pass


REQUESTS: dict[str, type[Request]] = {
    "act": Act,
    "create": Create,
    "join": Join,
    "leave": Leave,
    "pick": Pick,
    "ready": Ready,
    "start": Start,
    "kick": Kick,
    "add_bot": AddBot,
    "rematch": Rematch,
    "resync": Resync,
    "say": Say,
    "typing": Typing,
    "lobby": Lobby,
    "rooms": Rooms,
    "queue": Queue,
    "unqueue": Unqueue,
    "create_party": CreateParty,
    "join_party": JoinParty,
    "leave_party": LeaveParty,
    "rename": Rename,
    "register": Register,
    "change_password": ChangePassword,
    "logout": Logout,
    "delete_account": DeleteAccount,
    "profile": Profile,
    "history": History,
    "leaderboard": Leaderboard,
    "ping": Ping,
}
NAMES = {kind: name for name, kind in REQUESTS.items()}
DECODERS = {name.encode(): msgspec.json.Decoder(kind).decode for name, kind in REQUESTS.items()}


def decode_request(name: str, body: bytes | Raw) -> Request:
    """Reads the JSON object of the request called `name`, or raises a Refusal."""
    decode = DECODERS.get(name.encode())
    if decode is None:
        raise Refusal("bad_request", f"There is no request called {name[:40]!r}.")
    try:
        return decode_leniently(decode, body)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Refusal("bad_request", f"Bad `{name}` request: {str(error)[:200]}") from None
