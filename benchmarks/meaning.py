"""What a model's guarantees cost, and whether its warnings are worth reading.

To measure the guarantees, the same model also translates with their checks switched off.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from statistics import mean, median
from unittest.mock import patch

from sacrebleu import corpus_chrf, sentence_chrf

import manyways
from manyways.text.verbatim import Verbatim
from manyways.translation import masking

_TYPINGS: dict[str, Callable[[str], str]] = {
    "curly apostrophes": lambda line: line.replace("'", "’"),
    "no-break spaces": lambda line: line.replace(" ", "\xa0"),
    "soft hyphens": lambda line: " ".join(
        f"{word[:3]}\xad{word[3:]}" if word[3:].isalpha() else word for word in line.split(" ")
    ),
}


def timed(translator: manyways.Translator, lines: list[str]) -> tuple[list[str], float]:
    start = time.process_time()
    return translator.translate(lines), time.process_time() - start


def unguarded(translator: manyways.Translator, lines: list[str]) -> tuple[list[str], float]:
    with (
        patch.object(masking.MaskedSentence, "_items", lambda _: []),
        patch.object(Verbatim, "faults", lambda *_: ([], [])),
        patch.object(masking, "brackets", lambda *_: []),
    ):
        return timed(translator, lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", help="a folder with the corpora train, valid and test")
    parser.add_argument("--runs", type=int, default=5)
    arguments = parser.parse_args()
    translator = manyways.Translator(arguments.model, threads=1)
    sides = {key: getattr(translator, key) for key in ("source_language", "target_language")}

    def read(part: str) -> tuple[list[str], list[str]]:
        pairs = list(manyways.read_corpus(f"{arguments.corpus}/{part}", **sides))
        return [source for source, _ in pairs], [target for _, target in pairs]

    lines, _ = read("test")
    plain = translator.translate(lines)
    for name, typed in _TYPINGS.items():
        retyped = list(map(typed, lines))
        changed = sum(a != b for a, b in zip(plain, translator.translate(retyped), strict=True))
        print(f"{name}: {changed} of {len(set(retyped) - set(lines))} test translations change")

    lines, references = read("valid")
    runs = [(unguarded(translator, lines), timed(translator, lines)) for _ in range(arguments.runs)]
    for name, (outputs, _) in zip(("without", "with"), runs[0], strict=True):
        print(f"{name} guarantees: chrF {corpus_chrf(outputs, [references]).score:.2f}")
    print(f"speed lost: {median(1 - without[1] / own[1] for without, own in runs):.1%}")

    for part in ("valid", "train"):
        lines, references = read(part)
        results = translator.review(lines)
        scores: dict[bool, list[float]] = {True: [], False: []}
        for result, reference in zip(results, references, strict=True):
            scores[bool(result.warnings)].append(
                sentence_chrf(result.translation, [reference]).score
            )
        kinds = Counter(kind for each in results for kind in {w.kind for w in each.warnings})
        print(
            f"{part}: {len(scores[True]) / len(lines):.1%} flagged, with a mean chrF of "
            f"{mean(scores[True] or [0]):.1f} against {mean(scores[False] or [0]):.1f};",
            ", ".join(f"{kind} {count / len(lines):.1%}" for kind, count in kinds.most_common()),
        )


if __name__ == "__main__":
    main()
