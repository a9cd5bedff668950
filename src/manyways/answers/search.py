"""From a few translations to many, by applying the likeliest edits again and again."""

import heapq
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from manyways.answers.classifier import Classifier
from manyways.answers.edit_features import EditStatistics
from manyways.answers.tokens import Words, form_of

# How many candidates are edited in each round, after the translations that the search starts from.
ROUNDS = (6, 8, 8)
MOST_CANDIDATES = 150
# Past this, a sentence has more wordings than anyone would list, and edits cost too much.
MOST_WORDS = 60
_LEAST_CHANCE, _LEAST_CHANCE_TO_EDIT = math.log(0.004), math.log(0.05)


@dataclass
class Candidate:
    """A sentence, scored by its likeliest chain of edits from `origin`."""

    words: Words
    origin: Words
    log_chance: float
    log_weight: float
    is_edited: bool = False

    @property
    def priority(self) -> float:
        return self.log_chance + self.log_weight / 3


Search = Callable[[Mapping[Words, float], str | None], list[Candidate]]


@dataclass(frozen=True)
class Rewriter:
    """Proposes edits by the statistics' rules, and judges them with the edit network."""

    statistics: EditStatistics
    classifier: Classifier

    def search(self, starts: Mapping[Words, float], prompt: str | None) -> list[Candidate]:
        """`starts`, then their best rewrites. Each start maps to its log chance, at most 0."""
        found: dict[str, Candidate] = {}
        for words, log_chance in starts.items():
            found.setdefault(form_of(words), Candidate(words, words, log_chance, log_chance))
        firsts = list(found.values())
        for count in (min(len(firsts), 3), *ROUNDS):
            waiting = (
                each
                for each in found.values()
                if not each.is_edited and each.log_chance > _LEAST_CHANCE_TO_EDIT
                if len(each.words) <= MOST_WORDS
            )
            self._edit(heapq.nlargest(count, waiting, lambda each: each.priority), found, prompt)
        others = list(found.values())[len(firsts) :]
        return firsts + heapq.nlargest(MOST_CANDIDATES, others, lambda each: each.priority)

    def _edit(
        self, parents: list[Candidate], found: dict[str, Candidate], prompt: str | None
    ) -> None:
        by_words = {parent.words: parent for parent in parents}
        for parent in parents:
            parent.is_edited = True
        chances = {parent.words: math.exp(parent.log_chance) for parent in parents}
        edits, features = self.statistics.edits_with_features(chances, prompt)
        if not edits:
            return
        predictions = self.classifier(features)
        for number in (-predictions.log_chance).argsort(kind="stable").tolist():
            (words, edit), log_chance = edits[number], float(predictions.log_chance[number])
            parent, result = by_words[words], edit.applied(words)
            total = parent.log_chance + log_chance
            if result == words or total < _LEAST_CHANCE:
                continue
            child = found.setdefault(
                form_of(result), Candidate(result, parent.origin, -math.inf, 0)
            )
            if total > child.log_chance:
                child.origin, child.log_chance = parent.origin, total
                child.log_weight = parent.log_weight + float(predictions.log_weight[number])
