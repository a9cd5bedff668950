"""A project's versions: which pairs each learns, and how they compare."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from statistics import median
from typing import Any

from manyways.corpus.reading import MAX_SIDE_CHARACTERS
from manyways.scoring.metrics import score
from manyways.scoring.verdicts import SIGNIFICANCE
from manyways.text.sentences import count_words
from manyways.workbench.files import discard, make_folder, names_in
from manyways.workbench.held_out import HeldOut
from manyways.workbench.pairs import CONFIRMED, Pair, PairStore
from manyways.workbench.versions import RECIPE, Version
from manyways.workbench.words import ConflictError, MissingError, RefusalError

FEWEST_PAIRS, FEWEST_NEW_PAIRS = 50, 5
# Files whose usual source is this short are dictionaries, which would make a poor test.
_WORDS_IN_A_TERM = 2


class Training:
    """The folders `versions/` and `test/`. Its caller holds the project's lock."""

    def __init__(self, project: Path, store: PairStore, threads: int | None) -> None:
        self.folder, self._recipe = project / "versions", project / RECIPE
        self.test = HeldOut(project / "test", store.languages)
        self._store, self._threads = store, threads
        numbers = sorted(int(name) for name in names_in(self.folder) if name.isdecimal())
        self.versions = {number: self._open(number) for number in numbers}
        self._comparisons: dict[tuple[Version, Version], dict[str, Any]] = {}

    def _open(self, number: int) -> Version:
        return Version(self.folder / str(number), self.test, self._threads)

    def version(self, number: int, ready: bool = False) -> Version:
        if number not in self.versions or (ready and not self.versions[number].is_ready):
            raise MissingError(number)
        return self.versions[number]

    def trainable(self, pairs: Iterable[Pair]) -> list[Pair]:
        usable = _usable(pairs)
        overlaps = self.test.overlaps(usable)
        return [pair for pair, is_tested in zip(usable, overlaps, strict=True) if not is_tested]

    def new_pairs(self, version: Version) -> list[Pair]:
        """The pairs that were added or corrected since a version began."""
        learnt = version.learnt
        return self.trainable(pair for pair in self._store if pair[:2] not in learnt)

    def start(self, minutes: float | None, base: Version | None, last_number: int) -> Version:
        """Train a new version from all pairs, or teach the new ones to `base`."""
        self._check_is_idle()
        sentences, words = self._sentences_and_words()
        if sum(map(len, sentences.values())) < FEWEST_PAIRS:
            raise RefusalError("few_pairs", least=FEWEST_PAIRS)
        if not self.test.pairs:
            self.test.choose(sentences)
        files = {
            "pairs": self.trainable(chain(*sentences.values())),
            "words": self.trainable(words),
        }
        record = {"minutes": minutes, "base": base and base.number}
        record["pairs"] = sum(map(len, files.values()))
        if base:
            files["new"] = self.new_pairs(base)
            if len(files["new"]) < FEWEST_NEW_PAIRS:
                raise RefusalError("few_new_pairs", least=FEWEST_NEW_PAIRS)
            record["new_pairs"] = len(files["new"])
        number = max([last_number, *self.versions]) + 1
        make_folder(self.folder)
        Version.write(self.folder / str(number), self.test.languages, files, self._recipe, record)
        self.versions[number] = self._open(number)
        self.versions[number].start()
        return self.versions[number]

    def resume(self, number: int) -> None:
        self._check_is_idle()
        if not (version := self.version(number)).is_ready:
            version.start()

    def delete(self, number: int) -> None:
        if self.version(number).is_busy:
            raise ConflictError("busy")
        for other in self.versions.values():
            if other.record["base"] == number and not other.is_ready:
                raise ConflictError("needed", number=other.number)
        discard(self.versions[number].folder)
        del self.versions[number]

    def compare(self, baseline: Version, version: Version) -> dict[str, Any]:
        """Tell whether a version is `better` or `worse` by chrF, or the `same` within chance."""
        if (baseline, version) not in self._comparisons:
            rows = side_by_side([baseline, version])
            outputs = ([row["translations"][n] for row in rows] for n in (0, 1))
            references, language = [row["reference"] for row in rows], self.test.languages.target
            old, new = score(references, *outputs, target_language=language).systems
            is_sure = new.chrf_p_value is not None and new.chrf_p_value < SIGNIFICANCE
            self._comparisons[baseline, version] = {
                "verdict": "same" if not is_sure else "better" if new.chrf > old.chrf else "worse",
                "difference": new.chrf - old.chrf,
                "p": new.chrf_p_value,
            }
        return self._comparisons[baseline, version]

    def _check_is_idle(self) -> None:
        if any(version.is_busy for version in self.versions.values()):
            raise ConflictError("busy")

    def _sentences_and_words(self) -> tuple[dict[str, list[Pair]], list[Pair]]:
        """The sentences of each origin, and the word lists. Without sentences, words count so."""
        origins = {
            origin: _usable(pair for file in files for pair in file.pairs)
            for origin, files in self._store.origins().items()
        }
        sentences = {
            origin: pairs
            for origin, pairs in origins.items()
            if origin == CONFIRMED
            or median([count_words(pair.source) for pair in pairs] or [0]) > _WORDS_IN_A_TERM
        }
        if sum(map(len, sentences.values())) < FEWEST_PAIRS:
            return origins, []
        return sentences, [p for name, own in origins.items() if name not in sentences for p in own]


def side_by_side(versions: Sequence[Version]) -> list[dict[str, Any]]:
    """List the test sentences that all these versions were scored on, with each one's output."""
    outputs = [
        {(each["source"], each["reference"]): each for each in version.evaluation["sentences"]}
        for version in versions
    ]
    return [
        {
            "source": key[0],
            "reference": key[1],
            "translations": [own[key]["translation"] for own in outputs],
        }
        for key in outputs[0]
        if all(key in own for own in outputs)
    ]


def _usable(pairs: Iterable[Pair]) -> list[Pair]:
    """Each pair once, without its scope, unless it is too long to train on."""
    plain = dict.fromkeys(Pair(*pair[:2]) for pair in pairs)
    return [pair for pair in plain if max(map(len, pair)) <= MAX_SIDE_CHARACTERS]
