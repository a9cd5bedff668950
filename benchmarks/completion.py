"""The share of keystrokes that completion saves a translator who wants to write the reference.

One key accepts the suggestion up to the end of its next word or mark, if all of that is right.
Otherwise the translator types one character, and a wrong suggestion is asked for anew.
"""

import argparse
import random
import re
import time

import numpy as np

import manyways

_NEXT_WORD = re.compile(r"\s*(?:[\w'’]+|\S)")


def keystrokes(
    translator: manyways.Translator, source: str, reference: str, seconds: list[float]
) -> int:
    """Type one sentence, and add the CPU time of each request to `seconds`."""
    typed, suggestion, keys = "", "", 0
    while typed != reference:
        if not suggestion.startswith(typed) or suggestion == typed:
            began = time.process_time()
            suggestion = translator.complete(source, typed)
            seconds.append(time.process_time() - began)
        offered, wanted = (_NEXT_WORD.match(text, len(typed)) for text in (suggestion, reference))
        is_right = offered and wanted and offered[0] == wanted[0]
        typed += wanted[0] if is_right else reference[len(typed)]
        keys += 1
    return keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    parser.add_argument("--sentences", type=int, default=30)
    arguments = parser.parse_args()
    translator = manyways.Translator(arguments.model, threads=1)
    sides = {key: getattr(translator, key) for key in ("source_language", "target_language")}
    pairs = list(manyways.read_corpus(arguments.corpus, **sides))
    pairs, seconds = random.Random(1).sample(pairs, arguments.sentences), list[float]()
    keys = np.array([keystrokes(translator, *pair, seconds) for pair in pairs])
    characters = np.array([len(reference) for _, reference in pairs])
    draws = np.random.default_rng(0).integers(len(pairs), size=(1000, len(pairs)))
    low, high = np.quantile(1 - keys[draws].sum(1) / characters[draws].sum(1), [0.025, 0.975])
    print(
        f"{keys.sum()} keystrokes in place of {characters.sum()}: "
        f"{1 - keys.sum() / characters.sum():.1%} saved (95% interval {low:.1%} to {high:.1%})"
    )
    median, most, longest = 1000 * np.quantile(seconds, [0.5, 0.95, 1])
    print(
        f"{len(seconds)} requests, in CPU time: median {median:.0f} ms, 95% within {most:.0f} ms, "
        f"longest {longest:.0f} ms; {np.mean(np.array(seconds) > 0.5):.1%} over 500 ms"
    )


if __name__ == "__main__":
    main()
