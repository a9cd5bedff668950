"""The learning curve as SVG. Two lines do not justify a plotting library in every install."""

import math
from collections.abc import Sequence

from manyways.models.manifest import Validation

WIDTH, HEIGHT = 640, 380
LEFT, RIGHT, TOP, BOTTOM = 56, 616, 48, 328
TRAINING_COLOUR, VALIDATION_COLOUR = "#8a8f98", "#1261c4"


def draw_learning_curve(history: Sequence[Validation]) -> str:
    losses = [loss for point in history for loss in (point.training_loss, point.loss)]
    epochs, heights = _ticks(0, history[-1].epoch), _ticks(min(losses), max(losses))

    def x(epoch: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * epoch / epochs[-1], 1)

    def y(loss: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (loss - heights[0]) / (heights[-1] - heights[0]), 1)

    def series(values: list[float], colour: str) -> list[str]:
        points = [(x(point.epoch), y(value)) for point, value in zip(history, values, strict=True)]
        path = " ".join(f"{across},{up}" for across, up in points)
        dots = [f'<circle cx="{a}" cy="{b}" r="2.5" fill="{colour}"/>' for a, b in points]
        return [
            f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>',
            *dots,
        ]

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">',
        "<title>Learning curve</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        _text(LEFT, 26, "Loss for each piece (lower is better)", "start"),
        _text(RIGHT - 90, 26, "training", "end", TRAINING_COLOUR),
        _text(RIGHT, 26, "validation", "end", VALIDATION_COLOUR),
        _text((LEFT + RIGHT) / 2, HEIGHT - 12, "epoch", "middle"),
        *(f'<path d="M{LEFT} {y(tick)}H{RIGHT}" stroke="#e2e4e8"/>' for tick in heights),
        *(_text(LEFT - 8, y(tick) + 4, f"{tick:g}", "end") for tick in heights),
        *(_text(x(tick), BOTTOM + 20, f"{tick:g}", "middle") for tick in epochs),
        *series([point.training_loss for point in history], TRAINING_COLOUR),
        *series([point.loss for point in history], VALIDATION_COLOUR),
        "</svg>\n",
    ]
    return "\n".join(parts)


def _text(x: float, y: float, text: str, anchor: str, colour: str = "#24292f") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def _ticks(low: float, high: float) -> list[float]:
    """A few round numbers that enclose the range."""
    rough = (high - low) / 6 or 1.0
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(math.ceil(high / step), first + 1) + 1)]
