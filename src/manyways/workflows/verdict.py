"""The verdict on a trained model, for someone who has never heard of BLEU."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import regex

from manyways.models.manifest import Change, Outcome
from manyways.progress import counted
from manyways.scoring.verdicts import quality_in_words
from manyways.text.lexicon import words_of
from manyways.text.sentences import UNSPACED

CAUTION = (
    "Any translation can be wrong and still read well. A speaker must check medical, legal and "
    "safety text."
)
_FIGURES = (
    "Both figures run from 0 to 100. They count how many of the words (BLEU) and letters (chrF) "
    "of your own translations the model wrote too, for sentences that it was not trained on."
)
# A sentence nearly repeats another that has this share of its words.
_NEARLY = 0.8
_MOSTLY_REPEATED = 0.5
# A model must beat copying by this much to be worth more than copying.
_BLEU_MARGIN, _CHRF_MARGIN = 2, 3
_FEW_PAIRS = 100
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def repeated_share(sentences: Iterable[str], training: Iterable[str]) -> float:
    """The share of the sentences that nearly repeat a training sentence."""
    wanted = [_words(sentence) for sentence in sentences]
    places: dict[str, list[int]] = {word: [] for words in wanted for word in words}
    sizes = []
    for number, words in enumerate(map(_words, training)):
        sizes.append(len(words))
        for word in words & places.keys():
            places[word].append(number)
    found, lengths = {word: np.array(own, int) for word, own in places.items()}, np.array(sizes)

    def is_repeated(words: set[str]) -> bool:
        shared = np.bincount(np.concatenate([found[word] for word in words]), minlength=len(sizes))
        return bool((shared >= _NEARLY * np.maximum(lengths, len(words))).any())

    return sum(map(is_repeated, filter(None, wanted))) / len(wanted)


def _words(text: str) -> set[str]:
    """The words without case, with one for all numbers. Unspaced text gives pairs of letters."""
    words = ["0" if word.isdigit() else word for word in words_of(text.casefold())]
    return {word + last if _UNSPACED.match(word) else word for last, word in pairwise(["", *words])}


def verdict(outcome: Outcome, is_paraphraser: bool) -> list[str]:
    """Paragraphs on the scores and what they mean. They quote none of the user's text."""
    pairs, scores = counted(outcome.validation_pairs, "pair"), _scores(outcome.bleu, outcome.chrf)
    if new := outcome.corrections:
        lines = [
            f"There is no verdict on your new text, since all of it was trained on. Give other "
            f"pairs like it as --valid to get one. On {counted(new.pairs, 'pair')} of it, before "
            f"and after: {_before_and_after(new)}. That shows only how well they were learnt.",
            f"Validation, on {pairs} of the earlier model's text: {scores}.",
            "For that earlier text only: " + " ".join(_meaning(outcome, is_paraphraser)),
        ]
    else:
        lines = [f"Validation, on {pairs}: {scores}.", " ".join(_meaning(outcome, is_paraphraser))]
    if change := outcome.change:
        earlier = counted(change.pairs, "earlier validation pair")
        lines.append(f"On {earlier}, before and after: {_before_and_after(change)}.")
    return [*lines, _FIGURES, CAUTION]


def student_verdict(outcome: Outcome) -> list[str]:
    """Paragraphs on a student, whose validation pairs are its teacher's translations."""
    return [
        f"Agreement with its teacher, from 0 to 100, on {counted(outcome.validation_pairs, 'pair')}"
        f": {_scores(outcome.bleu, outcome.chrf)}. That does not say how right either of them is.",
        CAUTION,
    ]


def _meaning(outcome: Outcome, is_paraphraser: bool) -> Iterator[str]:
    quality, doubts = quality_in_words(outcome.bleu, outcome.chrf), []
    if is_paraphraser and outcome.chrf >= 30:
        quality = "A paraphraser can score well by copying, so judge it by `paraphrase --report`."
    elif not is_paraphraser:
        doubts = list(_doubts(outcome))
    # Praise would mislead where the scores are in doubt.
    if not doubts or quality == quality_in_words(0, 0):
        yield quality
    yield from doubts
    if outcome.validation_pairs < _FEW_PAIRS:
        yield "With so few validation pairs, the scores are rough."


def _doubts(outcome: Outcome) -> Iterator[str]:
    if (share := outcome.repeated_share or 0) >= _MOSTLY_REPEATED:
        yield (
            f"The scores flatter the model: {share:.0%} of the validation sentences nearly repeat "
            "a training sentence. They say nothing about other sentences, for which it may write "
            "the nearest one that it knows. More varied pairs help."
        )
    if outcome.copying:
        bleu, chrf = outcome.copying
        # Between unrelated languages a copy's BLEU is near zero, and matching that says nothing.
        if outcome.chrf < chrf + _CHRF_MARGIN or 10 <= bleu > outcome.bleu - _BLEU_MARGIN:
            yield (
                f"Copying the source unchanged would score about as well or better "
                f"({_scores(bleu, chrf)}), so the scores do not show that the model translates."
            )


def _scores(bleu: float, chrf: float) -> str:
    return f"BLEU {bleu:.1f}, chrF {chrf:.1f}"


def _before_and_after(change: Change) -> str:
    return "BLEU {:.1f} and {:.1f}, chrF {:.1f} and {:.1f}".format(*change.bleu, *change.chrf)
