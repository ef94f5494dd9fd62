"""`playhall serve`'s options."""

from tests.support.server import Server


def test_an_empty_host_is_this_machine_alone():
    with Server("--host", " ") as server:
        server.wait_for("Only this machine can reach it")
