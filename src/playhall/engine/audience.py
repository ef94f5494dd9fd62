"""Who looks at a match, and the update that each of them is due."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from playhall.engine.encoding import to_json
from playhall.engine.rules import Rules
from playhall.game import Game, Seat
from playhall.protocol.message import Message

_STATE = b'{"v":%d,"time":%d.%03d,"view":%b}'
_LAST_STATE = b'{"v":%d,"time":%d.%03d,"over":true,"view":%b}'


class Link(Protocol):
    congested: bool


class Viewer:
    __slots__ = ("delta", "outlet", "seat", "seen", "v")

    def __init__(self, outlet: Link, delta: bool) -> None:
        self.outlet = outlet
        self.delta = delta
        self.seat: Seat | None = None
        self.seen: object = None
        """The last view that this viewer was sent."""
        self.v = 0
        """Carries the update number from one room to the next, so that it only rises."""


Post = Callable[[Message, Sequence[Any]], None]
"""Sends one message to some viewers."""

Rendered = list[tuple[bytes, Sequence[Viewer]]]


class Audience:
    """Lasts as long as its room, over all of its matches."""

    __slots__ = ("_shared", "v", "viewers")

    def __init__(self, rules: Rules) -> None:
        self._shared = rules.shared_view
        self.viewers: list[Any] = []
        self.v = 0

    def add(self, viewer: Viewer) -> None:
        viewer.seen = None
        self.v = max(self.v, viewer.v)
        self.viewers.append(viewer)

    def remove(self, viewer: Viewer) -> None:
        viewer.seen = None
        viewer.v = self.v
        self.viewers.remove(viewer)

    def reset(self, viewers: Iterable[Viewer]) -> None:
        """Their next update is a whole view, changed or not."""
        for viewer in viewers:
            viewer.seen = None

    def render(self, game: Game, viewers: Sequence[Viewer]) -> Rendered:
        """Encodes each distinct view once. It changes nothing, so it may fail a transaction."""
        if self._shared:
            return [(to_json(game.view(None)), viewers)]
        by_seat: dict[Seat | None, bytes] = {}
        by_view: dict[bytes, list[Viewer]] = {}
        for viewer in viewers:
            view = by_seat.get(viewer.seat)
            if view is None:
                view = by_seat[viewer.seat] = to_json(game.view(viewer.seat))
            by_view.setdefault(view, []).append(viewer)
        return list(by_view.items())

    def publish(self, rendered: Rendered, now: float, post: Post, last: bool = False) -> None:
        """Skips those who have the view already and, unless it is the `last`, the congested."""
        self.v += 1
        layout = _LAST_STATE if last else _STATE
        for view, viewers in rendered:
            due = []
            for viewer in viewers:
                if viewer.seen != view and (last or not viewer.outlet.congested):
                    viewer.seen = view
                    due.append(viewer)
            if due:
                data = layout % (self.v, now, now % 1 * 1000, view)
                post(Message(b"state", data), due)
