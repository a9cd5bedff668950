"""What protected spans cost the words around them, and how well confidence ranks sentences."""

import argparse
import random
import re

import numpy as np
from sacrebleu import corpus_chrf, sentence_chrf

import manyways

_ADDED = re.compile(r"</?b>| ?\{name\}")


def ranks(values: list[float]) -> np.ndarray:
    """Ties share their mean rank."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[groups]


def with_placeholder(line: str, chance: random.Random) -> str:
    words = line.split()
    words.insert(chance.randrange(len(words)), "{name}")
    return " ".join(words)


def with_tags(line: str, chance: random.Random) -> str:
    words = line.split()
    first, last = sorted(chance.randrange(len(words)) for _ in range(2))
    words[first] = "<b>" + words[first]
    words[last] += "</b>"
    return " ".join(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", help="a test set")
    arguments = parser.parse_args()
    translator, chance = manyways.Translator(arguments.model, threads=1), random.Random(0)
    sides = {key: getattr(translator, key) for key in ("source_language", "target_language")}
    sources, references = map(
        list, zip(*manyways.read_corpus(arguments.corpus, **sides), strict=True)
    )

    def report(name: str, outputs: list[str], wanted: list[str] = references) -> None:
        stripped = [[_ADDED.sub("", line).strip() for line in side] for side in (outputs, wanted)]
        if name.endswith("ignoring case"):
            stripped = [[line.lower() for line in side] for side in stripped]
        print(f"{name:34}{corpus_chrf(stripped[0], [stripped[1]]).score:5.1f} chrF", flush=True)

    reviewed = translator.review(sources)
    plain = [each.translation for each in reviewed]
    report("as it is", plain)
    report(
        "a placeholder before a word",
        translator.translate(with_placeholder(s, chance) for s in sources),
    )
    report(
        "a tag pair around some words", translator.translate(with_tags(s, chance) for s in sources)
    )
    report("as it is, ignoring case", plain)
    report("in capitals, ignoring case", translator.translate(map(str.upper, sources)))

    scores = [sentence_chrf(a, [b]).score for a, b in zip(plain, references, strict=True)]
    confidences = [each.confidence for each in reviewed]
    rho = np.corrcoef(ranks(confidences), ranks(scores))[0, 1]
    print(f"Spearman's rho of confidence and chrF: {rho:.2f}")
    quarters = np.array_split(np.array(scores)[np.argsort(confidences)], 4)
    print(
        "Mean chrF, from the least to the most confident quarter:",
        *(f"{q.mean():.0f}" for q in quarters),
    )


if __name__ == "__main__":
    main()
