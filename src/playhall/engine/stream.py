"""The updates of a realtime match: whole views or deltas, one message for all who see the same."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from playhall.engine.audience import Audience, Viewer
from playhall.engine.deltas import Deltas, Place
from playhall.engine.encoding import to_json
from playhall.engine.frame import Frame
from playhall.engine.shapes import exact_shape
from playhall.game import Game, Seat
from playhall.game.grid import grids
from playhall.protocol.message import Message

Outgoing = list[tuple[Message, Sequence[Viewer]]]
_Group = tuple[object, Any, list[Viewer]]
"""What some viewers were last sent, the view that they all have now, and who they are."""


class Stream:
    """A viewer's `seen` is a Place while deltas serve it, and else the JSON of its last view."""

    __slots__ = ("_audience", "_deltas", "_shared", "acked")

    def __init__(self, audience: Audience, shared_view: bool) -> None:
        self._audience = audience
        self._shared = shared_view
        self._deltas = Deltas()
        self.acked: dict[Seat | None, int] = {}
        """The input ids applied since the last update."""

    def update(self, frame: Frame[Game], last: bool = False) -> Outgoing:
        """What is due to all but the congested. The `last` is a whole view, and goes to all."""
        audience = self._audience
        if last:
            audience.reset(audience.viewers)
            return self.show(frame, audience.viewers, last)
        audience.v += 1
        self._deltas.next_round()
        try:
            groups = self._group(frame.game, audience.viewers, False)
            outgoing: Outgoing = []
            behind = self._patch(groups, frame, outgoing)
            if behind:
                self._whole(behind, frame, outgoing, enter=True, last=False)
        except Exception:
            # Some mirrors have moved on, and their clients will not be told.
            audience.reset(audience.viewers)
            self._deltas = Deltas()
            raise
        self.acked = {}
        return outgoing

    def show(self, frame: Frame[Game], viewers: Sequence[Viewer], last: bool = False) -> Outgoing:
        """Whole views, between updates, for those who have none that is current."""
        self._audience.v += 1
        outgoing: Outgoing = []
        groups = self._group(frame.game, [v for v in viewers if v.seen is None], last)
        self._whole(groups, frame, outgoing, enter=False, last=last)
        return outgoing

    def _group(self, game: Game, viewers: Sequence[Viewer], last: bool) -> list[_Group]:
        groups: list[_Group] = []
        latest: dict[object, _Group] = {}
        look: Callable[[Seat | None], Any] = game.view
        shared = self._shared
        kind, exact = None, False
        token = grids.set({})
        try:
            view = look(None) if shared and viewers else None
            for viewer in viewers:
                if viewer.outlet.congested and not last:
                    viewer.seen = None
                    continue
                if not shared:
                    view = look(viewer.seat)
                group = latest.get(viewer.seen)
                if group is not None:
                    if type(view) is not kind:
                        kind, exact = type(view), exact_shape(type(view)) is not None
                    if shared or (view == group[1] if exact else self._alike(view, group[1])):
                        group[2].append(viewer)
                        continue
                group = latest[viewer.seen] = viewer.seen, view, [viewer]
                groups.append(group)
        finally:
            grids.reset(token)
        return groups

    def _alike(self, view: object, other: object) -> bool:
        """Compares views for which `==` is not to be trusted, without encoding them."""
        shape, parts = self._deltas.split(view)
        other_shape, others = self._deltas.split(other)
        return shape is other_shape and all(
            a is b or ((field.exact or type(a) is type(b) in (int, float, str)) and a == b)
            for field, a, b in zip(shape.fields, parts, others, strict=True)
        )

    def _patch(self, groups: list[_Group], frame: Frame[Game], outgoing: Outgoing) -> list[_Group]:
        """Adds the deltas to `outgoing`, and returns the groups that need a whole view."""
        behind = []
        acked = self.acked
        head = b"[%d,%d,%d," % (self._audience.v, frame.tick, frame.now * 1000 + 0.5)
        messages: dict[bytes, Message] = {}
        for group in groups:
            seen, view, viewers = group
            moved = self._deltas.move(seen, view) if type(seen) is Place else None
            if moved is None:
                behind.append(group)
                continue
            place, patch = moved
            if place is not seen:
                for viewer in viewers:
                    viewer.seen = place
            if acked:
                everyone, viewers = viewers, []
                for viewer in everyone:
                    if viewer.seat in acked:
                        data = b"%b%b,%d]" % (head, patch or b"[]", acked[viewer.seat])
                        outgoing.append((Message(b"delta", data), (viewer,)))
                    else:
                        viewers.append(viewer)
            if patch and viewers:
                message = messages.get(patch)
                if message is None:
                    message = messages[patch] = Message(b"delta", b"%b%b]" % (head, patch))
                outgoing.append((message, viewers))
        return behind

    def _whole(
        self, groups: list[_Group], frame: Frame[Game], outgoing: Outgoing, enter: bool, last: bool
    ) -> None:
        ids: Mapping[Any, int] = frame.ids
        due: dict[bytes, dict[int | None, list[Viewer]]] = {}
        for seen, view, viewers in groups:
            text = to_json(view)
            by_id = due.setdefault(text, {})
            changed = text != seen
            place = None
            for viewer in viewers:
                if changed or viewer.seat in self.acked:
                    by_id.setdefault(ids.get(viewer.seat), []).append(viewer)
                if enter and viewer.delta:
                    viewer.seen = place = place or self._deltas.enter(view)
                else:
                    viewer.seen = text
        head = b'{"v":%d,"tick":%d,"time":%.3f,' % (self._audience.v, frame.tick, frame.now)
        head += b'"over":true,' if last else b""
        for text, by_id in due.items():
            for last_id, viewers in by_id.items():
                number = b"null" if last_id is None else b"%d" % last_id
                data = b'%b"last_id":%b,"view":%b}' % (head, number, text)
                outgoing.append((Message(b"state", data), viewers))
