"""A match's random generator: a keyed hash of a counter, so that its position is one number."""

from hashlib import blake2b
from random import Random
from typing import Any, NoReturn

from playhall.engine.frame import Frame


class Dice(Random):
    """Gives all of `Random`'s methods, drawn from a frame. It is good for one input."""

    def __new__(cls, frame: Frame[Any]) -> "Dice":
        return super().__new__(cls)

    def __init__(self, frame: Frame[Any]) -> None:
        self._frame = frame

    def getrandbits(self, k: int, /) -> int:
        frame = self._frame
        bits = b""
        while len(bits) * 8 < k:
            frame.rolls += 1
            bits += blake2b(frame.rolls.to_bytes(8), key=frame.key, digest_size=16).digest()
        return int.from_bytes(bits) >> (len(bits) * 8 - k)

    def random(self) -> float:
        return self.getrandbits(53) / 2**53

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        # Random.gauss keeps a spare value that no snapshot would hold.
        return self.normalvariate(mu, sigma)

    def seed(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("A match's generator cannot be seeded; a test passes its seed instead.")
