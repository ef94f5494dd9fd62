"""Writes the sample store of this format: `python -m tests.store.formats.make`.

Run it once for each new revision. An earlier sample is never made again, or it would prove nothing.
"""

import asyncio
import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playhall.games import GAMES
from playhall.hall.hall import Hall
from playhall.store import Store, players
from playhall.store.schema import REVISION
from tests.support.hall import settle, visit

PASSWORD = "correct horse"


async def guests(hall, *names):
    """Each can come back with their name as the token."""
    visitors = [await visit(hall, name) for name in names]
    for name, visitor in zip(names, visitors, strict=True):
        await visitor.do("profile")
        hall.store.write(players.add_token, hashlib.sha256(name.encode()).digest(), visitor.id)
    return visitors


async def sit(game, first, *others):
    code = (await first.do("create", game=game))["code"]
    for other in others:
        await other.do("join", code=code)


async def place(first, second, *cells):
    for n, cell in enumerate(cells):
        await (second if n % 2 else first).act("place", cell=cell)


async def fill(hall):
    zoe, bob, cy, di, ed, flo, gus = await guests(
        hall, "Zoë", "Bob", "Cy", "Di", "Ed", "Flo", "Gus"
    )
    await zoe.do("register", username="Zoë", password=PASSWORD)
    for each in (zoe, bob):
        await each.do("queue", game="tictactoe", ranked=True)
    while bob.last("state") is None or zoe.last("state") is None:
        await settle()
    if zoe.view["turn"] == zoe.room["you"]:
        await place(zoe, bob, 0, 3, 1, 4, 2)
    else:
        await place(bob, zoe, 3, 0, 4, 1, 8, 2)
    await sit("rps", zoe, bob)
    await zoe.act("throw", hand="rock")
    await sit("tictactoe", gus)
    await sit("arena", flo)
    await flo.act("steer", dx=1, dy=0)
    await asyncio.sleep(1.2)
    await flo.act("steer", dx=0, dy=0)
    await sit("arena", ed)
    ed.connection.venue.eject(ed.connection, "Too fast.")
    await sit("tictactoe", cy, di)
    await place(cy, di, 0, 3)
    hall.store.checkpoint()
    # From here on, all stays in records: one match has a part in each form.
    hall.store.tidy = lambda: None
    await place(cy, di, 1, 4, 2)
    for each in (cy, di):
        await each.do("rematch", accept=True)
    await di.do("act", action="place", args={"cell": 4}, id=7)


async def main():
    with TemporaryDirectory() as folder:
        async with Hall(GAMES, Store(f"sqlite:///{folder}/a.db"), inline=True).running() as hall:
            await fill(hall)
            # Read while the hall runs, which is what kill -9 would leave.
            with closing(sqlite3.connect(f"{folder}/a.db")) as database:
                lines = [
                    line for statement in database.iterdump() for line in statement.split("\n")
                ]
    with Path(__file__).with_name(f"{REVISION}.sql").open("x", encoding="utf-8") as file:
        file.writelines(f"{line.rstrip()}\n" for line in lines)


if __name__ == "__main__":
    asyncio.run(main())
