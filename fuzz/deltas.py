"""Deltas: what a client decodes is the view, and a view that it was given never changes."""

from random import Random

import msgspec

from fuzz.edits import edit, lines_of
from tests.engine.test_deltas import Stage, random_world, strict

SEEDS = [
    *(b"T" + Random(seed).randbytes(400) for seed in range(8)),
    b'J\n{"a":1,"b":[1,2.5]}\n{"a":2,"b":[2,3.5]}\n{"a":3,"b":[true]}\n{"a":3,"c":{"0":null}}',
    b'J\n[{"x":1,"1":"s"},"b","c"]\n[{"x":4,"1":"t"},"c"]\n[{"x":7},"c"]\n["c"]\n1\n2\n0.1',
    b'J\n{"m":{"1":0.1,"0":[[]]}}\n{"m":{"1":0.3,"2":5}}\n{"m":{"2":9007199254740992}}',
]
WORDS = [b"true", b"null", b"[]", b"{}", b'"0":1,', b'"-1":', b"1e308", b"0.1", b"999999999", b"\n"]


class Choices(Random):
    """Spends one byte of the input on each choice, and goes on at random when they run out."""

    def __init__(self, data):
        super().__init__(0)
        self._bytes = iter(data)

    def random(self):
        byte = next(self._bytes, None)
        return super().random() if byte is None else byte / 256

    def getrandbits(self, k):
        byte = next(self._bytes, None)
        return super().getrandbits(k) if byte is None else byte % (1 << k)


def mutate(data, seed, edit_bytes):
    if data.startswith(b"J"):
        return edit(lines_of(SEEDS[-3:]), data, seed, edit_bytes)
    return edit_bytes(data or b"T", len(data) + 64)


def run(data):
    """After `J` come views as lines of JSON. Any other input chooses typed views and changes."""
    if data.startswith(b"J"):
        views = list(_views(data[1:]))
        if views:
            _play(Random(len(views)), *_slides(views), rounds=len(views) + 1)
    else:
        choices = Choices(data[1:])
        _play(choices, *random_world(choices), rounds=8)


def _views(lines):
    for line in lines.split(b"\n")[:16]:
        try:
            if line.count(b"[") + line.count(b"{") < 50:
                yield msgspec.json.decode(line)
        except ValueError:
            pass


def _slides(views):
    """Each seat sees the same views in turn, from its own start."""
    return lambda seat: views[seat % 2 % len(views)], lambda: views.append(views.pop(0))


def _play(choices, view, change, rounds):
    stage = Stage(view)
    clients = [stage.join(0)]
    for _ in range(rounds):
        if choices.random() < 0.25:
            clients.append(stage.join(choices.randrange(6), delta=choices.random() < 0.9))
        client = choices.choice(clients)
        client.outlet.congested = choices.random() > 0.9
        if choices.random() > 0.8:
            stage.deliver(stage.stream.show(stage.frame, [client]))
        stage.update()
        for _ in range(choices.choice([1, 1, 1, 1, 0, 2])):
            change()
    for client in clients:
        assert strict([update.view for update in client.updates]) == strict(client.expected)
