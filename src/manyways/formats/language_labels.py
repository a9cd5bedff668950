"""The two sides of a pair, among texts that a file labels with their languages."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

import langcodes

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.progress import log
from manyways.text.languages import LanguagePair, base_language, best_matches, known_tag

_MOST_LABELS = 1000
_LANGUAGE_ATTRIBUTE = re.compile(r"""(?:[lL]ang|language)\s*=\s*["']([^"'<>]{1,40})["']""")
SAME, BROADER_OR_NARROWER, OTHER_VARIETY = range(3)


@lru_cache(maxsize=_MOST_LABELS)
def closeness(wanted: str, label: str) -> int | None:
    """How well a label fits a language, or None if it does not.

    `en` and `en-US` stand for each other. `pt-BR` and `pt-PT` are other varieties, as are scripts.
    """
    if not best_matches(wanted, [label]):
        return None
    tag = known_tag(label)
    if tag in (wanted, None) or not langcodes.tag_is_valid(wanted):
        return SAME
    own, other = langcodes.Language.get(wanted), langcodes.Language.get(tag or wanted)
    scripts = {each.prefer_macrolanguage().maximize().script for each in (own, other)}
    are_siblings = len({own.language, other.language} - {base_language(wanted)}) > 1
    is_other = are_siblings or len(scripts) > 1 or (own.territory and other.territory)
    return OTHER_VARIETY if is_other else BROADER_OR_NARROWER


def labels_in_xml(file: TextFile) -> Callable[[], Iterable[str]]:
    return lambda: (label for text in file.texts() for label in _LANGUAGE_ATTRIBUTE.findall(text))


class LanguagesSeen:
    """Finds a pair's two sides in each unit of a file, in whatever order the units come.

    Another variety stands in only if no label in the whole file, as `all_labels` gives them, fits
    better. That takes a pass of its own, which few files need.
    """

    def __init__(
        self, wanted: LanguagePair, all_labels: Callable[[], Iterable[str]] = tuple
    ) -> None:
        self.wanted, self.matched, self.assumed = wanted, False, set[str]()
        self._labels: dict[str, None] = {}
        self._has_better = cache(
            lambda language: any(
                closeness(language, label) in (SAME, BROADER_OR_NARROWER) for label in all_labels()
            )
        )

    def sides(self, labels: Sequence[str | None]) -> tuple[int, int] | None:
        """The places of the source and the target. A language that is not stated fits either."""
        if len(self._labels) < _MOST_LABELS:
            self._labels |= dict.fromkeys(label for label in labels if label is not None)
        source, target = self.wanted.source, self.wanted.target
        sources, targets = (
            self._fitting(labels, *own) for own in ((source, target), (target, source))
        )
        found = next(((a, b) for a in sources for b in targets if a != b), None)
        self.matched |= found is not None
        if found and labels[-1] is None:
            self.assumed.add(target if found[1] > found[0] else source)
        return found

    def _fitting(self, labels: Sequence[str | None], language: str, other: str) -> list[int]:
        """The places of the labels that fit a language, the closest first."""
        ranks = {}
        for index, label in enumerate(labels):
            rank = SAME if label is None else closeness(language, label)
            is_others = rank and label and closeness(other, label) == SAME
            if not (
                rank is None or is_others or (rank == OTHER_VARIETY and self._has_better(language))
            ):
                ranks[index] = rank
        return sorted(ranks, key=ranks.__getitem__)

    def check(self, file: str) -> None:
        """Warn of what was assumed, and refuse a file that has no unit in both languages."""
        for language in self.assumed:
            log.warning("%s does not state its translations' language. Is it '%s'?", file, language)
        if self._labels and not self.matched:
            raise InputError(
                f"{file} has no pairs of '{self.wanted.source}' and '{self.wanted.target}'. It "
                f"has: {', '.join(filter(None, self._labels))}. Choose --from and --to among these."
            )
