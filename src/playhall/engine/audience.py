"""Who looks at a match, and the update that each of them is due."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

from playhall.engine.encoding import to_json
from playhall.engine.rules import Rules
from playhall.game import Game, Seat
from playhall.protocol.message import Message

_STATE = b'{"v":%d,"time":%d.%03d,"view":%b}'
_LAST_STATE = b'{"v":%d,"time":%d.%03d,"over":true,"view":%b}'
_V_STRIDE = 1000
"""A newcomer's `v` is rounded up to this: those who share their view will take it on."""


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
        """The update number, which goes along from room to room so that it only rises."""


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
        """Numbers the updates of a realtime match, which come at a set rate for all."""

    def add(self, viewer: Viewer) -> None:
        viewer.seen = None
        viewer.v += -viewer.v % _V_STRIDE
        self.v = max(self.v, viewer.v)
        self.viewers.append(viewer)

    def remove(self, viewer: Viewer) -> None:
        viewer.seen = None
        viewer.v = max(self.v, viewer.v)
        self.viewers.remove(viewer)

    def reset(self, viewers: Iterable[Viewer]) -> None:
        """Their next update is a whole view, changed or not."""
        for viewer in viewers:
            viewer.seen = None

    def render(self, game: Game, viewers: Sequence[Viewer]) -> Rendered:
        """Encodes each seat's view once. It changes nothing, so it may fail a transaction."""
        if self._shared:
            return [(to_json(game.view(None)), viewers)]
        rendered: Rendered = []
        unseated = []
        for viewer in viewers:
            if viewer.seat is None:
                unseated.append(viewer)
            else:
                rendered.append((to_json(game.view(viewer.seat)), (viewer,)))
        if unseated:
            rendered.append((to_json(game.view(None)), unseated))
        return rendered

    def publish(self, rendered: Rendered, now: float, post: Post, last: bool = False) -> None:
        """Skips those who have the view already and, unless it is the `last`, the congested."""
        layout = _LAST_STATE if last else _STATE
        for view, viewers in rendered:
            # One count for the whole room would show, by its gaps, that a hidden move was made.
            due, v = [], 0
            for viewer in viewers:
                if viewer.seen != view and (last or not viewer.outlet.congested):
                    due.append(viewer)
                    if viewer.v >= v:
                        v = viewer.v + 1
            if due:
                for viewer in due:
                    viewer.seen, viewer.v = view, v
                post(Message(b"state", layout % (v, now, now % 1 * 1000, view)), due)
