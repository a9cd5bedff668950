"""Text translated in blocks that stay on disk, so that no interruption loses more than one."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.splitting import sentence_keys
from manyways.models.folder import ModelFolder
from manyways.progress import progress
from manyways.storage import OWNER_ONLY, private_folder, remove, write_file
from manyways.training.hardware import Hardware
from manyways.translation.translator import Translator

BLOCK_SENTENCES = 2000


def new_sentences(sentences: Texts, *known: Texts) -> Texts:
    """The sentences that are not known, each once, shuffled so that any first part is fair."""
    keys = sentence_keys(sentences)
    # The keys are hashes, so their order is already random.
    _, firsts = np.unique(keys, return_index=True)
    for texts in known:
        firsts = firsts[~np.isin(keys[firsts], sentence_keys(texts))]
    return sentences.take(firsts)


def forget_translations(folder: Path) -> None:
    for file in folder.glob("translations-*.json"):
        remove(file)


@dataclass(frozen=True)
class MachineTranslations:
    model: ModelFolder
    sentences: Texts
    folder: Path
    # None is the model's own.
    beam: int | None = 1

    def _file(self, number: int) -> Path:
        return self.folder / f"translations-{number * BLOCK_SENTENCES}.json"

    def _blocks(self) -> Iterator[tuple[list[str], float]]:
        """The translations and seconds of each, up to the first that is missing or damaged."""
        for number in range(-(-len(self.sentences) // BLOCK_SENTENCES)):
            try:
                block = json.loads(self._file(number).read_bytes())
                yield block["translations"], block["seconds"]
            except (FileNotFoundError, ValueError, KeyError, TypeError):
                return

    @property
    def seconds(self) -> float:
        return sum(seconds for _, seconds in self._blocks())

    def pairs(self) -> Corpus:
        """The sentences that are done, with their translations."""
        translations = (text for block, _ in self._blocks() for text in block)
        return Corpus.of(zip(self.sentences, translations, strict=False))

    def translate(self, hardware: Hardware, is_enough: Callable[[int, float], bool]) -> None:
        """Translate block by block, until `is_enough` for the sentences and seconds so far."""
        times, total = [seconds for _, seconds in self._blocks()], len(self.sentences)
        translator, threads = None, hardware.threads
        private_folder(self.folder)
        with progress("Translating", len(times) * BLOCK_SENTENCES / total) as show:
            for start in range(len(times) * BLOCK_SENTENCES, total, BLOCK_SENTENCES):
                if start and is_enough(start, sum(times)):
                    return
                translator = translator or Translator(
                    self.model.path, beam=self.beam, threads=threads, device=hardware.runtime_device
                )
                began, end = time.monotonic(), min(start + BLOCK_SENTENCES, total)
                translations = translator.translate(self.sentences.take(np.arange(start, end)))
                block = {"translations": translations, "seconds": time.monotonic() - began}
                write_file(
                    self._file(len(times)), json.dumps(block, ensure_ascii=False), OWNER_ONLY
                )
                times.append(time.monotonic() - began)
                show(end / total, f"{end:,} sentences")
