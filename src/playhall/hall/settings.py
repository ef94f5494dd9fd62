"""The limits and policies of a hall. Each is also a `playhall serve` option."""

from typing import Annotated

from msgspec import Meta, Struct


def _about(text: str, least: float = 0) -> Meta:
    return Meta(description=text, ge=least)


class Settings(Struct, kw_only=True, frozen=True):
    message_bytes: Annotated[int, _about("Largest inbound message.", 256)] = 65536
    message_depth: Annotated[int, _about("Deepest nesting of an inbound message.", 4)] = 32
    message_rate: Annotated[int, _about("Messages a second from one connection.", 1)] = 120
    message_burst: Annotated[int, _about("Messages at once from one connection.", 1)] = 240
    unsent_bytes: Annotated[int, _about("Unsent bytes at which a link is cut.", 1024)] = 1 << 20
    ping_interval: Annotated[float, _about("Seconds between heartbeats.", 0.05)] = 25
    ping_timeout: Annotated[float, _about("Seconds to wait for a heartbeat's answer.", 0.05)] = 20

    name_length: Annotated[int, _about("Characters in a name.", 1)] = 32
    chat_length: Annotated[int, _about("Characters in a chat line.", 1)] = 500
    chat_rate: Annotated[float, _about("Chat lines a second from one player.", 0.01)] = 1
    chat_burst: Annotated[int, _about("Chat lines at once from one player.", 1)] = 5
    channel_size: Annotated[int, _about("Players in one lobby chat channel.", 2)] = 200

    address_connections: Annotated[int, _about("Open connections from one address.", 1)] = 2000
    address_guests: Annotated[int, _about("New guests an hour from one address.", 1)] = 3000
    address_wrong_codes: Annotated[int, _about("Wrong codes an hour from one address.", 1)] = 600
    address_failed_logins: Annotated[int, _about("Failed logins an hour from one address.", 1)] = (
        300
    )
    address_requests: Annotated[int, _about("HTTP API calls a minute from one address.", 1)] = 6000

    grace: Annotated[float, _about("Seconds that a dropped player's seat is kept.")] = 60
    finished_seconds: Annotated[float, _about("Seconds that a finished room stays open.", 1)] = 600
    waiting_seconds: Annotated[float, _about("Seconds that an idle room waits to start.", 1)] = 3600
    spectators: Annotated[int, _about("Spectators in one room.")] = 500
    bot_wait: Annotated[
        float, _about("Seconds in a casual queue before bots fill the match; 0 for never.")
    ] = 0
    job_timeout: Annotated[float, _about("Seconds that a game's job may take.", 0.01)] = 30

    backlog: Annotated[int, _about("Unstored changes at which requests get `busy`.", 1)] = 20000
    token_days: Annotated[float, _about("Days after which an unused token expires.", 0.001)] = 90
    replay_days: Annotated[float, _about("Days that a replay is kept; 0 keeps none.")] = 30
    lease_seconds: Annotated[float, _about("Silence after which a node counts as dead.", 0.5)] = 5
