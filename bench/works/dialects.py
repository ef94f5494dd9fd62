"""Two dialects, beside Node Socket.IO servers that speak the same protocols."""

from bench.process import free_port
from bench.trial import Load, Sample, Server, Trial
from bench.work import Target, Work
from bench.works import realtime, turns


def connect(trial: Trial, dialect: str, work: str) -> Load:
    name, port = f"classic-{dialect}", free_port()
    server = trial.serve(name, "--dialect", f"{dialect}={port}")
    if trial.peer == "playhall":
        server = Server(server.process, port)
        server.process.wait_for(port)
    return trial.load(work, server, client=name, game=dialect)


def dialects(trial: Trial) -> Sample:
    rooms = trial.scaled(1000)
    load = connect(trial, "tictactoe", "turns")
    load.call("seat", rooms)
    trial.warm_up(load)
    moves = turns.throughput(trial, trial.measure(load), rooms)
    trial.close()
    squares = realtime.updates(trial, connect(trial, "arena", "realtime"), 1, trial.scaled(50))
    return {f"tictactoe: {figure}": value for figure, value in moves.items()} | {
        f"arena: {figure}": value for figure, value in squares.items()
    }


DIALECTS = Work(
    "dialects",
    "1,000 rooms of the `tictactoe` dialect, then 50 players of the `arena` dialect",
    ("playhall", "socket.io"),
    dialects,
    (
        Target(f"tictactoe: {turns.CPU}", "socket.io", most=0.5),
        Target(f"arena: {realtime.CPU}", "socket.io", most=0.5),
    ),
)
