"""Brawl for exactly four, with a short round: a ranked match has no options."""

from playhall.games import brawl


class ShortBrawl(brawl.Brawl):
    name = "brawl"
    seats = 4

    class Options(brawl.Brawl.Options):
        seconds: int = 3
