"""A game that could not be stored, or would share state, is refused with the fix."""

import dataclasses
from typing import Annotated, Any, ClassVar

import pytest

from playhall import Character, Context, Game, GameError, Meta, Struct, action, field
from playhall.engine.rules import Rules


class Base(Game):
    def view(self, seat):
        return None


class Cat(Struct):
    lives: int = 9


class Dog(Struct):
    bones: int = 0


@dataclasses.dataclass
class Eager:
    count: int = 0

    def __post_init__(self):
        self.count += 1


class Loose(Struct):
    things: list = []


class Plain:
    pass


def define(annotations=(), **attributes):
    namespace = {"__annotations__": dict(annotations), "name": "g", **attributes}
    return type(Game)("G", (Base,), namespace)


@pytest.mark.parametrize(
    ("annotation", "fix"),
    [
        (Any, "G.x has no exact type"),
        (list, "G.x has no exact type"),
        (dict[str, list[Any]], "G.x has no exact type"),
        (Loose | None, "Loose.things has no exact type"),
        (Cat | Dog | None, "tag=True"),
        (Eager | None, "Eager.__post_init__"),
        (Plain | None, "holds a Plain"),
    ],
)
def test_a_field_that_would_not_come_back_is_refused(annotation, fix):
    with pytest.raises(GameError, match=fix):
        define({"x": annotation}, x=None)


@pytest.mark.parametrize(
    ("annotations", "attributes", "fix"),
    [
        ({}, {"hands": []}, "has no annotation"),
        ({}, {"hands": field(default_factory=list)}, "has no annotation"),
        ({"seats": int}, {"seats": 3}, "no annotation; else rename"),
        ({"turn": int}, {}, "needs a default"),
        ({}, {"__post_init__": lambda self: None}, "__post_init__"),
        ({}, {"name": "My Game"}, "lower-case"),
        ({}, {"seats": (4, 2)}, "a pair"),
        ({}, {"tick_rate": 30}, "`tick` method"),
        ({}, {"characters": (Character("a"),)}, "too few `characters`"),
        ({}, {"characters": (Character("a"), Character("A"))}, "same id"),
        ({}, {"replace_leavers": True}, "needs a `bot`"),
        ({"a": int, "b": int}, {"a": 0}, "needs a default"),
        ({}, {"events": Cat}, r"events = \(Sold,\)"),
        ({}, {"characters": ("a", "b")}, "Character"),
        ({}, {"Options": Plain}, r"Options\(Struct\)"),
        ({}, {"view": lambda self, ctx, seat: 0}, r"def view\(self, seat\)"),
        ({}, {"bot": lambda self, view, seat, random: 0}, "@staticmethod def bot"),
        ({}, {"can_start": lambda self, roster: 0}, r"@classmethod def can_start\(cls, roster"),
    ],
)
def test_a_mistaken_class_is_refused(annotations, attributes, fix):
    with pytest.raises(GameError, match=fix):
        define(annotations, **attributes)


def test_a_game_without_a_view_is_refused():
    with pytest.raises(GameError, match="def view"):

        class Blind(Game):
            name = "blind"


def test_constants_and_recursive_state_are_allowed():
    game = define({"SUITS": ClassVar[list[str]], "root": Node | None}, SUITS=["a"], root=None)
    assert Rules(game).game().root is None


class Node(Struct):
    children: list["Node"]


def test_an_action_needs_annotations():
    with pytest.raises(GameError, match="annotate `cell`"):
        Rules(define(place=action(lambda self, ctx, seat, cell: None)))


def test_an_action_that_forgot_ctx_is_refused():
    def bid(self, seat: int, amount: int):
        pass

    with pytest.raises(GameError, match=r"begin with \(self, ctx, seat\)"):
        Rules(define(bid=action(bid)))


def test_annotations_as_strings_may_name_the_games_inner_classes():
    class Late(Base):
        name = "late"

        class Options(Struct):
            limit: int = 3

        @action
        def bid(self, ctx: "Context[Options]", seat: "int", amount: "int") -> None:
            pass

    assert Rules(Late).actions["bid"].arguments.__struct_fields__ == ("amount",)


def test_an_async_rule_is_refused():
    async def place(self, ctx, seat):
        pass

    with pytest.raises(GameError, match=r"ctx\.start"):
        Rules(define(place=action(place)))


@pytest.mark.parametrize(
    ("view", "shared"),
    [
        (lambda self, seat: 1, True),
        (lambda self, seat: seat, False),
        (lambda self, seat: (self, seat), False),
        (lambda self, seat: [n for n in range(3) if n == seat], False),
        (lambda self, seat: (lambda: seat)(), False),
        (lambda self, seat: locals(), False),
        (lambda *args: args[1], False),
    ],
)
def test_one_view_serves_everyone_only_if_it_cannot_see_the_seat(view, shared):
    assert Rules(define(view=view)).shared_view is shared


def hook(self, ctx, seat):
    pass


@pytest.mark.parametrize(
    ("attributes", "meant"),
    [
        ({"spectator": True}, "spectators"),
        ({"seat": (2, 4)}, "seats"),
        ({"tickrate": 30}, "tick_rate"),
        ({"on_left": hook}, "on_leave"),
        ({"on_strat": hook}, "on_start"),
        ({"on_disconnect": hook}, "on_drop"),
    ],
)
def test_a_misspelt_setting_or_hook_is_refused(attributes, meant):
    with pytest.raises(GameError, match=f"Did you mean `{meant}`"):
        define(**attributes)


def test_a_name_like_a_hook_or_a_setting_is_fine_if_it_has_a_use():
    class Fine(Base):
        name = "fine"
        seat: int = 0
        team = 3

        def on_start(self, ctx):
            ctx.after(self.team, self.on_left)

        def on_left(self, ctx):
            pass

        @action
        def on_drag(self, ctx, seat):
            pass

    assert list(Rules(Fine).actions) == ["on_drag"]


@pytest.mark.parametrize(
    "attributes",
    [
        {"pages": 2, "capacity": classmethod(lambda cls, options: cls.pages)},
        {"pages": 2, "last": property(lambda self: self.pages)},
        {"on_left": hook, "turn": lambda self, way: getattr(self, f"on_{way}")},
        {"tiles": 16, "races": ("elf",), "stats": ("health",)},
        dict.fromkeys(["on_turn", "on_move", "on_win", "on_draw", "on_round", "on_land"], hook),
    ],
)
def test_a_game_may_have_names_of_its_own(attributes):
    assert attributes.keys() <= vars(define(**attributes)).keys()


def test_an_option_whose_default_is_out_of_its_bounds_is_refused():
    class Options(Struct):
        dice: Annotated[int, Meta(le=5)] = 9

    with pytest.raises(GameError, match=r"Options has a default .* <= 5 - at `\$.dice`"):
        Rules(define(Options=Options))
