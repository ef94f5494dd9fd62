"""Marks on a game's fields that `playhall check` holds its views to."""

from typing import Annotated, TypeVar

from msgspec import Meta

T = TypeVar("T")

Secret = Annotated[T, Meta(extra={"secret": "seat"})]
"""For one seat's eyes only: each entry of a dict or list by seat, or a field of such an entry."""

Hidden = Annotated[T, Meta(extra={"secret": "all"})]
"""A value that is for nobody's eyes, such as the order of a deck."""
