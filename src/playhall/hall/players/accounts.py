"""Who a connection is, and the requests by which a player changes that."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from itertools import islice
from typing import TYPE_CHECKING, Literal

from playhall.hall.allowance import Allowance
from playhall.hall.connection import Connection
from playhall.hall.gateway import Identity
from playhall.hall.hooks import Credentials, Member, User, pending
from playhall.hall.players.names import Names
from playhall.hall.players.passwords import Passwords
from playhall.hall.players.records import Records
from playhall.hall.players.revocations import Revocations
from playhall.hall.players.sanctions import Sanctions
from playhall.hall.players.usernames import name_key, username
from playhall.hall.venue import outcome
from playhall.protocol import requests
from playhall.protocol.acks import Named
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person
from playhall.protocol.text import clean
from playhall.store import players
from playhall.store.batch import NewGuest
from playhall.store.players import Account
from playhall.store.retention import DAY

if TYPE_CHECKING:
    from playhall.hall.hall import Hall

_GUEST = "Guest"
_TOUCH_SECONDS, _TOUCH_TOKENS = 2, 1000


class Accounts:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        settings = hall.settings
        self.sanctions = Sanctions(hall)
        self.names = Names(hall)
        self.records = Records(hall)
        self._passwords = Passwords(settings.address_failed_logins, hall.inline)
        self.revocations = Revocations(hall, self.holder)
        self.revocations.on_deleted.append(self._passwords.guesses.forget)
        self._guests = Allowance.hourly(settings.address_guests, "new guests")
        self._changes = Allowance(10, 1, "Too many changes to your name: the limit is 1 a second.")
        self._lifetime = settings.token_days * DAY
        self._stale = min(self._lifetime / 10, DAY)
        """A token's use is noted this seldom, so that resuming is not a write."""
        self._used: set[bytes] = set()
        hall.handle(requests.Rename, self._rename)
        hall.handle(requests.Register, self._register)
        hall.handle(requests.ChangePassword, self._change_password)
        hall.handle(requests.Logout, self._logout)
        hall.handle(requests.DeleteAccount, self._delete)
        hall.every(_TOUCH_SECONDS, self._touch)
        hall.every(self._stale, self._note_connected)

    def identify(
        self, auth: requests.Auth, address: str | None, credentials: Credentials | None
    ) -> Identity | Awaitable[Identity]:
        """A new guest is known at once, unless their name may be a registered one."""
        if (authenticate := self._hall.hooks.authenticate) is not None:
            return self._vouched(authenticate, credentials or Credentials({}, {}, address), auth)
        if auth.username is not None or auth.password is not None:
            return self._login(auth.username or "", auth.password or "", address)
        if auth.token is not None:
            return self._resume(auth.token.strip())
        name = clean(auth.name or _GUEST, "name", self._hall.settings.name_length)
        self._hall.outbox.check_room()
        self._guests.spend(address)
        return self._namesake(name) if self.names.may_be_taken(name) else self._guest(name)

    async def holder(self, token: str) -> str | None:
        """The id of the player whose token this is, if it is still good."""
        account = await self._account(token)
        return None if account is None else account.id

    async def member(self, connection: Connection) -> Member:
        person, account = connection.person, None
        if self._hall.hooks.authenticate is not None:
            account = await self._by_id(connection.person.id)
        return Member(person.id, person.name, account.external if account else None)

    async def _account(self, token: str) -> Account | None:
        found = await self._hall.clerk.query(players.by_token, _hashed(token))
        if found is None or found[1] > self._lifetime:
            return None
        account, idle = found
        if idle > self._stale:
            self._used.add(_hashed(token))
        return account

    async def _by_id(self, player: str) -> Account | None:
        return (await self._hall.clerk.query(players.by_id, [player])).get(player)

    def _issue(self, person: Person) -> str:
        """Adds a token to the next commit, with its player unless they are stored already."""
        token = secrets.token_urlsafe(24)
        self._hall.outbox.batch.guests.append(NewGuest(person.id, person.name, _hashed(token)))
        return token

    def _guest(self, name: str) -> Identity:
        person = Person(secrets.token_hex(8), name)
        return Identity(person, self._issue(person), new=True)

    async def _namesake(self, name: str) -> Identity:
        guest = self._guest(await self.names.for_guest(name))
        await self._hall.committer.settled()
        return guest

    async def _resume(self, token: str) -> Identity:
        account = await self._account(token)
        # The host application's users come in through its `authenticate` alone.
        if account is None or account.external is not None:
            raise Refusal("bad_token", "That token is unknown or has expired.")
        self.sanctions.check_entry(account.id)
        person = account.person
        name = person.name if person.registered else await self.names.for_guest(person.name)
        if name != person.name:
            await self._hall.clerk.change(players.rename, person.id, name)
            person = Person(person.id, name)
        return Identity(person, token)

    async def _login(self, name: str, password: str, address: str | None) -> Identity:
        account = await self._hall.clerk.query(players.by_username, name_key(name[:200]))
        await self._passwords.verify(account, password, address)
        assert account is not None
        self.sanctions.check_entry(account.id)
        token = secrets.token_urlsafe(24)
        await self._hall.clerk.change(players.add_token, _hashed(token), account.id)
        # A password that was changed meanwhile revoked the tokens before this one was there.
        now = await self._by_id(account.id)
        if now is None or now.password != account.password:
            raise Refusal("bad_login", "The password has just been changed.")
        return Identity(account.person, token)

    async def _vouched(
        self,
        authenticate: Callable[[Credentials], Awaitable[User | None]],
        credentials: Credentials,
        auth: requests.Auth,
    ) -> Identity:
        """The host application is asked every time, so a token is good only for HTTP."""
        settings = self._hall.settings
        async with asyncio.timeout(settings.job_timeout):
            user = await pending("authenticate", authenticate(credentials))
        if user is None:
            raise Refusal("bad_login", "You are not logged in.")
        if not (hasattr(user, "id") and isinstance(getattr(user, "name", None), str)):
            raise TypeError(
                f"`authenticate` returned a {type(user).__name__}: "
                "return `playhall.app.User(id, name)`, with a str for each, or None."
            )
        try:
            name = clean(user.name[: settings.name_length], "name", settings.name_length)
        except Refusal:
            name = "Player"
        account = await self._hall.clerk.query(players.by_external, str(user.id))
        if account is None or account.name != name:
            new_id = secrets.token_hex(8)
            account = await self._hall.clerk.change(players.admit, str(user.id), name, new_id)
        self.sanctions.check_entry(account.id)
        token = auth.token
        if not token or await self.holder(token) != account.id:
            token = self._issue(account.person)
            await self._stored()
        return Identity(account.person, token)

    async def _rename(self, connection: Connection, request: requests.Rename) -> Named:
        name = clean(request.name, "name", self._hall.settings.name_length)
        player = await self._changeable(connection)
        name = await self.names.for_guest(name)
        await self._hall.clerk.change(players.rename, player, name)
        return Named(self.names.announce(Person(player, name)))

    async def _register(self, connection: Connection, request: requests.Register) -> Named:
        name = username(request.username, self._hall.settings.name_length)
        player, key = await self._changeable(connection), name_key(name)
        taken = Refusal("taken", f"The username {name} is taken.")
        holder = await self._hall.clerk.query(players.by_username, key)
        if holder is not None or key == name_key(_GUEST):
            raise taken
        hashed = await self._passwords.hash(request.password, connection.address)
        if not await self._hall.clerk.change(players.register, player, name, key, hashed):
            raise taken
        self.names.add(key)
        self._passwords.guesses.right(player, connection.address)
        return Named(self.names.announce(Person(player, name, registered=True)))

    async def _change_password(
        self, connection: Connection, request: requests.ChangePassword
    ) -> None:
        account = await self._by_id(connection.person.id)
        if account is None or account.password is None:
            raise Refusal("forbidden", "You have no password here.")
        await self._passwords.verify(account, request.password, connection.address, True)
        hashed = await self._passwords.hash(request.new_password, connection.address)
        kept = _hashed(connection.token)
        with self.revocations.of(account.id):
            await self._hall.clerk.change(players.set_password, account.id, hashed, kept)

    async def _changeable(self, connection: Connection) -> str:
        person = connection.person
        if person.registered:
            raise Refusal("forbidden", f"You are registered as {person.name}, and keep that name.")
        self.sanctions.check_voice(person.id)
        self._changes.spend(person.id)
        await self._stored()
        return person.id

    async def _logout(self, connection: Connection, request: requests.Logout) -> None:
        if self._hall.hooks.authenticate is not None:
            raise Refusal("forbidden", "Log out on the site that you signed in to.")
        await self._stored()
        with self.revocations.of(connection.person.id):
            await self._hall.clerk.change(players.revoke, _hashed(connection.token))
            # A registered player may be on the way to another device, so their seat waits.
            leaving = not connection.person.registered
            self._see_off(connection, "logout", "You have logged out.", leaving)

    async def _delete(self, connection: Connection, request: requests.DeleteAccount) -> None:
        player, message = connection.person.id, "Your account is deleted."
        await self._stored()
        account = await self._by_id(connection.person.id)
        if account is not None and account.external is not None:
            # The same user would be back at once, without the mute.
            self.sanctions.check_voice(player)
        if account is not None and account.password is not None:
            if request.password is None:
                raise Refusal("bad_login", "Give your password to delete your account.")
            await self._passwords.verify(account, request.password, connection.address, True)
        # The forfeit comes first, so that it is rated and then erased with the rest.
        await outcome(self._hall.doors.evict(player, message))
        await self._stored()
        with self.revocations.of(player, deleted=True):
            await self._hall.clerk.change(players.erase, player)
            self._see_off(connection, "deleted", message, leaving=True)

    def _see_off(
        self,
        connection: Connection,
        reason: Literal["logout", "deleted"],
        message: str,
        leaving: bool,
    ) -> None:
        def after_the_ack() -> None:
            if leaving:
                self._hall.doors.evict(connection.person.id, message)
            connection.dismiss(reason, message)

        asyncio.get_running_loop().call_soon(after_the_ack)

    async def _stored(self) -> None:
        """Waits for the open batch, which may hold the player's own row."""
        self._hall.outbox.check_room()
        await self._hall.committer.settled()

    def _note_connected(self) -> None:
        self._used.update(_hashed(c.token) for c in self._hall.gateway.connections.values())

    async def _touch(self) -> None:
        if used := list(islice(self._used, _TOUCH_TOKENS)):
            await self._hall.clerk.change(players.touch, used)
            self._used.difference_update(used)


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
