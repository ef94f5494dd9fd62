"""`playhall dev`: `serve`, with a playground, and with the games reloaded on save."""

import logging
import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from playhall.cli import serve
from playhall.cli.choice import own_target
from playhall.cli.failure import Failure
from playhall.cli.target import load_games


def add_arguments(parser: ArgumentParser) -> None:
    serve.add_arguments(parser)


def run(arguments: Namespace) -> None:
    from playhall.cli import process
    from playhall.dev import playground
    from playhall.dev.reloader import Reloader

    arguments.options.complete(arguments)
    if arguments.redis or arguments.dialect or arguments.workers > 1:
        raise Failure("dev runs one process, with no dialects. Use `playhall serve` for those.")
    # Cached bytecode would hide a save of the same size within the same second.
    sys.dont_write_bytecode = True
    arguments.target = target = own_target(arguments.target or os.environ.get("PLAYHALL_TARGET"))
    serve.start_logging(arguments)
    playhall = serve.configure(arguments)
    reloader = Reloader(partial(load_games, target), _folder(target.strip()))
    logging.getLogger("playhall.game").addHandler(reloader)
    playhall.main.routes.append(partial(playground.routes, reloader))
    listener = process.bind(arguments.host, arguments.port)
    print(f"The playground is at {process.url(listener)}/playground")
    process.run(playhall, [process.Door("", playhall.main, listener)])


def _folder(target: str) -> Path:
    """Where the target's code lies: all of its package, unless that is Playhall."""
    path = Path(target).expanduser()
    if not path.exists():
        path = Path(sys.modules[target].__file__ or "")
    folder = (path if path.is_dir() else path.parent).resolve()
    while (folder.parent / "__init__.py").is_file() and folder.parent.name != "playhall":
        folder = folder.parent
    return folder
