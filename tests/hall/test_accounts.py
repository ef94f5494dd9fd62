import asyncio
import sqlite3
from contextlib import closing

import pytest

from playhall.cli import main
from playhall.hall.hooks import Credentials, Hooks, Member, User
from playhall.hall.players import passwords
from playhall.hall.players.usernames import name_key
from playhall.hall.rooms.limbo import Limbo
from playhall.store import players
from tests.support.hall import Visitor, seated, settle, visit

pytestmark = pytest.mark.virtual

PASSWORD = "correct hörse"


@pytest.fixture
def operator(tmp_path):
    def operator(*words):
        assert main(["players", *words, "--store", f"sqlite:///{tmp_path}/hall.db"]) == 0

    return operator


async def member(hall, username):
    visitor = Visitor(hall, name="Someone")
    await visitor.do("register", username=username, password=PASSWORD)
    return visitor


def name(visitor):
    return visitor.last("welcome")["player"]["name"]


async def test_a_token_resumes_the_player_after_a_restart_and_is_stored_only_hashed(
    halls, tmp_path
):
    async with halls() as hall:
        ann = await visit(hall, "Ann")
    assert all(ann.token.encode() not in file.read_bytes() for file in tmp_path.iterdir())
    async with halls() as hall:
        assert (await visit(hall, token=ann.token)).last("welcome") == ann.last("welcome")
        for token in ("", "wrong", ann.id):
            assert (await visit(hall, "Eve", token=token)).rejection.code == "bad_token"


async def test_a_token_expires_only_when_it_goes_unused(halls, tmp_path):
    def wait(days):
        with closing(sqlite3.connect(tmp_path / "hall.db")) as database, database:
            database.execute("UPDATE tokens SET used = used - ?", [days * 86400])

    async with halls(token_days=10) as hall:
        ann, bob = await visit(hall, "Ann"), await visit(hall, "Bob")
        wait(6)
        await visit(hall, token=ann.token)
        await asyncio.sleep(3)
        wait(6)
        assert (await visit(hall, token=ann.token)).id == ann.id
        assert (await visit(hall, token=bob.token)).rejection.code == "bad_token"


async def test_a_guest_registers_and_logs_in_elsewhere_with_seat_and_record(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await ann.do("register", username="  Zoë ", password=PASSWORD)
        await settle()
        assert (bob.room["seats"][0]["name"], bob.room["seats"][0]["registered"]) == ("Zoë", True)
        phone = await visit(hall, username="ZOE", password="correct ho\u0308rse")
        assert (phone.id, phone.room["you"], name(phone)) == (ann.id, 0, "Zoë")
        assert ann.last("goodbye")["reason"] == "replaced"
        assert await phone.error("rename", name="Other") == "forbidden"
        await phone.do("logout")
        await settle()
        assert (phone.log[-1][1]["reason"], phone.closed) == ("logout", True)
        assert (await visit(hall, token=phone.token)).rejection.code == "bad_token"
        assert (await visit(hall, token=ann.token)).room["phase"] == "playing"


@pytest.mark.parametrize("twin", ["ZOE", "zoe\u0308", "Ｚｏｅ", "Z\u200bo e.", "Zоё", "zøe\ufe0f"])
async def test_look_alike_names_are_the_same(twin):
    assert name_key(twin) == name_key("Zoë") != name_key("Zoey")


@pytest.mark.parametrize(
    ("username", "password", "error"),
    [
        ("ＺＯＥ", PASSWORD, "taken"),
        ("guest", PASSWORD, "taken"),
        ("a.", PASSWORD, "bad_request"),
        ("<b>old", PASSWORD, "bad_request"),
        ("x" * 33, PASSWORD, "bad_request"),
        ("Fine", "short", "bad_request"),
        ("Fine", "x" * 257, "bad_request"),
    ],
)
async def test_a_bad_registration_is_refused(halls, username, password, error):
    async with halls() as hall:
        await member(hall, "Zoë")
        eve = await visit(hall, "Eve")
        assert await eve.error("register", username=username, password=password) == error


async def test_one_of_several_who_race_for_a_username_gets_it(halls):
    async with halls() as hall:
        racers = [Visitor(hall) for _ in range(4)]
        acks = [racer.send("register", username="Zoe", password=PASSWORD) for racer in racers]
        errors = [ack.get("error", "") for ack in await asyncio.gather(*acks)]
        assert sorted(errors) == ["", "taken", "taken", "taken"]


async def test_a_guest_cannot_pass_for_a_registered_player(halls):
    async with halls() as hall:
        here, away = await visit(hall, "Zoe"), await visit(hall, "zoe")
        await here.do("create", game="tictactoe")
        away.drop()
        await member(hall, "Zoë")
        assert name(await visit(hall, "ZOE")) == "ZOE (guest)"
        await asyncio.sleep(3)
        assert here.room["seats"][0]["name"] == "Zoe (guest)"
    async with halls() as hall:
        assert name(await visit(hall, token=away.token)) == "zoe (guest)"
        eve = await visit(hall, "Eve")
        assert (await eve.do("rename", name="Zoë"))["player"]["name"] == "Zoë (guest)"
        await eve.do("rename", name=" Evie ")
        assert name(await visit(hall, token=eve.token)) == "Evie"


async def test_failed_logins_and_new_guests_are_limited_by_address(halls):
    async with halls(address_failed_logins=3, address_guests=1) as hall:
        await member(hall, "Zoe")
        guesses = [Visitor(hall, "a", username=u, password="wrong") for u in ["no", *["zoe"] * 4]]
        await settle()
        assert [g.rejection.code for g in guesses] == ["bad_login"] * 3 + ["rate_limited"] * 2
        right = {"username": "zoe", "password": PASSWORD}
        assert (await visit(hall, address="a", **right)).rejection.code == "rate_limited"
        assert name(await visit(hall, address="b", **right)) == "Zoe"
        assert name(await visit(hall, address="a")) == "Guest"
        assert (await visit(hall, address="a")).rejection.code == "rate_limited"


async def test_one_address_cannot_fill_the_line_for_hashing(monkeypatch):
    monkeypatch.setattr(passwords, "WAITING_PER_ADDRESS", 2)
    desk = passwords.Passwords(10, inline=True)
    async with desk._turn:
        hashes = [asyncio.create_task(desk.hash(PASSWORD, address)) for address in "aaab"]
        await settle()
    done = await asyncio.gather(*hashes, return_exceptions=True)
    assert [getattr(each, "code", None) for each in done] == [None, None, "busy", None]


async def test_deleting_an_account_takes_its_password_forfeits_and_frees_the_name(halls):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        await ann.do("register", username="Zoe", password=PASSWORD)
        assert await ann.error("delete_account") == "bad_login"
        assert await ann.error("delete_account", password="wrong") == "bad_login"
        await ann.do("delete_account", password=PASSWORD)
        await settle()
        assert ann.log[-1][1]["reason"] == "deleted"
        (match,) = (await bob.do("history"))["matches"]
        assert match["outcome"] == "win"
        assert {seat["name"] for seat in match["seats"]} == {"Former player", "Player 1"}
        assert await bob.error("profile", player=ann.id) == "not_found"
        assert (await visit(hall, token=ann.token)).rejection.code == "bad_token"
        assert ann.id not in hall.accounts._passwords.guesses._homes
        await bob.do("register", username="Zoe", password=PASSWORD)


async def test_a_new_password_takes_the_old_one_and_logs_other_devices_out(halls):
    async with halls() as hall:
        eve, thief = await visit(hall, "Eve"), await member(hall, "Zoe")
        zoe = await visit(hall, username="Zoe", password=PASSWORD)
        change = {"password": PASSWORD, "new_password": "battery staple"}
        assert await eve.error("change_password", **change) == "forbidden"
        assert await zoe.error("change_password", **change | {"password": "no"}) == "bad_login"
        assert await zoe.error("change_password", **change | {"new_password": ""}) == "bad_request"
        await zoe.do("change_password", **change)
        assert (await visit(hall, token=thief.token)).rejection.code == "bad_token"
        assert (await visit(hall, username="Zoe", password=PASSWORD)).rejection.code == "bad_login"
        assert (await visit(hall, token=zoe.token)).id == zoe.id
        assert (await visit(hall, username="Zoe", password="battery staple")).id == zoe.id
        assert (await visit(hall, token=eve.token)).id == eve.id


async def test_a_user_of_the_host_cannot_shed_a_mute_by_deleting_the_account(halls, operator):
    async def authenticate(credentials):
        return User("7", "Ann")

    async with halls(hooks=Hooks(authenticate=authenticate)) as hall:
        ann = await visit(hall)
        operator("mute", ann.id)
        await asyncio.sleep(3)
        assert await ann.error("delete_account") == "muted"


async def test_a_ban_and_a_mute_take_effect_on_a_running_hall(halls, operator):
    async with halls() as hall:
        ann, bob = await seated(hall, "tictactoe")
        operator("ban", ann.id, "--reason", "Cheating.")
        operator("mute", bob.id, "--for", "1h")
        await asyncio.sleep(3)
        assert ann.last("goodbye") == {"reason": "banned", "message": "You are banned: Cheating."}
        assert bob.room["result"] == {"winners": [1], "reason": "forfeit"}
        assert await bob.error("rename", name="Buy my stuff") == "muted"
    async with halls() as hall:
        assert (await visit(hall, token=ann.token)).rejection.code == "banned"
        assert hall.accounts.sanctions.muted(bob.id)
        operator("unban", ann.id)
        operator("unmute", bob.id)
        await asyncio.sleep(3)
        assert (await visit(hall, token=ann.token)).id == ann.id
        assert not hall.accounts.sanctions.muted(bob.id)


async def test_the_host_application_says_who_connects_every_time(halls):
    async def authenticate(credentials):
        if credentials.auth.get("hang"):
            await asyncio.sleep(999)
        return credentials.auth.get("user")

    def showing(**auth):
        return {"credentials": Credentials(auth, {}, None)}

    async with halls(hooks=Hooks(authenticate=authenticate), job_timeout=1) as hall:
        first = await visit(hall, **showing(user=User("7", "Ann")))
        again = await visit(hall, **showing(user=User("7", "A" * 99)))
        other = await visit(hall, **showing(user=User("8", "Ann")))
        assert first.id == again.id != other.id
        assert name(again) == "A" * 32
        assert await hall.accounts.member(other.connection) == Member(other.id, "Ann", "8")
        assert await hall.accounts.holder(first.token) == first.id
        assert await again.error("register", username="Ann", password=PASSWORD) == "forbidden"
        assert await again.error("logout") == "forbidden"
        assert (await visit(hall, "Eve", token=first.token)).rejection.code == "bad_login"
        stuck = await visit(hall, **showing(hang=True))
        await asyncio.sleep(2)
        assert stuck.rejection.code == "busy"


@pytest.mark.parametrize(
    ("authenticate", "fix"),
    [
        (lambda credentials: User("7", "Ann"), "define it with `async def`"),
        (lambda credentials: asyncio.sleep(0, {"id": "7"}), "returned a dict: return"),
    ],
)
async def test_a_mistaken_hook_is_logged_with_its_fix(halls, caplog, authenticate, fix):
    async with halls(hooks=Hooks(authenticate=authenticate)) as hall:
        assert (await visit(hall)).rejection.code == "busy"
    assert fix in caplog.text


async def test_a_disconnect_during_authentication_leaves_no_ghost(halls):
    async with halls() as hall:
        zoe = await member(hall, "Zoe")
        zoe.drop()
        Visitor(hall, username="Zoe", password=PASSWORD).drop()
        await settle()
        assert not hall.gateway.connections
        assert (await visit(hall, username="Zoe", password=PASSWORD)).id == zoe.id


async def guess(hall, addresses, username="zoe"):
    """Wrong passwords, all at once. Returns how many were looked at."""
    guesses = [Visitor(hall, address, username=username, password="no") for address in addresses]
    await settle()
    codes = [each.rejection.code for each in guesses]
    assert set(codes) <= {"bad_login", "rate_limited"}
    return codes.count("bad_login")


@pytest.mark.parametrize("pattern", ["203.0.{}.1", "2001:db8:{}::/64"])
async def test_an_account_cannot_be_guessed_at_from_many_addresses(halls, pattern):
    addresses = [pattern.format(number) for number in range(40)]
    async with halls() as hall:
        for username in ("Zoe", "Ann"):
            await member(hall, username)
        assert await guess(hall, addresses) == 20 + 3
        assert await guess(hall, ["192.0.2.1"] * 5) == 3
        right = {"username": "zoe", "password": PASSWORD}
        assert (await visit(hall, address=addresses[-1], **right)).rejection.code == "rate_limited"
        assert await guess(hall, addresses[:5], "ann") == 5
        await asyncio.sleep(3600)
        assert await guess(hall, addresses) == 20


@pytest.mark.parametrize("registered_at", ["203.0.113.7", "192.0.2.1"])
async def test_guessing_does_not_lock_the_owner_out(halls, registered_at):
    async with halls() as hall:
        zoe, right = Visitor(hall, registered_at), {"username": "zoe", "password": PASSWORD}
        await zoe.do("register", **right)
        if registered_at != "203.0.113.7":
            await visit(hall, address="203.0.113.7", **right)
        assert await guess(hall, ["203.0.113.8"] * 30) == 23
        assert (await visit(hall, address="203.0.113.8", token=zoe.token)).id == zoe.id
        assert (await visit(hall, address="203.0.113.7", **right)).id == zoe.id
        assert await guess(hall, ["198.51.100.1"] * 2) == 2
        assert (await visit(hall, address="198.51.100.1", **right)).id == zoe.id


async def test_guessing_does_not_keep_the_owner_from_a_new_password(halls):
    async with halls() as hall:
        zoe = await visit(hall, address="203.0.113.7", token=(await member(hall, "Zoe")).token)
        assert await guess(hall, ["203.0.113.8"] * 30) == 23
        change = {"password": PASSWORD, "new_password": "battery staple"}
        await zoe.do("change_password", **change)


async def test_a_stolen_token_gives_few_guesses(halls):
    async with halls() as hall:
        thief = await visit(hall, address="203.0.113.7", token=(await member(hall, "Zoe")).token)
        codes = [await thief.error("delete_account", password="no") for _ in range(50)]
        assert codes == ["bad_login"] * (20 + 20 + 3) + ["rate_limited"] * 7


async def test_a_token_that_is_revoked_while_it_connects_is_seen_off(halls):
    async with halls() as hall:
        stolen = (await member(hall, "Zoe")).token
        zoe, found = await visit(hall, username="Zoe", password=PASSWORD), asyncio.Event()
        hall.doors.find_seat = lambda player: found.wait()
        thief = Visitor(hall, token=stolen)
        await settle()
        await zoe.do("change_password", password=PASSWORD, new_password="battery staple")
        await asyncio.sleep(5)
        found.set()
        await settle()
        assert thief.last("goodbye")["reason"] == "logout"


async def test_a_slow_logout_spares_the_players_other_device(halls):
    async with halls() as hall:
        token = (await member(hall, "Zoe")).token
        laptop = await visit(hall, username="Zoe", password=PASSWORD)
        change, written = hall.clerk.change, asyncio.Event()

        async def slowly(work, *args):
            await written.wait()
            return await change(work, *args)

        hall.clerk.change = slowly
        laptop.send("logout")
        phone = await visit(hall, token=token)
        written.set()
        await asyncio.sleep(5)
        assert not phone.closed
        assert (await visit(hall, token=laptop.token)).rejection.code == "bad_token"


@pytest.mark.parametrize("head_start", [True, False])
async def test_a_login_that_races_a_new_password_does_not_outlast_it(halls, head_start):
    async with halls() as hall:
        zoe = await member(hall, "Zoe")
        line, change = hall.accounts._passwords._turn, hall.clerk.change
        written = asyncio.Event()

        async def slowly(work, *args):
            if work is (players.set_password if head_start else players.add_token):
                await written.wait()
            return await change(work, *args)

        hall.clerk.change = slowly
        async with line:
            zoe.send("change_password", password=PASSWORD, new_password="battery staple")
            await settle()
            thief = Visitor(hall, username="Zoe", password=PASSWORD)
            await settle()
        await settle()
        written.set()
        await settle()
        assert thief.closed if head_start else thief.rejection.code == "bad_login"
        assert (await visit(hall, token=zoe.token)).id == zoe.id


async def test_a_new_name_that_is_stored_is_not_refused_by_a_room_that_is_out_of_reach(halls):
    async with halls() as hall:
        ann = await visit(hall, "Ann")
        ann.connection.place(Limbo(hall.owner, "ABCDEF", "rps", Limbo.UNREADABLE))
        assert (await ann.do("register", username="Zoe", password=PASSWORD))["player"]["registered"]
