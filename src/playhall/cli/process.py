"""The server as a process: its sockets, event loop, signals and first words."""

import asyncio
import errno
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from ipaddress import ip_address
from typing import Any, NamedTuple, TypeVar

from playhall.app import Entrance, Playhall
from playhall.bus import BusError
from playhall.cli.collector import collecting
from playhall.cli.failure import Failure
from playhall.game import GameError
from playhall.server.listener import listen, serving
from playhall.server.siblings import Siblings
from playhall.store import StoreError

T = TypeVar("T")


class Door(NamedTuple):
    dialect: str
    """Empty for the main port."""
    entrance: Entrance
    listener: socket.socket
    siblings: Siblings | None = None


Ready = Callable[[Sequence[Door]], None]


def bind(host: str, port: int) -> socket.socket:
    try:
        return listen(host, port)
    except (socket.gaierror, UnicodeError):
        raise Failure(f"There is no host called {host!r}.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Failure(f"Port {port} is taken: stop what uses it, or choose another.") from None
        cause = os.strerror(error.errno or 0)
        raise Failure(f"Cannot listen on {host} port {port}: {cause}.") from None


def greet(doors: Sequence[Door]) -> None:
    print("\n".join(greeting(doors)), flush=True)


def run(playhall: Playhall, doors: Sequence[Door], ready: Ready = greet) -> None:
    """Serves until SIGTERM or Ctrl+C, and then saves every room."""
    try:
        run_loop(_serve(playhall, doors, ready))
    except (StoreError, BusError, GameError) as error:
        raise Failure(error) from None


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    """Runs on the fastest loop there is, with as many sockets as the system allows."""
    if sys.platform == "win32":
        loop_factory = None
    else:
        import resource

        from uvloop import new_event_loop as loop_factory

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        # macOS reports no hard limit, yet refuses a soft one above its own.
        for most in (10240, 65536, 1 << 20):
            with suppress(ValueError, OSError):
                wanted = most if hard == resource.RLIM_INFINITY else min(most, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    with asyncio.Runner(loop_factory=loop_factory) as runner:
        return runner.run(main)


async def _serve(playhall: Playhall, doors: Sequence[Door], ready: Ready) -> None:
    # Libraries are here for good, so no collection need look at them again. Rooms are not.
    gc.collect()
    gc.freeze()
    stop = asyncio.Event()
    with collecting():
        async with AsyncExitStack() as servers, playhall.running():
            for door in doors:
                port = door.entrance.port
                port.endpoint.siblings = door.siblings
                await servers.enter_async_context(serving(port, port.endpoint, door.listener))
            _stop_on_signal(stop)
            ready(doors)
            await stop.wait()


def _stop_on_signal(stop: asyncio.Event) -> None:
    loop = asyncio.get_running_loop()

    def heard(number: int, frame: object) -> None:
        # A second Ctrl+C does not wait. Nothing that was acknowledged is lost by it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, heard)


def greeting(doors: Sequence[Door]) -> list[str]:
    """The dialects come first, so that whoever waits for the main address has seen them all."""
    main, *dialects = doors
    lines = [f"The {door.dialect} dialect is at {url(door.listener)}" for door in dialects]
    lines.append(f"Playhall is at {url(main.listener)}")
    bound = ip_address(main.listener.getsockname()[0])
    if bound.is_loopback:
        lines.append("Only this machine can reach it. Add --host 0.0.0.0 to let your network in.")
    elif shared := _network_addresses() if bound.is_unspecified else [str(bound)]:
        urls = " or ".join(url(main.listener, address) for address in shared)
        lines.append(f"On your network, share {urls}")
    return lines


def url(listener: socket.socket, host: str | None = None) -> str:
    bound, port, *_ = listener.getsockname()
    host = host or ("127.0.0.1" if ip_address(bound).is_unspecified else bound)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _network_addresses() -> list[str]:
    """This machine's IPv4 addresses, without those that only its own containers can reach."""
    found = []
    if sys.platform == "linux":
        import fcntl

        # Here the host's name usually means loopback, so ask each interface (SIOCGIFADDR).
        for _, name in socket.if_nameindex():
            if not name.startswith(("docker", "br-", "veth", "virbr")):
                with suppress(OSError), socket.socket() as asker:
                    answer = fcntl.ioctl(asker, 0x8915, name.encode().ljust(256, b"\0"))
                    found.append(socket.inet_ntoa(answer[20:24]))
    else:
        with suppress(OSError):
            found = socket.gethostbyname_ex(socket.gethostname())[2]
    return [address for address in found if not ip_address(address).is_loopback]
