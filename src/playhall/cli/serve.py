"""`playhall serve`: its options, and the server that they describe."""

import logging
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from playhall.cli.failure import Failure
from playhall.cli.options import Options, number, one_of, settings_from

if TYPE_CHECKING:
    from playhall.app import Entrance, Playhall

_LOOPBACK = "127.0.0.1"
_LEVELS = ("debug", "info", "warning", "error")
_port = number(int, 0, 65535)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "target",
        nargs="?",
        metavar="TARGET",
        help="A file, folder or module with games or a Playhall object. Default: built-in games.",
    )
    options = Options(parser)
    add = options.add
    add("--host", "ADDRESS", "Use 0.0.0.0 to let your network in.", _host, default=_LOOPBACK)
    add("--port", "N", "0 picks a free one.", _port, default=8000)
    add("--store", "URL", "sqlite:///PATH or postgresql://... Default: sqlite:///playhall.db.")
    add("--redis", "URL", "Joins the other nodes on this Redis and the same PostgreSQL.")
    add("--workers", "N", "Nodes on this port, one for each core.", number(int, 1, 1024), default=1)
    add("--dialect", "NAME=PORT", "A classic protocol, or your FILE.py.", _dialect, many=True)
    add("--static", "DIR", "Your own pages: on the dialects' ports, or else the main one.", _folder)
    add("--origin", "URL", "Lets pages from another origin connect; * for any.", many=True)
    add("--trusted-proxy", "NETWORK", "Believes its X-Forwarded-For. Default: loopback.", many=True)
    add("--latency", "MS", "Adds this to every round trip, for testing.", number(float, 0, 10000))
    add("--jitter", "MS", "Varies each round trip by up to this.", number(float, 0, 10000))
    add("--admin-secret", "TEXT", "Turns /admin on. Best set in the environment.")
    add("--metrics-secret", "TEXT", "Lets other machines read /metrics, as a bearer token.")
    add("--log-format", "FORMAT", "plain or json.", one_of("plain", "json"), default="plain")
    add("--log-level", "LEVEL", f"{', '.join(_LEVELS)}.", one_of(*_LEVELS), default="info")
    options.add_settings()


def run(arguments: Namespace) -> None:
    # Imported here, so that --help does not wait for the whole server.
    from playhall.cli import process, workers

    arguments.options.complete(arguments)
    start_logging(arguments, discreet=arguments.log_level != "debug")
    playhall = configure(arguments)
    host = arguments.host
    ports = {"": (playhall.main, arguments.port), **_dialects(playhall, arguments)}
    doors = [process.Door(name, each, process.bind(host, n)) for name, (each, n) in ports.items()]
    if arguments.workers > 1:
        workers.check(playhall)
        workers.Workers(playhall, doors, arguments.workers).run()
    else:
        process.run(playhall, doors)


def start_logging(arguments: Namespace, discreet: bool = False) -> None:
    from playhall.server import logs

    logging.basicConfig(handlers=[logs.handler(arguments.log_format == "json", discreet)])
    logging.captureWarnings(True)
    logging.getLogger("playhall").setLevel(arguments.log_level.upper())


def configure(arguments: Namespace) -> "Playhall":
    """Options that are given win over those of the target's own Playhall object."""
    from playhall.app import Playhall
    from playhall.cli.target import load
    from playhall.server.access import Access
    from playhall.server.lag import Lag
    from playhall.server.routes.secret import Secret

    found = load(arguments.target or os.environ.get("PLAYHALL_TARGET"))
    playhall = Playhall(found) if isinstance(found, list) else found
    playhall.settings = settings_from(arguments, playhall.settings)
    playhall.store = arguments.store or playhall.store
    playhall.redis = arguments.redis or playhall.redis
    playhall.origins = arguments.origin or playhall.origins
    playhall.trusted_proxies = arguments.trusted_proxy or playhall.trusted_proxies
    playhall.admin_secret = arguments.admin_secret or playhall.admin_secret
    playhall.metrics_secret = arguments.metrics_secret or playhall.metrics_secret
    if arguments.latency or arguments.jitter:
        playhall.lag = Lag((arguments.latency or 0) / 1000, (arguments.jitter or 0) / 1000)
    if arguments.static and not arguments.dialect:
        playhall.main.static = arguments.static
    try:
        Access(playhall.origins, playhall.trusted_proxies)
        for purpose, text in ("admin", playhall.admin_secret), ("metrics", playhall.metrics_secret):
            if text:
                Secret(text, purpose)
    except ValueError as error:
        raise Failure(error) from None
    return playhall


def _dialects(playhall: "Playhall", arguments: Namespace) -> dict[str, tuple["Entrance", int]]:
    from playhall.cli.dialect import load_dialect

    ports = {}
    for text, port in arguments.dialect or ():
        name, dialect = load_dialect(text)
        if name in ports:
            raise Failure(f"The dialect {name!r} is given twice.")
        ports[name] = playhall.dialect(dialect, arguments.static), port
    return ports


def _host(text: str) -> str:
    """An unset variable in `--host "$HOST"` must not open the server to the network."""
    return text.strip() or _LOOPBACK


def _dialect(text: str) -> tuple[str, int]:
    name, equals, port = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=PORT, such as lobby=3000, not {text!r}")
    return name, _port(port)


def _folder(text: str) -> Path:
    folder = Path(text).expanduser()
    if not folder.is_dir():
        raise ArgumentTypeError(f"there is no folder {text!r}")
    return folder
