"""The reading end of the delta format, which docs/deltas.md specifies."""

from base64 import b64decode
from struct import iter_unpack
from typing import Any

from msgspec import Struct

LONGEST_STEP = 1e9
"""A number that is put this far from the last one has jumped, and is not expected to go on."""


class Update(Struct, frozen=True):
    """A view as plain JSON values. Later updates share its unchanged parts: do not change it."""

    v: int
    view: Any
    tick: int | None
    time: float | None
    last_id: int | None
    over: bool = False
    """This is the match's last view."""


class Decoder:
    """Turns the `state` and `delta` events of one connection into whole views."""

    def __init__(self) -> None:
        self._root: _Node | None = None
        self._last_id: int | None = None

    def state(self, payload: dict[str, Any]) -> Update:
        view = payload["view"]
        self._root = _Node(view)
        self._last_id = payload.get("last_id")
        tick, time, over = payload.get("tick"), payload.get("time"), payload.get("over", False)
        return Update(payload["v"], view, tick, time, self._last_id, over)

    def delta(self, payload: list[Any]) -> Update:
        if self._root is None:
            raise ValueError("A delta came before any state: pass both events to the decoder.")
        v, tick, milliseconds, patch, *last_id = payload
        if last_id:
            self._last_id = last_id[0]
        self._root.edit(patch)
        self._root.advance()
        return Update(v, self._root.value, tick, milliseconds / 1000, self._last_id)


class _Node:
    """One value of the view, with its members' nodes or, for a number, its step."""

    __slots__ = ("edited", "members", "moving", "placed", "step", "value")

    def __init__(self, value: Any) -> None:
        self._hold(value)
        self.placed = False

    def _hold(self, value: Any) -> None:
        self.value = value
        self.step: float = 0
        self.edited = self.moving = False
        self.members: Any = None
        if isinstance(value, dict):
            self.members = {key: _Node(member) for key, member in value.items()}
        elif isinstance(value, list):
            self.members = [_Node(member) for member in value]

    def edit(self, patch: Any) -> None:
        if not isinstance(patch, list):
            self.step = patch
        elif len(patch) == 1:
            self._put(patch[0])
        else:
            for address, inner in zip(patch[::2], patch[1::2], strict=True):
                if isinstance(inner, str):
                    for offset, number in enumerate(iter_unpack("<d", b64decode(inner))):
                        self._edit_member(address + offset, list(number))
                else:
                    self._edit_member(address, inner)
        self.edited = True

    def _put(self, value: Any) -> None:
        before = self.value
        self._hold(value)
        self.placed = True
        if {type(before), type(value)} <= {int, float} and abs(value - before) < LONGEST_STEP:
            self.step = value - before

    def _edit_member(self, address: int | str, patch: Any) -> None:
        members = self.members
        if isinstance(members, list):
            assert isinstance(address, int)
            if address < 0 or address == len(members):
                address = max(address, -1 - address)
                members.insert(address, _Node(None))
        elif isinstance(address, int):
            address = str(address) if str(address) in members else sorted(members)[address]
        elif address not in members:
            members[address] = _Node(None)
        if patch == []:
            del members[address]
        else:
            members[address].edit(patch)

    def advance(self) -> None:
        members = self.members
        if members is None:
            if self.step and not self.placed:
                self.value += self.step
            self.moving = self.step != 0
        else:
            self.moving = False
            for member in members.values() if isinstance(members, dict) else members:
                if member.edited or member.moving:
                    member.advance()
                    self.moving |= member.moving
            if isinstance(members, dict):
                self.value = {key: member.value for key, member in members.items()}
            else:
                self.value = [member.value for member in members]
        self.edited = self.placed = False
