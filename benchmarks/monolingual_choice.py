"""How much of what the pairs lack is in the lines chosen for back-translation, and in random ones.

It counts the words and word pairs of the validation references that no training reference has.
"""

import argparse
from collections.abc import Iterable
from itertools import pairwise

from manyways.corpus.monolingual import read_monolingual
from manyways.markdown import markdown_table
from manyways.text.lexicon import words_of
from manyways.workflows.machine_translations import new_sentences
from manyways.workflows.monolingual_choice import most_useful

WORDS = 200_000


def ngrams(texts: Iterable[str], most_words: float = float("inf")) -> tuple[list, list]:
    """Return the words and word pairs of the first texts."""
    words, pairs = [], []
    for text in texts:
        own = [word for word in words_of(text.casefold()) if not word.isdigit()]
        words += own
        pairs += pairwise(own)
        if len(words) > most_words:
            break
    return words, pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", help="each with train.en and valid.en")
    parser.add_argument("--mono", nargs="+", required=True)
    arguments = parser.parse_args()
    mono, rows = read_monolingual(arguments.mono, None), []
    for folder in arguments.folders:
        train, valid = (read_monolingual([f"{folder}/{p}.en"], None) for p in ("train", "valid"))
        new = new_sentences(mono, train, valid)
        for name, lines in (("random", new), ("chosen", most_useful(new, train, 4 * len(train)))):
            rows.append([folder, name])
            found = map(set, ngrams(train)), map(set, ngrams(lines, WORDS))
            for needed, known, brought in zip(ngrams(valid), *found, strict=True):
                lacking = [each in brought for each in needed if each not in known]
                rows[-1].append(f"{sum(lacking) / len(lacking):.0%}")
    print(markdown_table(["Corpus", "Lines", "Words", "Word pairs"], rows))


if __name__ == "__main__":
    main()
