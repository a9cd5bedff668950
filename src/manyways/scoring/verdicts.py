"""What scores mean, in plain words."""

from manyways.scoring.metrics import Scores, SystemScore
from manyways.terminal import terminal_table

SIGNIFICANCE = 0.05

# Rules of thumb: the lowest BLEU and chrF of each band, and what to expect in it.
_BANDS = (
    (40, 60, "Good on text like this: most sentences need little or no correction."),
    (25, 45, "Useful for drafts: many sentences are right, but a person must check each one."),
    (15, 35, "Rough: the gist often comes through, with many mistakes."),
)
_NOT_USABLE = (
    "Not usable yet: most translations will be wrong, even where they read well. "
    "More sentence pairs help most."
)
_IF_UNSEEN = "That holds only if the model was not trained on these sentences, or on near copies."


def quality_in_words(bleu: float, chrf: float) -> str:
    """Say what scores mean. A clearly high chrF counts alone, as rich inflection lowers BLEU."""
    for least_bleu, least_chrf, meaning in _BANDS:
        if (bleu >= least_bleu and chrf >= least_chrf) or chrf >= least_chrf + 10:
            return meaning
    return _NOT_USABLE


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
