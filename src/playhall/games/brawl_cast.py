"""Brawl's characters. An attack is a dash, then a blast around the fighter, then some shots."""

from typing import Literal

from playhall import Character, Struct

ShotKind = Literal["arrow", "spark", "mine"]


class Weapon(Struct, frozen=True):
    speed: int
    """Pixels a tick."""
    ticks: int
    damage: int


class Kit(Struct, frozen=True):
    icon: str
    color: str
    description: str
    speed: int
    """Pixels a second, in whole pixels a tick."""
    health: int
    recharge: float
    dash: int = 0
    radius: int = 0
    damage: int = 0
    push: int = 0
    freeze: float = 0
    heal: int = 0
    steal: int = 0
    shot: ShotKind | None = None


WEAPONS: dict[ShotKind, Weapon] = {
    "arrow": Weapon(speed=9, ticks=80, damage=30),
    "spark": Weapon(speed=5, ticks=45, damage=25),
    "mine": Weapon(speed=0, ticks=600, damage=60),
}

# fmt: off
KITS = {
    "knight": Kit("⚔️", "#4f8ff7", "A heavy sword at close range, and good armour.",
                  speed=180, health=130, recharge=0.9, radius=90, damage=40),
    "archer": Kit("🏹", "#3fb950", "Fast arrows across the whole field, but frail.",
                  speed=180, health=70, recharge=0.7, shot="arrow"),
    "bomber": Kit("💣", "#f0883e", "Leaves mines behind for those who follow.",
                  speed=180, health=100, recharge=2, shot="mine"),
    "ninja": Kit("🥷", "#a371f7", "Leaps ahead, over anyone, and cuts on landing.",
                 speed=240, health=70, recharge=1.6, dash=150, radius=85, damage=35),
    "frost": Kit("❄️", "#39c5cf", "Freezes everyone around, who can then neither move nor strike.",
                 speed=180, health=90, recharge=3, radius=150, damage=20, freeze=1.5),
    "vampire": Kit("🧛", "#f85149", "Heals with every bite.",
                   speed=180, health=90, recharge=0.9, radius=85, damage=25, heal=20),
    "golem": Kit("🗿", "#a08c74", "Slow and huge. A stamp throws everyone back.",
                 speed=120, health=220, recharge=2, radius=140, damage=35, push=110),
    "thief": Kit("🦝", "#d4a72c", "The fastest. Hurts nobody, but picks their pockets.",
                 speed=300, health=60, recharge=2, radius=85, steal=1),
    "wizard": Kit("🧙", "#f778ba", "Sends sparks in all eight directions.",
                  speed=120, health=90, recharge=1.3, shot="spark"),
}
# fmt: on

CAST = tuple(
    Character(name, name.title(), kit.description, color=kit.color, icon=kit.icon)
    for name, kit in KITS.items()
)
