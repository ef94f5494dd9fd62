"""Players with their sanctions, as an operator looks them up."""

from playhall.hall.players.usernames import name_key
from playhall.store import players, sanctions
from playhall.store.link import Link
from playhall.store.players import Account
from playhall.store.sanctions import Kind, Sanction


def look_up(
    link: Link, text: str | None, kind: Kind | None, most: int
) -> list[tuple[Account, list[Sanction]]]:
    """Those with this name or id, or else those under this kind of sanction, or else the newest."""
    if text:
        found = players.search(link, text, name_key(text), most)
    elif kind:
        ids = [sanction.player for sanction in sanctions.of_kind(link, kind)[:most]]
        known = players.by_id(link, ids)
        found = [known[player] for player in ids if player in known]
    else:
        found = players.newest(link, most)
    imposed: dict[str, list[Sanction]] = {account.id: [] for account in found}
    for sanction in sanctions.of(link, imposed):
        imposed[sanction.player].append(sanction)
    return [(account, imposed[account.id]) for account in found]
