"""Limits on wrong passwords, which slow a stranger down and do not lock the owner out."""

from ipaddress import ip_network

from playhall.hall.allowance import Allowance
from playhall.protocol.errors import Refusal

ACCOUNT_HOURLY = 20
NETWORK_DAILY = 3
"""Tries that each network has left once an account's own are spent, so the owner has some too."""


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
        self._homes: dict[str, str | None] = {}
        """Where each account's password was last given. A neighbour cannot spend its tries."""

    def check(self, player: str | None, address: str | None) -> None:
        for allowance, key in self._due(player, address):
            allowance.check(key)

    def wrong(self, player: str | None, address: str | None) -> None:
        for allowance, key in self._due(player, address):
            allowance.spend(key)

    def right(self, player: str, address: str | None) -> None:
        self._homes[player] = address

    def forget(self, player: str) -> None:
        self._homes.pop(player, None)

    def _due(self, player: str | None, address: str | None) -> list[tuple[Allowance, str | None]]:
        due = [(self._addresses, address)]
        if player is None or address is None or address == self._homes.get(player):
            return due
        try:
            self._accounts.check(player)
        except Refusal:
            return [*due, (self._networks, f"{player} {_network(address)}")]
        return [*due, (self._accounts, player)]


def _network(address: str) -> str:
    """About what one provider has, as its addresses are cheap to its customers."""
    try:
        network = ip_network(address)
    except ValueError:
        return address
    return str(network.supernet(new_prefix=16 if network.version == 4 else 32))
