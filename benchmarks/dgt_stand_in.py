"""Files in the DGT task's form, whose German summaries are machine-translated by t5-small.

No score on them can be compared with the task's. It goes on where it stopped.
"""

import argparse
import json
import re
from itertools import accumulate
from pathlib import Path

import manyways
from manyways.summaries.words import sentences_of

# The sizes of the task's own sets.
PARALLEL_GAMES, VALID_GAMES, TEST_GAMES = 242, 20, 241
_NO_SPACE = re.compile(r" (?=[.,!?;:)]|'|n't)|(?<=\() ")
_TOKEN = re.compile(r"(?:\w\.){2,}|\d+(?:[.,]\d+)+|\w+(?:'\w+)?|\S")


def with_german(game: dict, translator: manyways.Translator) -> dict:
    english = sentences_of(" ".join(game.pop("summary")), "en")
    plain = [_NO_SPACE.sub("", sentence).replace(" - ", "-") for sentence in english]
    german = [_TOKEN.findall(sentence) for sentence in translator.translate(plain)]
    for label, sentences in (("en", [each.split() for each in english]), ("de", german)):
        game[f"summary_{label}"] = [token for tokens in sentences for token in tokens]
        game[f"sentence_end_index_{label}"] = list(accumulate(map(len, sentences)))
    return game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rebuilt", type=Path, help="the folder with valid.jsonl and test.jsonl")
    parser.add_argument("out", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    languages = {"source_language": "en", "target_language": "de"}
    translator = manyways.Translator(
        "google-t5/t5-small", **languages, beam=1, threads=arguments.threads
    )
    training, test = (
        list(map(json.loads, (arguments.rebuilt / name).read_bytes().splitlines()))
        for name in ("valid.jsonl", "test.jsonl")
    )
    tested = {(game["day"], game["home_name"]) for game in test}
    training = [game for game in training if (game["day"], game["home_name"]) not in tested]
    parts = {
        "test": test[:TEST_GAMES],
        "valid": training[:VALID_GAMES],
        "train": training[VALID_GAMES:][:PARALLEL_GAMES],
    }
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, games in parts.items():
        if not (path := arguments.out / f"{name}.json").exists():
            translated = [with_german(game, translator) for game in games]
            path.write_text(json.dumps(translated, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    main()
