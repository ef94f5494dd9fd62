"""The ratios to peers as an SVG bar chart, on which longer is better for Playhall."""

from collections.abc import Sequence
from html import escape

from bench.report import meets
from bench.work import Outcome

LABELS, BARS, ROW, TOP = 440, 360, 26, 64
LONGEST = 5.0
MET, MISSED, INK = "#1a7f64", "#c2570c", "#1f2328"


def svg(outcomes: Sequence[Outcome]) -> str:
    rows: list[str] = []
    for outcome in outcomes:
        for target in outcome.targets:
            value = outcome.reached(target)
            if not value or target.of != "playhall" or not target.over:
                continue
            lead, goal = (1 / value, 1 / target.most) if target.most else (value, target.least or 1)
            label = f"{outcome.work}: {target.figure}, against {target.over}"
            colour = MET if meets(target, value) else MISSED
            rows.append(_row(TOP + ROW * len(rows), label, lead, goal, colour))
    width, height = LABELS + BARS + 70, TOP + ROW * len(rows) + 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"'
            f' font-family="sans-serif" font-size="13" fill="{INK}">',
            "<title>How many times better Playhall does than each peer</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            '<text x="12" y="24" font-size="16" font-weight="bold">'
            "How many times better Playhall does than the peer</text>",
            '<text x="12" y="44">The dashed line is level with the peer.'
            " A black mark is the target; an orange bar misses it.</text>",
            *rows,
            f'<path d="M{_x(1)} {TOP - 6}V{height - 10}" stroke="{INK}" stroke-dasharray="3"/>',
            "</svg>\n",
        ]
    )


def _x(lead: float) -> int:
    return LABELS + round(BARS * min(lead, LONGEST) / LONGEST)


def _row(y: int, label: str, lead: float, goal: float, colour: str) -> str:
    return (
        f'<text x="{LABELS - 10}" y="{y + 13}" text-anchor="end">{escape(label)}</text>'
        f'<rect x="{LABELS}" y="{y}" width="{_x(lead) - LABELS}" height="18" fill="{colour}"/>'
        f'<path d="M{_x(goal)} {y - 2}v22" stroke="{INK}" stroke-width="3"/>'
        f'<text x="{_x(max(lead, goal)) + 8}" y="{y + 13}">{lead:.2f}x</text>'
    )
