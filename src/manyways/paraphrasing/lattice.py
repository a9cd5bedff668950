"""One sampled path, with the teacher's alternatives at each step, as a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

from manyways import svg
from manyways.models.vocabulary import Vocabulary
from manyways.paraphrasing.paths import Paths
from manyways.paraphrasing.sparse import LIKELIEST

ALTERNATIVES = 5
LEAST_PROBABILITY = 0.005
_WIDTH, _MARGIN, _TOP = 960, 16, 64
_CHARACTER, _BOX, _LINE, _GAP = 7.5, 20, 24, 18


@dataclass(frozen=True)
class _Choice:
    label: str
    probability: float | None
    taken: bool


def lattice_svg(sentence: str, path: Paths, vocabulary: Vocabulary) -> str:
    """Steps run from left to right, and wrap. The likeliest piece of each is on top."""
    most_characters = int((_WIDTH - 2 * _MARGIN) / _CHARACTER)
    heading = sentence[: most_characters - 1] + "…" if sentence[most_characters:] else sentence
    legend = "The sampled path is blue. Bars show the paraphraser's probabilities."
    parts = [svg.text(_MARGIN, 24, heading), svg.text(_MARGIN, 44, legend, colour=svg.GREY)]
    x, top, band = float(_MARGIN), _TOP, (ALTERNATIVES + 2) * _LINE
    last_taken = None
    for choices in _steps(path, vocabulary):
        width = _CHARACTER * (max(len(choice.label) for choice in choices) + 6)
        if x + width > _WIDTH - _MARGIN:
            x, top, last_taken = _MARGIN, top + band, None
        for rank, choice in enumerate(choices):
            y = top + rank * _LINE
            parts += _box(x, y, width, choice)
            if choice.taken:
                if last_taken:
                    line = f"M{last_taken[0]} {last_taken[1]}L{x} {y + _BOX / 2}"
                    parts.append(f'<path d="{line}" stroke="{svg.BLUE}" stroke-width="2"/>')
                last_taken = x + width, y + _BOX / 2
        x += width + _GAP
    return svg.picture(f"Paraphrasing: {sentence}", _WIDTH, top + band, parts)


def _steps(path: Paths, vocabulary: Vocabulary) -> Iterator[list[_Choice]]:
    listed, masses = path.distributions.pieces, path.distributions.mass
    if listed is None:
        raise ValueError("A lattice is drawn from sparse distributions.")
    for taken, pieces, mass in zip(
        path.tokens.tokens, listed.tolist(), masses.tolist(), strict=True
    ):
        known = dict(zip(pieces[:LIKELIEST], mass, strict=False))
        shown = [piece for piece in pieces[:ALTERNATIVES] if known[piece] >= LEAST_PROBABILITY]
        yield [
            _Choice(_label(piece, vocabulary), known.get(piece), piece == taken)
            for piece in dict.fromkeys([*shown, int(taken)])
        ]


def _label(piece: int, vocabulary: Vocabulary) -> str:
    """A piece that goes on with a word starts with a hyphen."""
    spelling = vocabulary.spellings[piece].decode(errors="ignore")
    if piece == vocabulary.end:
        return "(end)"
    if spelling == " ":
        return "(space)"
    return ("-" * spelling[:1].isalpha() + spelling.strip()) or vocabulary.pieces[piece]


def _box(x: float, y: float, width: float, choice: _Choice) -> list[str]:
    edge, fill = (svg.BLUE, "#cfe1fa") if choice.taken else (svg.FAINT, svg.FAINT)
    place, share = f'x="{x}" y="{y}" height="{_BOX}" rx="3"', choice.probability
    return [
        f'<rect {place} width="{width * (share or 0):.1f}" fill="{fill}"/>',
        f'<rect {place} width="{width}" fill="none" stroke="{edge}"/>',
        svg.text(x + 5, y + 14.5, choice.label),
        svg.text(
            x + width - 4, y + 14.5, "rare" if share is None else f"{share:.0%}", "end", "#57606a"
        ),
    ]
