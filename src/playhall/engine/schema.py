"""A game's types as JSON Schema, for forms and for clients' type generators."""

from collections.abc import Mapping
from typing import Any

import msgspec

from playhall.engine.rules import Rules
from playhall.game import GameError

Schema = dict[str, Any]


def game_schema(rules: Rules) -> Schema:
    """One schema, of an object with the game's `options`, `view`, `actions` and `events`."""
    actions = {name: action.arguments for name, action in rules.actions.items()}
    events = {name: event for event, name in rules.events.items()}
    types = [rules.options_type, rules.view_type, *actions.values(), *events.values()]
    try:
        (options, view, *rest), definitions = msgspec.json.schema_components(types)
    except TypeError as error:
        raise GameError(f"{rules.game.__name__} has a type with no JSON Schema: {error}") from None
    parts = {
        "options": options,
        "view": view,
        "actions": _record(dict(zip(actions, rest[: len(actions)], strict=True))),
        "events": _record(dict(zip(events, rest[len(actions) :], strict=True))),
    }
    _spell_out_tuples([parts, definitions])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": rules.game.__name__,
        "description": rules.description,
        **_record(parts),
        "$defs": definitions,
    }


def _spell_out_tuples(schema: object) -> None:
    """Generators that do not know `prefixItems` take `items: false` for an empty array."""
    if isinstance(schema, dict):
        if schema.get("items") is False and (members := schema.get("prefixItems")):
            kinds = [kind for at, kind in enumerate(members) if kind not in members[:at]]
            schema["items"] = kinds[0] if len(kinds) == 1 else {"anyOf": kinds}
            schema["maxItems"] = len(members)
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            _spell_out_tuples(part)


def _record(properties: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
