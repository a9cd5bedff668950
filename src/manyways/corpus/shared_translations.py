"""Paraphrases from a bitext: sentences that translate the same thing."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations
from pathlib import Path

import numpy as np

from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Corpus, Texts
from manyways.corpus.reading import CorpusInput, read_corpus
from manyways.corpus.splitting import sentence_keys
from manyways.errors import InputError
from manyways.progress import counted, log
from manyways.text.languages import LanguagePair, best_matches, language_tag

# A sentence with more translations than this is boilerplate, or was aligned with the wrong lines.
MOST_WORDINGS = 8
MOST_LENGTH_RATIO = 2.5


def find_paraphrases(
    corpus: CorpusInput,
    *,
    source_language: str,
    target_language: str,
    encoding: str | None = None,
    columns: str | None = None,
    exclude: CorpusInput | None = None,
) -> Corpus:
    """Pairs of target-language sentences that share a source sentence, in both orders.

    No sentence of `exclude`, such as a test set, is used, nor any translation of one. It is a
    corpus of the same languages, or a text file whose ending is the target language.
    """
    read = partial(
        read_corpus,
        source_language=source_language,
        target_language=target_language,
        encoding=encoding,
    )
    bitext = read(corpus, columns=columns)
    if exclude is not None:
        names = exclude if isinstance(exclude, list) else [exclude]
        endings = [Path(name).suffix[1:] for name in names if isinstance(name, str | Path)]
        if names and len(best_matches(language_tag(target_language), endings)) == len(names):
            bitext = _without(bitext, [read_monolingual(list(map(str, names)), encoding)])
        else:
            excluded = read(exclude)
            bitext = _without(bitext, [excluded.sources, excluded.targets])
    found = Corpus.of(_pairs(bitext))
    if len(found) == 0:
        languages = LanguagePair.of(source_language, target_language)
        raise InputError(
            f"No {languages.source} sentence has two translations into {languages.target}. "
            "Try a larger corpus, such as opus:Tatoeba or opus:OpenSubtitles."
        )
    log.info("Found %s.", counted(len(found), "paraphrase pair"))
    return found


def _without(bitext: Corpus, excluded: list[Texts]) -> Corpus:
    keys = np.concatenate(list(map(sentence_keys, excluded)))
    sides = (np.isin(sentence_keys(side), keys) for side in (bitext.sources, bitext.targets))
    is_excluded = np.logical_or(*sides)
    log.info("Excluded %s.", counted(int(is_excluded.sum()), "pair"))
    return bitext.take(np.flatnonzero(~is_excluded))


def _pairs(bitext: Corpus) -> Iterator[tuple[str, str]]:
    sources, targets = sentence_keys(bitext.sources), sentence_keys(bitext.targets)
    _, distinct = np.unique(np.stack([sources, targets]), axis=1, return_index=True)
    distinct = distinct[sources[distinct] != targets[distinct]]
    _, starts, sizes = np.unique(sources[distinct], return_index=True, return_counts=True)
    wanted, seen = (sizes > 1) & (sizes <= MOST_WORDINGS), set()
    for start, size in zip(starts[wanted], sizes[wanted], strict=True):
        for one, other in permutations(distinct[start : start + size], 2):
            first, second = bitext.targets[one], bitext.targets[other]
            shorter, longer = sorted((len(first), len(second)))
            if longer <= MOST_LENGTH_RATIO * shorter and (targets[one], targets[other]) not in seen:
                seen.add((targets[one], targets[other]))
                yield first, second
