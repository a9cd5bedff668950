"""Test sets, hidden in shuffled filler so that no system can tell which lines are scored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import read_corpus
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.ragged import Integers
from manyways.scoring.metrics import bleu
from manyways.text.languages import LanguagePair

# The task left out 2012.
WMT_SETS = [f"newstest{year}" for year in range(2010, 2020) if year != 2012]
MOST_WORDS = 100


def read_tests(
    names: Sequence[str], languages: LanguagePair, encoding: str | None
) -> dict[str, Corpus]:
    """Read the test sets, by name. A folder stands for the nine WMT sets in it."""
    paths = [
        each
        for path in map(Path, names)
        for each in ([path / name for name in WMT_SETS] if path.is_dir() else [path])
    ]
    read = partial(read_corpus, source_language=languages.source, target_language=languages.target)
    is_unique = len({path.name for path in paths}) == len(paths)
    return {path.name if is_unique else str(path): read(path, encoding=encoding) for path in paths}


@dataclass(frozen=True)
class Workload:
    """An input file. `places` holds the line of each test sentence, one set after another."""

    lines: int
    words: int
    tests: dict[str, Corpus]
    places: Integers

    @classmethod
    def write(
        cls,
        file: Path,
        tests: dict[str, Corpus],
        filler: Sequence[str],
        lines: int,
        encoding: str | None,
    ) -> "Workload":
        """Write the file. Filler repeats as it must, and without any the test sentences serve."""
        hidden = Texts.of(source for test in tests.values() for source in test.sources)
        pool = read_monolingual(filler, encoding) if filler else hidden
        pool = pool.take(np.flatnonzero([len(text.split()) <= MOST_WORDS for text in pool]))
        if len(pool) == 0:
            raise InputError(f"The filler has no line of at most {MOST_WORDS} words. Give another.")
        random, lines, words = np.random.default_rng(0), max(lines, len(hidden)), 0
        order, pool_order = random.permutation(lines), random.permutation(len(pool))
        with file.open("w", encoding="utf-8", newline="\n") as stream:
            for number in order:
                is_test = number < len(hidden)
                text = hidden[number] if is_test else pool[pool_order[number % len(pool)]]
                words += len(text.split())
                stream.write(f"{text}\n")
        return cls(lines, words, tests, np.argsort(order)[: len(hidden)])

    def scores(self, output: Path, system: str, language: str) -> dict[str, float]:
        wanted: dict[int, str] = dict.fromkeys(self.places.tolist(), "")
        count = 0
        for count, line in enumerate(TextFile(output, shown_as=f"The output of {system}"), 1):
            if count - 1 in wanted:
                wanted[count - 1] = line
        if count != self.lines:
            raise InputError(
                f"{system} wrote {count:,} lines for {self.lines:,}. It must answer each line of "
                "standard input with one line of standard output."
            )
        translations = iter(wanted.values())
        return {
            name: bleu(list(test.targets), [next(translations) for _ in test], language)
            for name, test in self.tests.items()
        }
