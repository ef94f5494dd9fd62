import json
import shutil
import subprocess
from collections.abc import Mapping
from random import Random
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import msgspec
import pytest
from msgspec import Struct

from playhall import near, within
from playhall.engine.audience import Audience, Viewer
from playhall.engine.frame import Frame
from playhall.engine.stream import Stream
from playhall.protocol.delta import Decoder
from tests.support.docs import ROOT, blocks
from tests.support.views import Kind, any_kind, record

SEEDS = range(300)


def strict(value):
    """Tells True from 1, as JSON does, but not 1 from 1.0."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    return (value,) if isinstance(value, bool) else value


class Client(Viewer):
    def __init__(self, seat, delta=True):
        super().__init__(SimpleNamespace(congested=False), delta)
        self.seat = seat
        self.decoder = Decoder()
        self.messages = []
        self.updates = []
        self.expected = []


class Stage:
    """A stream over any `view(seat)`, which checks every client against it after every update."""

    def __init__(self, view):
        self.view = view
        self.audience = Audience(SimpleNamespace(shared_view=False))
        self.stream = Stream(self.audience, False)
        self.frame = Frame(1, self, b"")

    def join(self, seat, delta=True):
        client = Client(seat, delta)
        self.audience.add(client)
        return client

    def update(self):
        self.frame.tick += 1
        self.frame.now = self.frame.tick / 60
        outgoing = self.stream.update(self.frame)
        self.deliver(outgoing)
        for client in self.audience.viewers:
            if not client.outlet.congested:
                assert strict(client.updates[-1].view) == strict(self.truth(client))
        return outgoing

    def deliver(self, outgoing):
        for message, clients in outgoing:
            for client in clients:
                read = getattr(client.decoder, message.name.decode())
                client.messages.append(message)
                client.updates.append(read(json.loads(message.data)))
                client.expected.append(self.truth(client))

    def truth(self, client):
        return json.loads(msgspec.json.encode(self.view(client.seat)))


def random_world(rng):
    """A view of a shared value, a value for each seat, or both beside a part of a map."""
    shared, own = any_kind(rng, 3), any_kind(rng, 2)
    place = Kind(int, lambda: rng.randint(0, 60), lambda old: old + rng.choice([2, 2, 2, 2, -9]))
    thing = record(rng, {"x": place, "y": place, "more": any_kind(rng, 1)}, style={})
    key = rng.choice([int, str])
    state = SimpleNamespace(shared=shared.make(), own=[own.make() for _ in range(3)], things={})
    eyes = [[30, 30] for _ in range(3)]
    hints = [("all", shared.annotation), ("own", own.annotation)]
    hints.append(("things", Mapping[key, thing.annotation]))
    form = rng.choice(["shared", "own", dict, *[msgspec.defstruct("View", hints)] * 3])
    sight = rng.choice([near, within])

    def view(seat):
        if form in ("shared", "own"):
            return state.shared if form == "shared" else state.own[seat % 3]
        blind = eyes[seat % 3][0] % 7 == 0
        things = state.things if blind else sight(state.things, *eyes[seat % 3], 20)
        return form(all=state.shared, own=state.own[seat % 3], things=things)

    def change():
        state.shared = shared.change(state.shared)
        n = rng.randrange(3)
        state.own[n] = own.change(state.own[n])
        state.things = {k: thing.change(t) for k, t in state.things.items() if rng.random() > 0.05}
        state.things[key(rng.randrange(12))] = thing.make()
        if rng.random() < 0.3:
            rng.choice(eyes)[rng.randrange(2)] = rng.randint(0, 80)

    return view, change


def play(seed):
    rng = Random(seed)
    view, change = random_world(rng)
    stage = Stage(view)
    clients = [stage.join(0), stage.join(1, delta=False)]
    for _ in range(25):
        for _ in range(rng.choice([0, 1, 1, 1, 1, 2])):
            change()
        if rng.random() < 0.15:
            clients.append(stage.join(rng.randrange(6)))
        client = rng.choice(clients)
        client.outlet.congested = rng.random() < 0.15
        if rng.random() < 0.3:
            stage.deliver(stage.stream.show(stage.frame, [client]))
        stage.update()
    return clients


@pytest.fixture(scope="module")
def clients():
    return [client for seed in SEEDS for client in play(seed)]


def test_snapshot_plus_deltas_is_the_view_in_python(clients):
    # Checked again at the end, since a view that was handed out must never change.
    for client in clients:
        assert strict([update.view for update in client.updates]) == strict(client.expected)
        numbers = [update.v for update in client.updates]
        assert numbers == sorted(set(numbers))
    names = [m.name for client in clients if client.delta for m in client.messages]
    assert any(
        b'=="' in m.data for client in clients for m in client.messages if m.name == b"delta"
    )
    assert any(b"[-1,[" in m.data for client in clients for m in client.messages)
    assert names.count(b"delta") > 3 * names.count(b"state")


NODE_CHECK = """
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
const { Decoder } = await import("data:text/javascript," + encodeURIComponent(process.argv[1]));
let checked = 0;
for (const [messages, expected] of JSON.parse(readFileSync(0, "utf8"))) {
  const decoder = new Decoder();
  const views = messages.map(([name, payload]) => decoder[name](payload).view);
  assert.deepEqual(JSON.parse(JSON.stringify(views)), JSON.parse(JSON.stringify(expected)));
  checked += views.length;
}
console.log(checked);
"""


@pytest.mark.skipif(not shutil.which("node"), reason="Install Node.js to test the JS decoder.")
def test_snapshot_plus_deltas_is_the_view_in_javascript(clients):
    source = (ROOT / "src/playhall/web/sdk/delta.js").read_text(encoding="utf-8")
    cases = [
        ([(m.name.decode(), msgspec.Raw(m.data)) for m in client.messages], client.expected)
        for client in clients
    ]
    run = subprocess.run(
        ["node", "--input-type=module", "-e", NODE_CHECK, "--", source],
        input=msgspec.json.encode(cases),
        capture_output=True,
    )
    assert run.returncode == 0, run.stderr.decode()[-3000:]
    assert int(run.stdout) == sum(len(client.messages) for client in clients)


def test_the_documented_example_is_what_the_server_sends_and_decodes_as_shown():
    decoder, state = Decoder(), SimpleNamespace()
    stage = Stage(lambda seat: state.view)
    client = stage.join(0)
    lines = blocks("docs/deltas.md", "text")[-1].strip().splitlines()
    for sent, shown in zip(lines[::2], lines[1::2], strict=True):
        name, payload = sent.split(maxsplit=1)
        state.view = json.loads(shown.split(maxsplit=1)[1])
        assert getattr(decoder, name)(json.loads(payload)).view == state.view
        stage.update()
        assert json.loads(client.messages[-1].data) == json.loads(payload)


class Unit(Struct):
    x: float
    y: float
    tag: str = "unit"


class Map(Struct):
    units: Mapping[int, Unit]
    you: int = 0


def marching(count, view):
    units = {n: Unit(n * 37 % 1000, n * 91 % 1000) for n in range(count)}

    def march(pace=3):
        for unit in units.values():
            unit.x += pace

    return units, march, Stage(lambda seat: view(units, seat))


def patch(client):
    assert client.messages[-1].name == b"delta"
    return json.loads(client.messages[-1].data)[3]


@pytest.mark.parametrize("pace", [3, 1 / 3])
def test_steady_movers_cost_nothing_and_a_turn_a_few_bytes(pace):
    units, march, stage = marching(200, lambda units, seat: Map(units))
    for unit in units.values():
        unit.x = 600
    client = stage.join(0)
    for _ in range(4):
        march(pace)
        stage.update()
    assert patch(client) == []
    march(pace)
    units[123].y += 3
    stage.update()
    assert patch(client) == [0, [123, [2, 3]]]


def test_long_floats_side_by_side_go_as_one_string_and_short_ones_as_they_are():
    units, _, stage = marching(1, lambda units, seat: Map(units))
    units[0] = Unit(0.0, 0.0)
    client = stage.join(0)
    stage.update()
    units[0] = Unit(0.0, 0.0, "ready")
    stage.update()
    units[0].x, units[0].y = 1 / 3, -1 / 7
    stage.update()
    assert patch(client) == [0, [0, [1, "VVVVVVVV1T+SJEmSJEnCvw=="]]]
    units[0].x, units[0].y = 1234.57, 0.1
    stage.update()
    assert patch(client) == [0, [0, [1, [1234.57], 2, [0.1]]]]


def test_a_long_float_goes_as_a_string_from_a_field_that_may_be_none():
    class Boat(Struct):
        heading: float | None

    boat = Boat(0.5)
    stage = Stage(lambda seat: {"boat": boat})
    client = stage.join(0)
    for boat.heading in (0.5, None, 0.5, 1 / 3):
        stage.update()
    assert patch(client) == [0, [0, "VVVVVVVV1T8="]]


def test_a_still_view_is_not_sent():
    _, march, stage = marching(5, lambda units, seat: Map(units))
    stage.join(0), stage.join(1, delta=False)
    for _ in range(3):
        march()
        stage.update()
    stage.update()
    assert stage.update() == []


def test_viewers_of_one_view_share_a_message_even_after_joining_late():
    _, march, stage = marching(20, lambda units, seat: Map(units))
    for seat in range(8):
        stage.join(seat, delta=seat % 2 == 0)
        march()
        stage.update()
    for _ in range(2):
        march()
        outgoing = stage.update()
    assert sorted((m.name, len(clients)) for m, clients in outgoing) == [
        (b"delta", 4),
        (b"state", 4),
    ]


def test_an_applied_input_is_told_to_its_seat_alone_even_if_nothing_changed():
    _, _, stage = marching(2, lambda units, seat: Map(units))
    clients = [stage.join(seat, delta) for seat in (0, 1) for delta in (True, False)]
    stage.update()
    stage.frame.ids[0] = stage.stream.acked[0] = 7
    stage.update()
    assert [(len(c.updates), c.updates[-1].last_id) for c in clients] == [(2, 7)] * 2 + [
        (1, None)
    ] * 2


def test_a_private_field_does_not_multiply_the_work_on_a_shared_one():
    _, march, stage = marching(20, lambda units, seat: Map(units, you=seat))
    clients = [stage.join(seat) for seat in range(10)]
    for _ in range(3):
        march()
        stage.update()
    assert len({client.seen.legs[0].track for client in clients}) == 1


def test_taking_the_head_off_a_list_does_not_resend_the_rest():
    log = [f"line {n}" for n in range(50)]
    stage = Stage(lambda seat: {"log": log})
    client = stage.join(0)
    stage.update()
    log[:] = [*log[2:], "new"]
    stage.update()
    assert patch(client) == [0, [0, [], 0, [], 48, ["new"]]]


def test_items_that_enter_and_leave_a_moving_list_do_not_resend_the_rest():
    units, march, stage = marching(30, lambda units, seat: {"seen": list(shown)})
    shown = [units[n] for n in range(30) if n not in (0, 12, 13)]
    client = stage.join(0)
    for _ in range(3):
        march()
        stage.update()
    shown[:] = [units[n] for n in range(30) if n != 20]
    march()
    stage.update()
    edits = patch(client)[1]
    assert edits[:2] == [-1, [msgspec.structs.asdict(units[0])]]
    assert len(edits[::2]) <= 6


def test_a_key_that_changes_only_its_type_stays():
    state = {1: "a"}
    stage = Stage(lambda seat: {"names": state})
    stage.join(0)
    stage.update()
    state["1"] = state.pop(1)
    stage.update()


def test_a_field_may_be_named_as_a_keyword():
    trip = msgspec.defstruct("Trip", [("from", int)])
    stage = Stage(lambda seat: {"trips": [trip(stage.frame.tick)]})
    stage.join(0)
    for _ in range(3):
        stage.update()


def test_neighbours_share_a_message_and_crossing_cells_needs_no_whole_view():
    def view(units, seat):
        return Map(near(units, units[seat].x, units[seat].y, 250))

    _, march, stage = marching(60, view)
    clients = [stage.join(seat) for seat in range(60)]
    for _ in range(40):
        march(9)
        outgoing = stage.update()
    assert len({id(message) for message, _ in outgoing}) < 45
    assert all([m.name for m in client.messages].count(b"state") == 1 for client in clients)


def test_fog_tells_nothing_of_a_unit_until_it_is_in_sight_not_even_where_it_came_from():
    units = {0: Unit(0, 0), 1: Unit(7654, 0, "lurker")}
    stage = Stage(lambda seat: Map(within(units, units[seat].x, 0, 100)))
    scout, _ = stage.join(0), stage.join(1)
    for x in (7654, 7655, 7656):
        units[1].x = x
        stage.update()
    assert b"lurker" not in b"".join(message.data for message in scout.messages)
    for x in (50, 51, 52):
        units[1].x = x
        stage.update()
    sent = b"".join(message.data for message in scout.messages)
    assert b"lurker" in sent
    assert b"76" not in sent


def test_views_that_python_calls_equal_are_not_mistaken_for_each_other():
    class Hand(Struct):
        cards: str

        def __eq__(self, other):
            return True

    class Table(Struct):
        hand: Hand
        flag: Any

    stage = Stage(lambda seat: Table(Hand(f"secret {seat // 2}"), [1, True][seat % 2]))
    for seat in range(4):
        stage.join(seat), stage.join(seat, delta=False)
    stage.update()
    stage.update()


T = TypeVar("T")


class Box(Struct, Generic[T]):
    item: T


class Tree(Struct):
    size: int
    branches: list["Tree"]


class Captain(Unit):
    rank: Any = True


def test_generic_recursive_and_wrongly_annotated_views_are_followed_too():
    class Odd(Struct):
        box: Box[int]
        tree: Tree
        units: list[Unit]
        count: int

    class Unresolved(Struct):
        odd: "Odd"

    def view(seat):
        n = stage.frame.tick
        odd = Odd(Box(n), Tree(n, [Tree(-n, [])]), (Captain(n, 0, rank=n % 2 or True),), {n, -1})
        return Unresolved(odd) if seat else odd

    stage = Stage(view)
    stage.join(0), stage.join(1)
    for _ in range(5):
        stage.update()


@pytest.mark.parametrize("delta", [True, False])
@pytest.mark.parametrize("bad", [float("nan"), float("inf")])
def test_a_number_that_json_lacks_raises_and_the_stream_recovers(delta, bad):
    units, march, stage = marching(3, lambda units, seat: Map(units))
    stage.join(0, delta)
    stage.update()
    march()
    units[2].y = bad
    with pytest.raises(ValueError, match="cannot be sent as JSON"):
        stage.update()
    units[2].y = 0
    march()
    stage.update()
