import pytest

from playhall.server.access import Access
from playhall.server.denial import Denial


@pytest.mark.parametrize(
    ("host", "forwarded", "address"),
    [
        ("127.0.0.1", None, None),
        ("::1", None, None),
        ("::ffff:127.0.0.1", None, None),
        (None, None, None),
        ("203.0.113.9", None, "203.0.113.9"),
        ("203.0.113.9", "127.0.0.1", "203.0.113.9"),
        ("127.0.0.1", "203.0.113.9", "203.0.113.9"),
        ("127.0.0.1", "198.51.100.1, 203.0.113.9", "203.0.113.9"),
        ("127.0.0.1", "127.0.0.1,203.0.113.9:4711, 10.1.2.3", "203.0.113.9"),
        ("127.0.0.1", "127.0.0.1", "127.0.0.1"),
        ("127.0.0.1", "203.0.113.9, nonsense", "127.0.0.1"),
        ("10.0.0.1", "[2001:db8::7]:80", "2001:db8::/64"),
        ("2001:db8::1:2:3:4", None, "2001:db8::/64"),
    ],
)
def test_the_address_is_the_first_stranger_behind_trusted_proxies(host, forwarded, address):
    headers = {"x-forwarded-for": forwarded} if forwarded else {}
    assert Access(proxies=["127.0.0.1", "10.0.0.0/8"]).address(host, headers) == address


def test_a_proxy_that_names_no_client_does_not_make_it_local():
    assert Access().address("127.0.0.1", {"x-forwarded-proto": "https"}) == "127.0.0.1"


@pytest.mark.parametrize(
    ("origin", "headers", "allowed"),
    [
        ("http://game.test:8000", {"host": "game.test:8000"}, True),
        ("https://game.test", {"host": "GAME.test:443"}, True),
        ("http://[::1]:8000", {"host": "[::1]:8000"}, True),
        ("https://game.test", {"host": "backend:1", "x-forwarded-host": "game.test"}, True),
        ("https://game.test:8443", {"host": "game.test", "x-forwarded-for": "::1"}, True),
        ("https://friend.test", {"host": "game.test"}, True),
        ("http://friend.test", {"host": "game.test"}, False),
        ("http://game.test:9000", {"host": "game.test:8000"}, False),
        ("http://game.test:9000", {"host": "game.test"}, False),
        ("http://game.test.evil.test", {"host": "game.test"}, False),
        ("null", {}, False),
        ("http://[", {"host": "game.test"}, False),
    ],
)
def test_a_page_connects_from_the_same_origin_or_a_listed_one(origin, headers, allowed):
    assert Access([" HTTPS://Friend.test:443/ "]).allows({"origin": origin, **headers}) == allowed


def test_only_a_stranger_has_a_limit_on_sockets():
    access = Access(proxies=["10.0.0.0/8"])
    hosts = ["127.0.0.1", "10.0.0.1", "203.0.113.9", "2001:db8::1"]
    assert list(map(access.stranger, hosts)) == [None, None, "203.0.113.9", "2001:db8::/64"]


def test_a_domain_for_this_machine_must_be_listed():
    named = {"host": "dev.test:8000"}
    with pytest.raises(Denial, match="--origin"):
        Access().check_name("127.0.0.1", named, 8000)
    Access(["http://dev.test:8000"]).check_name("127.0.0.1", named, 8000)
    Access().check_name("203.0.113.9", named, 8000)


@pytest.mark.parametrize(
    "arguments", [{"origins": ["example.com"]}, {"origins": ["http://a/b"]}, {"proxies": ["me"]}]
)
def test_a_misspelt_origin_or_proxy_is_an_error(arguments):
    with pytest.raises(ValueError, match=r"origin looks like|proxy is an IP"):
        Access(**arguments)
