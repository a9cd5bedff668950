"""A project's test set, which is put aside once so that all versions are scored alike."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.splitting import held_out_size, hold_out, sentence_keys
from manyways.storage import flush_folder, new_folder
from manyways.text.languages import LanguagePair
from manyways.workbench.files import save
from manyways.workbench.pairs import Pair, PairFile, json_lines


class HeldOut:
    """The folder `test/`. It has a file for each origin, so that each gets a score of its own."""

    def __init__(self, folder: Path, languages: LanguagePair) -> None:
        self.folder, self.languages = folder, languages
        self._read()

    def _read(self) -> None:
        files = (PairFile(path, self.languages) for path in sorted(self.folder.glob("*.jsonl")))
        self.pairs = [pair for file in files for pair in file.read()]
        self._keys = set(_keys(text for pair in self.pairs for text in pair[:2]))

    def choose(self, origins: Mapping[str, Sequence[Pair]]) -> None:
        """Draw the test set from these pairs."""
        homes = {pair[:2]: origin for origin, pairs in origins.items() for pair in pairs}
        _, test = hold_out(Corpus.of(homes), [held_out_size(len(homes))], seed=1)
        with new_folder(self.folder) as staging:
            for origin in {homes[pair] for pair in test}:
                own = (Pair(*pair) for pair in test if homes[pair] == origin)
                save(staging / f"{origin}.jsonl", json_lines(own, self.languages))
        flush_folder(self.folder.parent)
        self._read()

    def overlaps(self, pairs: Sequence[Pair]) -> list[bool]:
        """Whether each pair shares a sentence with the test set, and so is never trained on."""
        sides = (_keys(pair[side] for pair in pairs) for side in (0, 1))
        return [not self._keys.isdisjoint(keys) for keys in zip(*sides, strict=True)]


def _keys(texts: Iterable[str]) -> list[int]:
    return sentence_keys(Texts.of(texts)).tolist()
