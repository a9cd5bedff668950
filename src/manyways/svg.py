"""The little SVG that our pictures need, which does not justify a plotting library."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

INK, FAINT, GREY, BLUE = "#24292f", "#e2e4e8", "#8a8f98", "#1261c4"
COLOURS = (GREY, BLUE, "#c4501b", "#1a7f4b", "#8250df", "#a07400", "#c2298a", "#0b7f8c")
_WIDTH, _HEIGHT = 640, 380
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 616, 48, 328
_LEGEND_LINE = 18


def picture(title: str, width: float, height: float, parts: Iterable[str]) -> str:
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="sans-serif" font-size="13" role="img">'
    )
    background = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([head, f"<title>{_escaped(title)}</title>", background, *parts, "</svg>\n"])


def text(x: float, y: float, content: str, anchor: str = "start", colour: str = INK) -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{_escaped(content)}</text>'


def _escaped(content: str) -> str:
    """Escape text, and replace the control characters that XML cannot hold."""
    return escape("".join(c if c >= " " and c not in "\ufffe\uffff" else "\ufffd" for c in content))


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]


class _Axes:
    """A chart's axes. The horizontal one starts at zero."""

    def __init__(self, points: Iterable[tuple[float, float]]) -> None:
        xs, ys = zip(*points, strict=True)
        self.columns, self.rows = _ticks(0, max(xs)), _ticks(min(ys), max(ys))

    def x(self, value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * value / self.columns[-1], 1)

    def y(self, value: float) -> float:
        share = (value - self.rows[0]) / (self.rows[-1] - self.rows[0])
        return round(_BOTTOM - (_BOTTOM - _TOP) * share, 1)

    def parts(self, title: str, across: str) -> list[str]:
        x, y = self.x, self.y
        return [
            text(_LEFT, 26, title),
            text((_LEFT + _RIGHT) / 2, _HEIGHT - 12, across, "middle"),
            *(f'<path d="M{_LEFT} {y(tick)}H{_RIGHT}" stroke="{FAINT}"/>' for tick in self.rows),
            *(text(_LEFT - 8, y(tick) + 4, f"{tick:,g}", "end") for tick in self.rows),
            *(text(x(tick), _BOTTOM + 20, f"{tick:,g}", "middle") for tick in self.columns),
        ]


class Point(NamedTuple):
    name: str
    x: float
    y: float


def pareto_chart(title: str, across: str, points: Sequence[Point], right_is_better: bool) -> str:
    """Plot points, higher being better, and join those that no other beats in both respects."""
    axes, front = _Axes([(0, 0), *(point[1:] for point in points)]), list[Point]()
    for point in sorted(points, key=lambda p: (-p.x if right_is_better else p.x, -p.y)):
        if not front or point.y > front[-1].y:
            front.append(point)
    path = " ".join(f"{axes.x(point.x)},{axes.y(point.y)}" for point in front)
    line = f'<polyline points="{path}" fill="none" stroke="{GREY}" stroke-dasharray="4"/>'
    parts = [*axes.parts(title, across), line]
    for number, (name, x, y) in enumerate(points):
        colour = COLOURS[(number + 1) % len(COLOURS)]
        parts.append(f'<circle cx="{axes.x(x)}" cy="{axes.y(y)}" r="5" fill="{colour}"/>')
        parts.append(_legend(number, name, colour))
    return picture(title, _WIDTH, _HEIGHT + _LEGEND_LINE * len(points), parts)


def _legend(number: int, name: str, colour: str) -> str:
    return text(_LEFT, _HEIGHT + _LEGEND_LINE * number, f"\u25cf {name}", colour=colour)


def line_chart(title: str, across: str, series: Sequence[Series]) -> str:
    axes = _Axes(point for line in series for point in line.points)
    parts, x, y = axes.parts(title, across), axes.x, axes.y
    for number, line in enumerate(series):
        colour, points = COLOURS[number % len(COLOURS)], [(x(a), y(b)) for a, b in line.points]
        path = " ".join(f"{a},{b}" for a, b in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{a}" cy="{b}" r="2.5" fill="{colour}"/>' for a, b in points]
        parts.append(_legend(number, line.name, colour))
    return picture(title, _WIDTH, _HEIGHT + _LEGEND_LINE * len(series), parts)


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that enclose the range."""
    rough = (high - low) / 6 or 1.0
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
