"""Decoders whose right answer is known, behind the real engine and vocabulary."""

import codecs
import random
from pathlib import Path

import numpy as np

from manyways.models.folder import ModelFolder
from manyways.translation.engine import Engine
from manyways.translation.runtime import Hypothesis

# It was not taught placeholders, so it gets stand-ins, as an imported model does.
UNTAUGHT = Path(__file__).parent / "models" / "stored" / "format-1"


def rot13(text):
    return codecs.encode(text, "rot13")


def echo(words):
    return list(enumerate(words))


def cipher(words):
    """Every word changes, and stays in its place. Stand-ins are copied."""
    return [(n, word if any(map(str.isdigit, word)) else rot13(word)) for n, word in echo(words)]


def backwards(words):
    return cipher(words)[::-1]


def careless(words):
    """Drops, repeats, shuffles and invents."""
    chance = random.Random(" ".join(words))
    pool = [*echo(words), *((0, word) for word in ("%s", "<b>", "{x}", "X3", "\ufdd2", "s", "."))]
    return chance.choices(pool, k=chance.randrange(len(words) + 3))


def engine_with(rewrite, path=UNTAUGHT, glossary=None):
    """`rewrite` takes a sentence's words, and gives each new word with the number of its source."""
    folder = ModelFolder.open(path)
    vocabulary = folder.vocabularies.source

    def answer(request):
        words = vocabulary.decode(request.source).split(" ")
        starts = np.cumsum([0, *(len(each) - 1 for each in vocabulary.encode(words))])
        pieces, looks = [], []
        for number, word in rewrite(words):
            own = vocabulary.encode([word])[0][:-1]
            pieces += own
            looks += list(np.linspace(starts[number], starts[number + 1] - 1, len(own)).round())
        places = np.array(looks, int).clip(0, len(request.source) - 1)
        return [Hypothesis(pieces, 1.0, np.eye(len(request.source))[places])]

    return Engine(folder, lambda requests: lambda: list(map(answer, requests)), glossary)
