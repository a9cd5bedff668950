"""Whether selected sentences teach a model more than as many words of random ones.

A corpus's references stand in for the translator. Each seed draws other pairs to start from.
"""

import argparse
import random
import time
from itertools import accumulate
from pathlib import Path

import manyways

# These validation pairs choose each run's weights, and the others are scored.
_WATCHED = 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a folder with the corpora train and valid")
    parser.add_argument("source_language")
    parser.add_argument("target_language")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--parent", default="none")
    parser.add_argument("--epochs", type=int)
    arguments = parser.parse_args()
    sides = {key: getattr(arguments, key) for key in ("source_language", "target_language")}
    training, validation = (
        list(manyways.read_corpus(f"{arguments.corpus}/{part}", **sides))
        for part in ("train", "valid")
    )
    random.Random(0).shuffle(validation)
    sources, references = zip(*validation[_WATCHED:], strict=True)
    for seed in arguments.seeds:
        shuffled = random.Random(seed).sample(training, len(training))
        start, pool = shuffled[: arguments.pairs], dict(shuffled[arguments.pairs :])
        selected = manyways.select_sentences(None, pool, arguments.pairs, translated=dict(start))
        words = sum(len(source.split()) for source in selected)
        totals = accumulate(len(source.split()) for source in pool)
        drawn = [source for source, total in zip(pool, totals, strict=True) if total <= words]
        outputs = []
        for name, added in (("random", drawn), ("selected", selected)):
            began = time.process_time()
            model = manyways.train(
                start + [(source, pool[source]) for source in added],
                **sides,
                valid=validation[:_WATCHED],
                out=arguments.out / f"{name}-{seed}",
                parent=arguments.parent,
                epochs=arguments.epochs,
                seed=seed,
                threads=1,
            ).model
            outputs.append(manyways.Translator(model, threads=1).translate(sources))
            seconds = time.process_time() - began
            print(f"seed {seed}, {name}: {len(added)} pairs, {words} words, {seconds:.0f} CPU s")
        by_chance, by_choice = manyways.score(references, *outputs).systems
        print(
            f"seed {seed}, on {len(sources)} pairs: chrF {by_chance.chrf:.2f} random and "
            f"{by_choice.chrf:.2f} selected (p = {by_choice.chrf_p_value:.3f}), "
            f"BLEU {by_chance.bleu:.2f} and {by_choice.bleu:.2f} (p = {by_choice.p_value:.3f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
