"""How `format-1` was written, by commit 1216b4c, from the synthetic phrasebook.

Run it in an empty folder. It is here as a record: never write those files again with later code.
"""

import os
import shutil
from pathlib import Path
from unittest import mock

from manyways.corpus.languages import LanguagePair

import manyways
from manyways.corpus.pairs import Corpus
from manyways.server.corrections import Corrections
from manyways.training.loop import Trainer
from manyways.workflows.phrasebook import phrasebook

RECIPE = {"width": 8, "feed_forward_width": 16, "heads": 2, "encoder_layers": 1}
RECIPE |= {"decoder_layers": 1, "vocabulary_size": 400, "batch_tokens": 100, "precision": "float32"}
STUDENT = RECIPE | {"smrt_paths": 1, "validate_every": 5, "averaged_checkpoints": 1}
PLAN = f"""seeds = [1]

[corpora.phrases]
train = "pairs.tsv"
test = "test.tsv"
from = "es"
to = "en"

[methods.plain]
epochs = 1
recipe = {{ {", ".join(f"{key} = {value!r}" for key, value in RECIPE.items())} }}
"""


def write_pairs(name, pairs):
    Path(name).write_text("".join(f"{a}\t{b}\n" for a, b in pairs), encoding="utf-8")


def stop_at_update_12(trainer, *arguments, update=Trainer._update):
    if trainer.state.update == 12:
        raise KeyboardInterrupt
    update(trainer, *arguments)


def main():
    os.environ["MANYWAYS_CACHE"] = "cache"
    phrases = phrasebook()
    pairs = [(phrase.spanish, phrase.english[0]) for phrase in phrases]
    write_pairs("pairs.tsv", pairs[:40])
    write_pairs("test.tsv", pairs[-10:])
    reworded = (phrase.english[:2] for phrase in phrases[:100] if len(phrase.english) > 1)
    options = {"target_language": "en", "threads": 1}
    teacher = Corpus.of(reworded)
    manyways.train(teacher, source_language="en", out="teacher", recipe=RECIPE, epochs=9, **options)

    options |= {"source_language": "es", "paraphraser": "teacher", "recipe": STUDENT, "epochs": 4}
    with mock.patch.object(Trainer, "_update", stop_at_update_12):
        try:
            manyways.train("pairs.tsv", out="unfinished", **options)
        except KeyboardInterrupt:
            shutil.copytree("unfinished", "finished")
    manyways.train("pairs.tsv", out="finished", **options)

    Corrections("corrections.jsonl").add(LanguagePair("es", "en"), pairs[40:46])
    Path("plan.toml").write_text(PLAN, encoding="utf-8")
    manyways.experiment("plan.toml", out="experiment", threads=1)
    for path in list(Path().rglob("*")):
        is_report = path.parent.name == "experiment" and path.is_file()
        if path.name == "model":
            shutil.rmtree(path)
        elif is_report or path.suffix in (".svg", ".md") or path.name.endswith(".lock"):
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
