"""What each format's code is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from manyways.corpus.languages import LanguagePair, best_matches
from manyways.corpus.lines import TextFile
from manyways.corpus.spans import Segment
from manyways.progress import counted, log

MAX_DOCUMENT_BYTES = 200 << 20


@dataclass(frozen=True)
class Task:
    """`translate` gives back the very segment that it was given where it changes nothing."""

    file: TextFile
    languages: LanguagePair
    translate: Callable[[Sequence[Segment]], list[Segment]]
    most_bytes: int = MAX_DOCUMENT_BYTES

    def check_languages(self, source: str | None, target: str | None) -> None:
        """Of what the file says about itself, which is too often wrong to refuse it for."""
        stated = ((source, self.languages.source, "from"), (target, self.languages.target, "into"))
        for label, own, direction in stated:
            if label and not best_matches(own, [label]):
                log.warning(
                    "%s is to be translated %s %s, but the model translates %s %s.",
                    *(self.file, direction, label, direction, own),
                )

    def report_kept(self, count: int) -> None:
        if count:
            log.info("%s: kept %s that it had already.", self.file, counted(count, "translation"))
