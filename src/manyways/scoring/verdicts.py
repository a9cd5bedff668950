"""What scores mean, in plain words."""

from collections.abc import Sequence
from typing import Literal

from manyways.scoring.metrics import Scores, SystemScore
from manyways.terminal import terminal_table

SIGNIFICANCE = 0.05
CAUTION = (
    "Any translation can be wrong and still read well. A speaker must check medical, legal and "
    "safety text."
)
FIGURES = (
    "Both figures run from 0 to 100. They count how many of the words (BLEU) and letters (chrF) "
    "of your own translations the model wrote too, for sentences that it was not trained on."
)

Band = Literal["good", "useful", "rough", "unusable", "doubtful"]
# Rules of thumb: the lowest BLEU and chrF of each band.
_LEAST_SCORES: dict[Band, tuple[int, int]] = {
    "good": (40, 60),
    "useful": (25, 45),
    "rough": (15, 35),
}
_QUALITIES: dict[Band, str] = {
    "good": "Good on text like this: most sentences need little or no correction.",
    "useful": "Useful for drafts: many sentences are right, but a person must check each one.",
    "rough": "Rough: the gist often comes through, with many mistakes.",
    "unusable": "Not usable yet: most translations will be wrong, even where they read well. "
    "More sentence pairs help most.",
}
_IF_UNSEEN = "That holds only if the model was not trained on these sentences, or on near copies."
_MOSTLY_REPEATED = 0.5
# A model must beat copying by this much to be worth more than copying.
_BLEU_MARGIN, _CHRF_MARGIN = 2, 3
_FEW_PAIRS = 100


def band_of(bleu: float, chrf: float, doubts: Sequence[str] = ()) -> Band:
    """Grade scores, with no praise for those in doubt.

    A clearly high chrF counts alone, as rich inflection lowers BLEU.
    """
    for band, (least_bleu, least_chrf) in _LEAST_SCORES.items():
        if (bleu >= least_bleu and chrf >= least_chrf) or chrf >= least_chrf + 10:
            return "doubtful" if doubts else band
    return "unusable"


def quality_in_words(bleu: float, chrf: float) -> str:
    return _QUALITIES[band_of(bleu, chrf)]


def scores_in_words(bleu: float, chrf: float) -> str:
    return f"BLEU {bleu:.1f}, chrF {chrf:.1f}"


def doubts_in_words(
    bleu: float, chrf: float, repeated_share: float | None, copying: tuple[float, float] | None
) -> list[str]:
    """The reasons not to trust scores. `copying` holds the scores of the untranslated sources."""
    doubts = []
    if repeated_share and repeated_share >= _MOSTLY_REPEATED:
        doubts.append(
            f"The scores flatter the model: {repeated_share:.0%} of the scored sentences nearly "
            "repeat a training sentence. They say nothing about other sentences, for which it may "
            "write the nearest one that it knows. More varied pairs help."
        )
    # Between unrelated languages a copy's BLEU is near zero, and matching that says nothing.
    if copying and (chrf < copying[1] + _CHRF_MARGIN or 10 <= copying[0] > bleu - _BLEU_MARGIN):
        doubts.append(
            f"Copying the source unchanged would score about as well or better "
            f"({scores_in_words(*copying)}), so the scores do not show that the model translates."
        )
    return doubts


def meaning_in_words(bleu: float, chrf: float, pairs: int, doubts: Sequence[str]) -> str:
    """A paragraph on how far a model with these scores, on so many pairs, can be trusted."""
    quality = _QUALITIES.get(band_of(bleu, chrf, doubts), "")
    rough = "With so few pairs, the scores are rough." * (pairs < _FEW_PAIRS)
    return " ".join(filter(None, [quality, *doubts, rough]))


def comparison_in_words(system: SystemScore, baseline: SystemScore) -> str:
    def finding(metric: str, difference: float, p_value: float | None) -> tuple[int, str]:
        significant = p_value is not None and p_value < SIGNIFICANCE
        direction = (1 if difference > 0 else -1) if significant else 0
        return direction, f"{difference:+.1f} {metric}, p = {p_value:.3f}"

    by_bleu, bleu = finding("BLEU", system.bleu - baseline.bleu, system.p_value)
    by_chrf, chrf = finding("chrF", system.chrf - baseline.chrf, system.chrf_p_value)
    figures = f"({bleu}; {chrf})"
    if not (by_bleu or by_chrf):
        return f"{system.name} is not significantly different from {baseline.name} {figures}."
    if by_bleu == -by_chrf:
        return f"BLEU and chrF disagree on whether {system.name} beats {baseline.name} {figures}."
    better = "better" if by_bleu + by_chrf > 0 else "worse"
    only = "" if by_bleu == by_chrf else f", by {'BLEU' if by_bleu else 'chrF'} only"
    return f"{system.name} is significantly {better} than {baseline.name}{only} {figures}."


def describe_scores(scores: Scores) -> str:
    rows = [
        (
            own.name,
            f"{own.bleu:.1f} ± {own.bleu_margin:.1f}",
            f"{own.chrf:.1f} ± {own.chrf_margin:.1f}",
        )
        for own in scores.systems
    ]
    baseline, *others = scores.systems
    verdicts = [comparison_in_words(system, baseline) for system in others]
    return "\n".join(
        [
            terminal_table([("", "BLEU", "chrF"), *rows], "<<<"),
            "",
            *(verdicts or [quality_in_words(baseline.bleu, baseline.chrf), _IF_UNSEEN]),
            "",
            f"{scores.lines:,} lines; ± is the 95% confidence interval.",
            f"BLEU: {scores.bleu_signature}",
            f"chrF: {scores.chrf_signature}",
            *scores.notes,
        ]
    )
