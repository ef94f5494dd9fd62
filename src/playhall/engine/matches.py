"""Makes the kind of match that a game needs."""

from playhall.engine.audience import Audience
from playhall.engine.context import Setting
from playhall.engine.frame import Frame
from playhall.engine.match import Match
from playhall.engine.realtime import RealtimeMatch
from playhall.engine.rules import Rules
from playhall.game import Game


def open_match(rules: Rules, setting: Setting, audience: Audience, frame: Frame[Game]) -> Match:
    """Follow it with `begin` for a new frame, or `resume` for a stored one."""
    kind = RealtimeMatch if rules.realtime else Match
    return kind(rules, setting, audience, frame)
