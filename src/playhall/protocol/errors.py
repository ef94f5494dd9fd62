"""Refusals: the one way in which a request fails."""

from typing import Literal

Code = Literal[
    "bad_request",
    "bad_token",
    "bad_login",
    "banned",
    "muted",
    "forbidden",
    "not_found",
    "unknown_game",
    "no_such_room",
    "room_full",
    "already_seated",
    "not_seated",
    "wrong_phase",
    "illegal",
    "taken",
    "too_large",
    "rate_limited",
    "busy",
    "game_error",
]


class Refusal(Exception):
    """A request was not carried out and changed nothing. The message is for the player."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
