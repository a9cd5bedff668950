"""`manyways.inspect_corpus`: the pairs that training would see, and a report of the rest."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from manyways.corpus.filtering import doubts_about, without
from manyways.corpus.pairs import Corpus, Origins
from manyways.corpus.reading import CorpusInput, corpus_of, read_options, usable_parts
from manyways.corpus.report import FileReport, summary


class DoubtfulPair(NamedTuple):
    """A pair that is probably misaligned or in the wrong language, and where it stands."""

    file: str
    line: int
    source: str
    target: str
    reason: str


@dataclass(frozen=True)
class CorpusReport:
    """A corpus's `pairs` without the `doubtful` ones. As text, a report of each of its `files`."""

    pairs: Corpus
    doubtful: list[DoubtfulPair]
    files: list[FileReport]

    def __str__(self) -> str:
        return summary(self.files)


def inspect_corpus(
    corpus: CorpusInput,
    *,
    source_language: str,
    target_language: str,
    encoding: str | None = None,
    columns: str | None = None,
    keep_doubtful: bool = False,
) -> CorpusReport:
    """Read a corpus as `read_corpus` does, and set aside the pairs that `train` would doubt."""
    options = read_options(source_language, target_language, columns)
    pairs = corpus_of(usable_parts(corpus, options, encoding, quiet=True))
    origins, doubts, doubtful = cast(Origins, pairs.origins), {}, []
    if not keep_doubtful:
        judged = np.flatnonzero(~pairs.is_held_out())
        found = doubts_about(pairs.take(judged), options.languages)
        doubts = {int(judged[index]): reason for index, reason in found.items()}
    for index, reason in doubts.items():
        file, line = origins.files[origins.places[index]], int(origins.lines[index])
        file.pairs -= 1
        file.findings.note(f"left out, {reason}", line)
        sides = pairs.sources[index], pairs.targets[index]
        doubtful.append(DoubtfulPair(file.name, line, *sides, reason))
    return CorpusReport(without(pairs, doubts), doubtful, origins.files)
