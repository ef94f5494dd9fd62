"""Text for the screen: others' words made harmless, and large letters."""

from pyfiglet import figlet_format
from rich.text import Text

from playhall.protocol.text import defuse

SEAT_COLORS = ("#ff7a90", "#5cc8ff", "#ffd166", "#7ee0a3", "#c9a0ff", "#ffa866")


def plain(words: str, style: str = "") -> Text:
    """Neither markup nor an escape code in `words` has any effect."""
    return Text(defuse(words), style)


def seat_color(seat: int) -> str:
    return SEAT_COLORS[seat % len(SEAT_COLORS)]


def large(words: str, font: str, style: str = "") -> Text:
    rows = [row for row in figlet_format(words, font, width=200).splitlines() if row.strip()]
    return Text("\n".join(rows).replace("░", " "), style, no_wrap=True)
