"""Where a client's moves come from: the game's bot, or else its actions' JSON Schema."""

import math
from random import Random
from typing import Any

import msgspec

from playhall.engine.rules import Rules
from playhall.engine.schema import Schema
from playhall.game import Move, Seat

REACH = 10
"""How far a number with no bound is taken."""
DEEPEST = 4
"""Below this, lists are as short as they may be, so that a recursive type ends."""


class Moves:
    def __init__(self, schema: Schema, rules: Rules | None, random: Random) -> None:
        self.rules = rules if rules and rules.has_bot else None
        self._actions: dict[str, Schema] = schema["properties"]["actions"]["properties"]
        self._definitions: dict[str, Schema] = schema.get("$defs", {})
        self._random = random

    def of_bot(self, view: object, seat: Seat) -> Move | None:
        if self.rules is None:
            return None
        typed = msgspec.json.decode(msgspec.json.encode(view), type=self.rules.view_type)
        return self.rules.bot_move(typed, seat, self._random)

    def guess(self) -> Move | None:
        """Well typed, though the rules may well refuse it."""
        if not self._actions:
            return None
        name = self._random.choice(list(self._actions))
        return Move(name, **self._value(self._actions[name], 0))

    def _value(self, schema: Schema, depth: int) -> Any:
        random = self._random
        if "$ref" in schema:
            named = self._definitions[schema["$ref"].rpartition("/")[2]]
            return self._value(named, depth + 1) if depth < 2 * DEEPEST else None
        if "enum" in schema:
            return random.choice(schema["enum"])
        if choices := schema.get("anyOf") or schema.get("oneOf"):
            return self._value(random.choice(choices), depth)
        match schema.get("type"):
            case "boolean":
                return random.random() < 0.5
            case "integer":
                unit = schema.get("multipleOf", 1)
                least, most = _bounds(schema, 1, REACH * unit)
                return random.randint(math.ceil(least / unit), math.floor(most / unit)) * unit
            case "number":
                return random.uniform(*_bounds(schema, 1e-9, REACH))
            case "string":
                return "".join(random.choices("aeinorst", k=self._size(schema, "Length")))
            case "array":
                count = (
                    self._size(schema, "Items") if depth < DEEPEST else schema.get("minItems", 0)
                )
                items = schema.get("prefixItems") or [schema.get("items", {})] * count
                return [self._value(item, depth) for item in items]
            case "object":
                fields = schema.get("properties", {})
                return {name: self._value(field, depth) for name, field in fields.items()}
        return None

    def _size(self, schema: Schema, of: str) -> int:
        least = schema.get(f"min{of}", 0)
        return self._random.randint(least, min(schema.get(f"max{of}", least + 3), least + 3))


def _bounds(schema: Schema, step: float, reach: float) -> tuple[float, float]:
    least = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf) + step)
    most = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf) - step)
    if least == -math.inf:
        least = 0 if most > 0 else most - reach
    return least, max(least, 0) + reach if most == math.inf else most
