"""Who a connection is: a new guest, or the holder of a token."""

import hashlib
import secrets
from collections.abc import Awaitable
from typing import TYPE_CHECKING

from playhall.hall.allowance import Allowance
from playhall.hall.gateway import Identity
from playhall.hall.hooks import Credentials
from playhall.protocol.errors import Refusal
from playhall.protocol.events import Person
from playhall.protocol.requests import Auth
from playhall.protocol.text import clean
from playhall.store.batch import NewGuest

if TYPE_CHECKING:
    from playhall.hall.hall import Hall


class Accounts:
    def __init__(self, hall: "Hall") -> None:
        self._hall = hall
        self._guests = Allowance.hourly(hall.settings.address_guests, "new guests")

    def identify(
        self, auth: Auth, address: str | None, credentials: Credentials | None
    ) -> Identity | Awaitable[Identity]:
        if auth.token is not None:
            raise Refusal("bad_token", "That token is unknown or has expired.")
        name = clean(auth.name or "Guest", "name", self._hall.settings.name_length)
        self._hall.outbox.check_room()
        self._guests.spend(address)
        person, token = Person(secrets.token_hex(8), name), secrets.token_urlsafe(24)
        digest = hashlib.sha256(token.encode()).digest()
        self._hall.outbox.batch.guests.append(NewGuest(person.id, name, digest))
        return Identity(person, token, new=True)
