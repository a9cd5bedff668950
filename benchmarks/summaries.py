"""Our summaries beside the published ones, on the same games and with one extractor."""

import argparse
import json
import tempfile
from pathlib import Path

import manyways
from manyways.formats.lines import TextFile
from manyways.summaries.extractor import Extractor
from manyways.summaries.reading import read_tables
from manyways.summaries.tuples import content_scores, read_tuples

PUBLISHED = ("template", "ed_cc", "hier", "macro")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rotowire", type=Path, help="the folder with rebuilt, text and tuples")
    parser.add_argument("extractor")
    parser.add_argument("outputs", nargs="*", help="summaries of rebuilt/test.jsonl")
    arguments = parser.parse_args()
    games = arguments.rotowire / "rebuilt" / "test.jsonl"
    lines = [json.loads(game)["line"] for game in games.read_bytes().splitlines()]
    tables = read_tables(games, "en")
    facts = Extractor(arguments.extractor).facts([table.summary("en") for table in tables], tables)
    theirs = read_tuples(TextFile(arguments.rotowire / "tuples" / "pdl2019.test.txt"))
    agreement = content_scores(
        [theirs[line] for line in lines], [[fact.cell for fact in own] for own in facts]
    )
    precision, recall = agreement.cs_precision, agreement.cs_recall
    f1 = 2 * precision * recall / (precision + recall)
    print(f"Against the 2019 extractor: P {precision:.1f}, R {recall:.1f}, F1 {f1:.1f}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for name in PUBLISHED:
            texts = list(TextFile(arguments.rotowire / "text" / f"test.{name}.txt"))
            Path(folder, name).write_text("\n".join(texts[n] for n in lines), encoding="utf-8")
        outputs = [*(Path(folder, name) for name in PUBLISHED), *arguments.outputs]
        scores = manyways.score_summaries(games, *outputs, extractor=arguments.extractor, threads=1)
    print(str(scores).replace(f"{folder}/", ""))


if __name__ == "__main__":
    main()
