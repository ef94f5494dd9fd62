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
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": rules.game.__name__,
        "description": rules.description,
        **_record(parts),
        "$defs": definitions,
    }


def _record(properties: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
