"""Lines in, as many lines out, whatever decodes the sentences in them."""

import math
from collections.abc import Sequence

from manyways.corpus.lines import clean
from manyways.models.folder import ModelFolder
from manyways.translation.runtime import Decoder
from manyways.translation.sentences import (
    count_words,
    first_words,
    has_letters,
    join_parts,
    split_line,
)

# An output may be this many times its expected length, plus a little for very short sentences.
LENGTH_FACTOR = 2
SPARE_PIECES = 10
SPARE_WORDS = 3


def translate_lines(lines: Sequence[str], folder: ModelFolder, decoder: Decoder) -> list[str]:
    manifest, source = folder.manifest, folder.vocabularies.source
    split = [
        split_line(line, manifest.source_language, source, manifest.lengths.longest_source)
        if has_letters(line)
        else [line]
        for line in map(clean, lines)
    ]
    sentences = [part for parts in split for part in parts if has_letters(part)]
    translated = iter(_translate_sentences(sentences, folder, decoder))
    return [
        join_parts([next(translated) if has_letters(part) else part for part in parts])
        for parts in split
    ]


def _translate_sentences(sentences: list[str], folder: ModelFolder, decoder: Decoder) -> list[str]:
    lengths, vocabularies = folder.manifest.lengths, folder.vocabularies
    sources = vocabularies.source.encode(sentences)
    limits = [_limit(len(source), lengths.pieces_ratio) + SPARE_PIECES for source in sources]
    translations = []
    for sentence, output in zip(sentences, decoder(sources, limits), strict=True):
        most_words = _limit(count_words(sentence), lengths.words_ratio) + SPARE_WORDS
        text = first_words(clean(vocabularies.target.decode(output)), most_words)
        # A model with nothing to say must not make a sentence vanish.
        translations.append(text or sentence)
    return translations


def _limit(source_length: int, ratio: float) -> int:
    return math.ceil(LENGTH_FACTOR * ratio * source_length)
