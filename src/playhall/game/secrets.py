"""Marks on a game's fields that `playhall check` holds its views to."""

from typing import Annotated, TypeVar

from msgspec import Meta

T = TypeVar("T")

Secret = Annotated[T, Meta(extra={"secret": "seat"})]
"""A dict or list by seat, each entry of which is for that seat's eyes only."""

Hidden = Annotated[T, Meta(extra={"secret": "all"})]
"""A value that is for nobody's eyes, such as the order of a deck."""
