"""Players, and the tokens by which they come back."""

from playhall.store.batch import NewGuest
from playhall.store.link import Link
from playhall.store.schema import players, tokens
from playhall.store.statement import Now, Statement, insert_given

_ADD = Statement(insert_given(players, "id name", created=Now()).on_conflict_do_nothing())
_ADD_TOKENS = Statement(insert_given(tokens, "hash player", used=Now()).on_conflict_do_nothing())


def add_guests(link: Link, guests: list[NewGuest]) -> None:
    link.run(_ADD, [(guest.id, guest.name) for guest in guests])
    link.run(_ADD_TOKENS, [(guest.token_hash, guest.id) for guest in guests])
