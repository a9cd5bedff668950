"""`manyways.select_sentences`: the sentences of a text that are most worth translating next.

A sentence is worth the frequent words that it has and the training data lacks, over its length.
Each choice makes its words worth less, as in feature decay.
"""

import heapq
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from manyways.corpus.monolingual import read_monolingual
from manyways.corpus.pairs import Texts
from manyways.corpus.splitting import sentence_keys
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.table import TABLE, TEXT, format_of, open_document
from manyways.models.hub import open_model
from manyways.models.kept_pairs import read_pairs
from manyways.models.text_profile import profile_of
from manyways.progress import counted, log
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair, base_language
from manyways.text.layout import Layout
from manyways.text.lexicon import words_of
from manyways.text.profile import Side
from manyways.text.sentences import has_letters, sentence_spans
from manyways.text.typography import clean

# What is left of a word's worth each time that it has been translated.
DECAY = 0.5
# A word is rarer in other text than its count here says, and most of all one that occurs once.
DISCOUNT = 0.5
# A sentence costs its words, and so many more for turning to it.
OVERHEAD_WORDS = 3


def select_sentences(
    model: PathLike | None,
    text: PathLike | Iterable[str],
    n: int,
    *,
    translated: Iterable[str] = (),
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
) -> list[str]:
    """Choose the `n` sentences that a model would learn most from, the best first.

    `text` is a file of lines, a document, or the sentences themselves. `translated` are further
    sources that have a translation already. Without a `model`, they are all that counts as known.
    """
    if n < 1:
        raise InputError(f"Cannot choose {n} sentences. Ask for at least 1.")
    known, held_out = list(translated), list[str]()
    side, languages = Side(), LanguagePair("und", "und")
    if model is not None:
        folder = open_model(model, source_language, target_language)
        side, languages = profile_of(folder).source, folder.languages
        known += (source for source, _ in read_pairs(folder))
        held_out = [source for source, _ in read_pairs(folder, "validation")]
    if isinstance(text, str | os.PathLike):
        text = _read_sentences(TextFile.named(text, encoding), encoding, languages, side)
    sentences = list(filter(has_letters, text))
    new = _first_copies(sentences, known + held_out, side)
    if len(new) < n:
        log.info("The text has only %s without a translation.", counted(len(new), "sentence"))
    return [sentences[number] for number in by_worth(sentences, new, known, side, n)]


def _read_sentences(
    file: TextFile, encoding: str | None, languages: LanguagePair, side: Side
) -> Iterable[str]:
    if (found := format_of(file)) is TABLE:
        raise InputError(f"{file} is a table. Give plain text, with one sentence on each line.")
    if found is TEXT:
        return read_monolingual([str(file.path or "-")], encoding)
    document, language = open_document(file, languages), base_language(languages.source)
    texts = [unit.text for unit in document.units if unit.is_open]
    return (t[a:b] for t in texts for a, b in sentence_spans(t, language, side.abbreviations))


def _first_copies(sentences: Sequence[str], known: Sequence[str], side: Side) -> list[int]:
    """The numbers of the sentences that are not known, and not an earlier one again."""
    keys = sentence_keys(Texts.of(side.normalise(clean(each)) for each in chain(known, sentences)))
    firsts = np.sort(np.unique(keys, return_index=True)[1]) - len(known)
    return firsts[firsts >= 0].tolist()


def _words(sentence: str, side: Side) -> list[str]:
    """The words without case. Numbers, fields and tags need no learning."""
    text = side.normalise(Layout.of([clean(sentence)]).text)
    return [word for word in words_of(text.casefold()) if not word.isdigit()]


def by_worth(
    sentences: Sequence[str], candidates: Sequence[int], known: Iterable[str], side: Side, n: int
) -> Iterator[int]:
    """Yield the numbers of the `n` candidates that bring most of the words that `known` lacks.

    The choice is greedy. Worth only falls, so a sentence is weighed again only when it leads.
    """
    numbers: dict[str, int] = {}
    contents, costs = [], []
    for words in (_words(sentence, side) for sentence in sentences):
        own = [numbers.setdefault(word, len(numbers)) for word in dict.fromkeys(words)]
        contents.append(np.array(own, np.int32))
        costs.append(len(words) + OVERHEAD_WORDS)
    if not numbers:
        yield from candidates[:n]
        return
    seen = Counter(word for text in known for word in set(_words(text, side)))
    knows = side.lexicon.knows if side.lexicon else seen.__contains__
    counts = np.bincount(np.concatenate(contents))
    # A model that keeps no pairs is taken to have seen a known word as often as the text has it.
    uses = np.array([seen[word] or knows(word) * (1 + counts[n]) for word, n in numbers.items()])
    worth = (counts - DISCOUNT) * DECAY**uses

    def loss(number: int) -> float:
        return -float(worth[contents[number]].sum()) / costs[number]

    waiting = sorted((loss(number), number) for number in candidates)
    for _ in range(min(n, len(waiting))):
        while (entry := (loss(waiting[0][1]), waiting[0][1])) != waiting[0]:
            heapq.heapreplace(waiting, entry)
        number = heapq.heappop(waiting)[1]
        worth[contents[number]] *= DECAY
        yield number
