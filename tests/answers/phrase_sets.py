"""Answer sets from the synthetic phrasebook, whose first wording is the commonest."""

import manyways
from tests.support import MICRO, PHRASES

SETS = [(phrase.spanish, phrase.english) for phrase in PHRASES if len(phrase.english) > 1]
NEW_SETS = SETS[-40:]


def write_sets(path, sets, weights=True, most=None):
    blocks = []
    for number, (prompt, answers) in enumerate(sets):
        total = sum(1 / rank for rank in range(1, len(answers) + 1))
        lines = [
            f"{answer}|{1 / rank / total}" if weights else answer
            for rank, answer in enumerate(answers[:most], 1)
        ]
        blocks.append("\n".join([f"p{number}|{prompt}", *lines, ""]))
    path.write_text("\n".join(blocks), encoding="utf-8")
    return path


def train_answers(gold, out, **options):
    usual = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    return manyways.train_answers(gold, out=out, recipe=MICRO, **usual | options)
