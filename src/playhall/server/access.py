"""Who is calling: their address behind proxies, their page's origin, and their share of links."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

from msgspec import Struct
from starlette.requests import HTTPConnection
from starlette.types import Scope

from playhall.server.denial import FORBIDDEN, Denial
from playhall.wire.handshake import fold_headers

LOOPBACK = ("127.0.0.0/8", "::1")
ADDRESS = "playhall.address"

_FORWARDING = ("x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "forwarded")
_AMBIENT = ("cookie", "authorization")
"""What a browser adds to a request by itself, whichever page makes it."""


class Peer(Struct, frozen=True):
    address: str | None
    """What limits per address are counted by. None for a direct loopback client, which has none."""
    headers: Mapping[str, str]
    """Those of the first request, with names in lower case."""


def address_of(request: HTTPConnection) -> str | None:
    """The `Peer.address` of an HTTP request."""
    address: str | None = request.scope[ADDRESS]
    return address


def bearer_of(request: HTTPConnection) -> str | None:
    """Any other scheme is meant for a proxy, or for the app in which the hall is mounted."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def is_local_name(authority: str) -> bool:
    """Whether a Host header is one that no stranger's DNS server can point at this machine."""
    name = authority.partition(":")[0].lower()
    return "." not in name or name.endswith((".localhost", ".local")) or _ip(name) is not None


class Access:
    """Shared by all ports of a server. Raises ValueError for a bad origin or proxy."""

    def __init__(self, origins: Iterable[str] = (), proxies: Iterable[str] = LOOPBACK) -> None:
        self.origins = [_origin(origin) for origin in origins]
        self.links: Counter[str] = Counter()
        try:
            self._proxies = [ip_network(proxy.strip(), strict=False) for proxy in proxies]
        except ValueError as error:
            raise ValueError(f"A trusted proxy is an IP address or network: {error}.") from None

    def caller(self, scope: Scope) -> tuple[str | None, dict[str, str]]:
        """The host at the other end of an ASGI request, and its headers, after `check_name`."""
        client, server = scope.get("client"), scope.get("server")
        host, raw = client[0] if client else None, scope["headers"]
        headers = fold_headers([(n.decode("latin-1"), v.decode("latin-1")) for n, v in raw])
        self.check_name(host, headers, server[1] if server else None)
        return host, headers

    def address(self, host: str | None, headers: Mapping[str, str]) -> str | None:
        """`host` is the far end of the socket, or None on a Unix socket."""
        ip = _ip(host or "127.0.0.1")
        if ip is None:
            return host
        if headers.keys().isdisjoint(_FORWARDING):
            return None if ip.is_loopback else _group(ip)
        # Each proxy appends whom it heard from. What is left of the first stranger is hearsay.
        hops = headers.get("x-forwarded-for", "").split(",")
        while hops and self._trusts(ip) and (earlier := _ip(hops.pop())):
            ip = earlier
        return _group(ip)

    def stranger(self, host: str) -> str | None:
        """The address of the far end of a socket, unless that is this machine or a proxy."""
        ip = _ip(host)
        return None if ip is None or ip.is_loopback or self._trusts(ip) else _group(ip)

    def check_name(self, host: str | None, headers: Mapping[str, str], port: int | None) -> None:
        """Denies a page whose own domain now points at this machine (DNS rebinding).

        To the browser it is of the same origin, so it may even send forwarding headers. But it
        must name the very `port` that it reaches, which a proxy on this machine does not share.
        """
        named = headers.get("host", "").lower()
        if is_local_name(named) or not named.endswith(f":{port}"):
            return
        ip = _ip(host or "")
        listed = any(origin == "*" or origin.endswith(f"//{named}") for origin in self.origins)
        if ip and ip.is_loopback and not listed:
            hint = "Use localhost or an IP address here, or allow this name with --origin."
            raise Denial(403, FORBIDDEN, hint)

    def allows(self, headers: Mapping[str, str]) -> bool:
        """Whether the page that makes a request may connect."""
        return "*" in self.origins or self._knows(headers)

    def believed(self, headers: Mapping[str, str]) -> Mapping[str, str]:
        """A page that only `*` lets in must not act as whoever is logged in to its browser."""
        if "*" in self.origins and not self._knows(headers):
            return {name: value for name, value in headers.items() if name not in _AMBIENT}
        return headers

    def _knows(self, headers: Mapping[str, str]) -> bool:
        """Only browsers must name their page's origin."""
        origin = headers.get("origin")
        if origin is None or origin.lower() in self.origins:
            return True
        # A page cannot forge X-Forwarded-Host: a WebSocket takes no headers, and CORS stops a poll.
        host = headers.get("x-forwarded-host", headers.get("host", "")).split(",")[0].strip()
        try:
            page, server = urlsplit(origin), urlsplit(f"//{host}")
            # nginx's usual `Host $host` leaves the port out.
            portless = server.port is None and "x-forwarded-for" in headers
            same_port = _port(page.port) == _port(server.port) or portless
        except ValueError:
            return False
        return page.hostname is not None and page.hostname == server.hostname and same_port

    def _trusts(self, ip: IPv4Address | IPv6Address) -> bool:
        return any(ip in network for network in self._proxies)


def _origin(text: str) -> str:
    """An origin as a browser spells it."""
    origin = text.strip().lower().rstrip("/")
    parts = urlsplit(origin)
    if origin not in ("*", "null") and not (parts.scheme and parts.netloc and not parts.path):
        raise ValueError(f"An origin looks like https://example.com, or is *, not {text!r}.")
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(parts.scheme, ""))


def _port(port: int | None) -> int | None:
    return None if port in (80, 443) else port


@lru_cache(maxsize=256)
def _ip(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        ip = ip_address(text)
    except ValueError:
        return None
    return ip.ipv4_mapped or ip if isinstance(ip, IPv6Address) else ip


def _group(ip: IPv4Address | IPv6Address) -> str:
    """One IPv6 subscriber has a whole /64."""
    return str(ip if ip.version == 4 else IPv6Network((int(ip), 64), strict=False))
