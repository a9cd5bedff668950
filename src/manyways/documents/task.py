"""What each format's code is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair, best_matches
from manyways.text.spans import Segment

MAX_DOCUMENT_BYTES = 200 << 20
# Of tags and lines together, since each takes far more memory than its bytes.
MAX_DOCUMENT_TAGS = 5_000_000


@dataclass(frozen=True)
class Task:
    """`translate` gives back the very segment that it was given where it changes nothing."""

    file: TextFile
    languages: LanguagePair
    translate: Callable[[Sequence[Segment]], list[Segment]]
    most_bytes: int = MAX_DOCUMENT_BYTES
    most_tags: int = MAX_DOCUMENT_TAGS

    def check_size(self, parts: Iterable[bytes] | None = None) -> None:
        """Of the file, or of these parts of it."""
        chunks = self.file.chunks_within(self.most_bytes) if parts is None else parts
        if sum(chunk.count(b"<") + chunk.count(b"\n") for chunk in chunks) > self.most_tags:
            raise InputError(
                f"{self.file} is over the limit of {self.most_tags:,} tags and lines. Divide it."
            )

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
