"""Limits on wrong passwords, which slow a stranger down and do not lock the owner out."""

from collections import OrderedDict
from contextlib import suppress
from ipaddress import ip_network

from msgspec import Struct

from playhall.hall.allowance import Allowance
from playhall.protocol.errors import Refusal

ACCOUNT_HOURLY = 20
NETWORK_DAILY = 3
"""Tries that each network has left once an account's own are spent, so the owner has some too."""
MOST_HOMES = 100_000


class Guess(Struct, gc=False):
    player: str | None
    """None for an unknown username."""
    address: str | None
    signed_in: bool
    """It comes from the player's own connection, which has tries that no stranger can spend."""


class Guesses:
    def __init__(self, address_hourly: int) -> None:
        self._addresses = Allowance.hourly(address_hourly, "failed logins")
        self._accounts = Allowance.hourly(ACCOUNT_HOURLY, "failed logins")
        self._networks = Allowance(
            NETWORK_DAILY,
            NETWORK_DAILY / 86400,
            f"Too many failed logins to this account: the limit is {ACCOUNT_HOURLY} an hour. "
            "Try again in a few minutes, or from another network.",
        )
        self._homes: OrderedDict[str, str | None] = OrderedDict()
        """Where each account's password was last given. A neighbour cannot spend its tries."""

    def check(self, guess: Guess) -> None:
        for allowance, key in self._due(guess):
            allowance.check(key)

    def wrong(self, guess: Guess) -> None:
        for allowance, key in self._due(guess):
            allowance.spend(key)

    def right(self, player: str, address: str | None) -> None:
        self.forget(player)
        self._homes[player] = address
        if len(self._homes) > MOST_HOMES:
            self._homes.popitem(last=False)

    def forget(self, player: str) -> None:
        self._homes.pop(player, None)

    def _due(self, guess: Guess) -> list[tuple[Allowance, str | None]]:
        player, address = guess.player, guess.address
        due = [(self._addresses, address)]
        if player is None or address is None or address == self._homes.get(player):
            return due
        for key in (f"{player} signed in", player) if guess.signed_in else (player,):
            with suppress(Refusal):
                self._accounts.check(key)
                return [*due, (self._accounts, key)]
        return [*due, (self._networks, f"{player} {_network(address)}")]


def _network(address: str) -> str:
    """About what one provider has, as its addresses are cheap to its customers."""
    try:
        network = ip_network(address)
    except ValueError:
        return address
    return str(network.supernet(new_prefix=16 if network.version == 4 else 32))
