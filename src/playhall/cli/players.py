"""`playhall players`: an operator's view of players, their flags, mutes and bans."""

import re
import time
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime

from playhall.cli.failure import Failure
from playhall.cli.options import number
from playhall.cli.stores import add_store, database, store_url
from playhall.hall.players.usernames import name_key
from playhall.protocol.text import defuse
from playhall.server import roster
from playhall.store import players, sanctions
from playhall.store.link import Link
from playhall.store.players import Account
from playhall.store.sanctions import Kind, Sanction

_STATES: dict[Kind, str] = {"flag": "flagged", "mute": "muted", "ban": "banned"}
_IMPOSE: dict[str, Kind] = {"mute": "mute", "ban": "ban"}
_LIFT: dict[str, Kind] = {"clear": "flag", "unmute": "mute", "unban": "ban"}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def add_arguments(parser: ArgumentParser) -> None:
    add_store(parser)
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def action(name: str, about: str) -> ArgumentParser:
        command = actions.add_parser(name, help=about, description=about)
        command.add_argument(
            "player",
            nargs="?" if name == "list" else None,
            metavar="PLAYER",
            type=_typed,
            help="An id, a username or a name.",
        )
        command.add_argument("--store", metavar="URL", default=SUPPRESS, help="As for `serve`.")
        return command

    listing = action("list", "Show the newest players, or those with a name or a state.")
    listing.add_argument("--limit", metavar="N", type=number(int, 1, 10**9), default=50)
    only = listing.add_mutually_exclusive_group()
    for kind, state in _STATES.items():
        only.add_argument(f"--{state}", dest="kind", action="store_const", const=kind)
    for name in _IMPOSE:
        add = action(name, f"{name.title()} a player, for a time or for good.").add_argument
        add("--for", dest="span", metavar="TIME", type=_span, help="Such as 30m, 12h or 7d.")
        add("--reason", metavar="TEXT", type=_typed, default="", help="Shown to the player.")
    for name, kind in _LIFT.items():
        action(name, f"Remove a player's {kind}.")


def run(arguments: Namespace) -> None:
    action = arguments.action
    with database(store_url(arguments)) as store:
        store.check()
        if action == "list":
            print(store.read(_listing, arguments.player, arguments.kind, arguments.limit))
            return
        account = store.read(_one, arguments.player)
        who = f"{defuse(account.name)} ({account.id})"
        if action in _IMPOSE:
            until = time.time() + arguments.span if arguments.span else None
            sanction = Sanction(account.id, _IMPOSE[action], arguments.reason, until)
            store.write(sanctions.impose, [sanction])
            print(f"{who} is {_describe(sanction)}.")
        else:
            lifted = store.write(sanctions.lift, account.id, _LIFT[action])
            print(f"{who} {'is no longer' if lifted else 'was not'} {_STATES[_LIFT[action]]}.")


def _one(link: Link, text: str) -> Account:
    key = name_key(text)
    found = players.search(link, text, key, 10)
    # An id, then a username, outranks a display name that anyone can take.
    found = (
        [account for account in found if account.id == text]
        or [account for account in found if account.username == key]
        or found
    )
    if not found:
        raise Failure(f"There is no player {text!r}.")
    if len(found) > 1:
        ids = ", ".join(account.id for account in found)
        raise Failure(f"Several players are called {text!r}. Give one's id: {ids}.")
    return found[0]


def _listing(link: Link, text: str | None, kind: Kind | None, most: int) -> str:
    rows = [
        (
            account.id,
            "account" if account.person.registered else "guest",
            _when(account.created),
            defuse(account.name),
            "; ".join(map(_describe, imposed)),
        )
        for account, imposed in roster.look_up(link, text, kind, most)
        if kind is None or any(sanction.kind == kind for sanction in imposed)
    ]
    if not rows:
        return "No players."
    rows.insert(0, ("ID", "KIND", "SINCE", "NAME", "STATUS"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _describe(sanction: Sanction) -> str:
    until = f" until {_when(sanction.until)}" if sanction.until else ""
    reason = f" ({defuse(sanction.reason)})" if sanction.reason else ""
    return f"{_STATES[sanction.kind]}{until}{reason}"


def _when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"


def _typed(text: str) -> str:
    return defuse(text.strip())


def _span(text: str) -> float:
    found = re.fullmatch(r"([1-9][0-9]{0,5}) ?([smhd])", text.strip().lower())
    if found is None:
        raise ArgumentTypeError(f"expected a time such as 30m, 12h or 7d, not {text!r}")
    return int(found[1]) * _UNITS[found[2]]
