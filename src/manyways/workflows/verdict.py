"""The verdict on a trained model, for someone who has never heard of BLEU."""

from manyways.models.manifest import Change, Outcome
from manyways.progress import counted
from manyways.scoring.verdicts import (
    CAUTION,
    FIGURES,
    doubts_in_words,
    meaning_in_words,
    scores_in_words,
)


def verdict(outcome: Outcome, is_paraphraser: bool) -> list[str]:
    """Paragraphs on the scores and what they mean. They quote none of the user's text."""
    pairs, scores = (
        counted(outcome.validation_pairs, "pair"),
        scores_in_words(outcome.bleu, outcome.chrf),
    )
    if new := outcome.corrections:
        lines = [
            f"There is no verdict on your new text, since all of it was trained on. Give other "
            f"pairs like it as --valid to get one. On {counted(new.pairs, 'pair')} of it, before "
            f"and after: {_before_and_after(new)}. That shows only how well they were learnt.",
            f"Validation, on {pairs} of the earlier model's text: {scores}.",
            "For that earlier text only: " + _meaning(outcome, is_paraphraser),
        ]
    else:
        lines = [f"Validation, on {pairs}: {scores}.", _meaning(outcome, is_paraphraser)]
    if change := outcome.change:
        earlier = counted(change.pairs, "earlier validation pair")
        lines.append(f"On {earlier}, before and after: {_before_and_after(change)}.")
    return [*lines, FIGURES, CAUTION]


def student_verdict(outcome: Outcome) -> list[str]:
    """Paragraphs on a student, whose validation pairs are its teacher's translations."""
    return [
        f"Agreement with its teacher, from 0 to 100, on {counted(outcome.validation_pairs, 'pair')}"
        f": {scores_in_words(outcome.bleu, outcome.chrf)}. That does not say how right either of "
        "them is.",
        CAUTION,
    ]


def _meaning(outcome: Outcome, is_paraphraser: bool) -> str:
    if is_paraphraser and outcome.chrf >= 30:
        return "A paraphraser can score well by copying, so judge it by `paraphrase --report`."
    scores = outcome.bleu, outcome.chrf
    doubts = (
        [] if is_paraphraser else doubts_in_words(*scores, outcome.repeated_share, outcome.copying)
    )
    return meaning_in_words(*scores, outcome.validation_pairs, doubts)


def _before_and_after(change: Change) -> str:
    return "BLEU {:.1f} and {:.1f}, chrF {:.1f} and {:.1f}".format(*change.bleu, *change.chrf)
