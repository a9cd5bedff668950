"""The main job in miniature, offline: a paraphraser, a plain model, an SMRT model and a verdict."""

import random
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from manyways.errors import InputError
from manyways.formats.output import tsv_bytes
from manyways.paraphrasing.paraphrase import paraphrase
from manyways.progress import log
from manyways.scoring.metrics import score
from manyways.scoring.verdicts import describe_scores
from manyways.storage import PathLike, write_file
from manyways.translation.translator import Translator
from manyways.workflows.phrasebook import Phrase, phrasebook
from manyways.workflows.train import train

TRAINING_PAIRS, VALIDATION_PAIRS, TEST_PAIRS = 200, 60, 300
PARAPHRASES_OF_A_PHRASE = 2
SHOWN = 4
_RECIPE = {"width": 64, "feed_forward_width": 192, "encoder_layers": 2, "batch_tokens": 400}


def demo(*, out: PathLike | None = None, threads: int | None = None) -> str:
    """Run the demo and return its report. The corpus and models are kept only if `out` is given."""
    with ExitStack() as stack:
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        test = _write_corpus(folder)
        _train_models(folder, threads)
        return _compare(folder, test, threads)


def _write_corpus(folder: Path) -> list[Phrase]:
    """Write the files that a user would bring, and return the test sentences."""
    phrases, chance = phrasebook(), random.Random(1)
    seen = TRAINING_PAIRS + VALIDATION_PAIRS
    test, unused = phrases[seen : seen + TEST_PAIRS], phrases[seen + TEST_PAIRS :]
    pairs = [(phrase.spanish, chance.choice(phrase.english)) for phrase in phrases[:seen]]
    paraphrases = [
        (chance.choice(phrase.english), chance.choice(phrase.english))
        for phrase in phrases[:TRAINING_PAIRS] + unused
        for _ in range(PARAPHRASES_OF_A_PHRASE)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    _write_pairs(folder / "train.tsv", pairs[:TRAINING_PAIRS])
    _write_pairs(folder / "valid.tsv", pairs[TRAINING_PAIRS:])
    _write_pairs(folder / "paraphrases.tsv", (pair for pair in paraphrases if pair[0] != pair[1]))
    return test


def _write_pairs(path: Path, pairs: Iterable[tuple[str, str]]) -> None:
    content = tsv_bytes(pairs)
    if path.exists() and path.read_bytes() != content:
        raise InputError(f"{path} already exists. Choose another --out.")
    write_file(path, content)


def _train_models(folder: Path, threads: int | None) -> None:
    # The epochs end each run; the minutes only guard against a very slow machine.
    run = partial(train, target_language="en", recipe=_RECIPE, threads=threads, minutes=1)
    student = partial(
        run, folder / "train.tsv", source_language="es", valid=folder / "valid.tsv", epochs=60
    )
    log.info("1/3: a paraphraser, from English paraphrase pairs")
    teacher = folder / "paraphraser"
    run(folder / "paraphrases.tsv", source_language="en", out=teacher, epochs=8, minutes=1.5)
    log.info("\n2/3: a plain translator, from Spanish-English pairs")
    student(out=folder / "plain")
    log.info("\n3/3: an SMRT translator, from the same pairs and the paraphraser")
    student(out=folder / "smrt", paraphraser=teacher)
    log.info("")


def _compare(folder: Path, test: list[Phrase], threads: int | None) -> str:
    sources = [phrase.spanish for phrase in test]
    outputs = {
        name: Translator(folder / name, threads=threads).translate(sources)
        for name in ("plain", "smrt")
    }
    first, *others = zip_longest(*(phrase.english for phrase in test), fillvalue="")
    scores = score(first, *outputs.values(), more_references=others)
    named = (
        replace(system, name=name) for system, name in zip(scores.systems, outputs, strict=True)
    )

    example = max(test, key=lambda phrase: len(phrase.english)).english[0]
    (samples,) = paraphrase(folder / "paraphraser", example, samples=12, threads=threads)
    lines = [f'The paraphraser on "{example}":']
    lines += [f"  {sample}" for sample in list(dict.fromkeys(samples))[:SHOWN]]
    lines += ["", "The first test sentences, which no model has seen:"]
    for number, source in enumerate(sources[:SHOWN]):
        lines += [f"  {source}", *(f"    {name:6} {out[number]}" for name, out in outputs.items())]
    lines += [
        "",
        "Scores on the synthetic phrasebook, against all its right translations.",
        "They show how the tools work, not how well real text is translated.",
        describe_scores(replace(scores, systems=tuple(named))),
        "",
        "Now with your own files, data/train.xx and data/train.en:",
        "  manyways train data/train --from xx --to en --out my-model",
    ]
    return "\n".join(lines)
