"""How often the server's detector names the language of a test sentence, with and without pairs."""

import argparse
from pathlib import Path

from manyways.markdown import markdown_table
from manyways.models.vocabulary import learn_vocabulary
from manyways.server.detection import Detector, Sample

# A folder, and the file ending and tag of each side. py3langid lacks Twi, Bambara and Wolof.
CORPORA = [
    ("bitext/tatoeba-id-en", {"id": "id", "en": "en"}),
    ("mafand/twi-en", {"twi": "tw", "en": "en"}),
    ("mafand/bam-fr", {"bam": "bm", "fr": "fr"}),
    ("mafand/wol-fr", {"wol": "wo", "fr": "fr"}),
]
THIRD_LANGUAGE = "bitext/tatoeba-nl-en/test.nl"
LINES, TRAINING_PAIRS, PIECES = 500, 2000, 4000


def lines_of(path: Path, count: int = LINES) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")[:-1][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, rows = parser.parse_args().data, []
    for name, tags in CORPORA:
        sides = {
            tag: lines_of(data / name / f"train.{end}", TRAINING_PAIRS) for end, tag in tags.items()
        }
        vocabulary = learn_vocabulary([line for side in sides.values() for line in side], PIECES)
        pieces = [each.decode(errors="ignore") for each in vocabulary.spellings if each[1:]]
        tests = {tag: lines_of(data / name / f"test.{end}") for end, tag in tags.items()}
        tests["other"] = lines_of(data / THIRD_LANGUAGE)
        for is_pure in (True, False):
            samples = {
                tag: Sample(own if is_pure else pieces, is_pure) for tag, own in sides.items()
            }
            detector, shares = Detector(samples), []
            for tag, lines in tests.items():
                found = [detector.rank(line, list(sides))[0][0] for line in lines]
                right = sum((each if each in sides else "other") == tag for each in found)
                shares.append(f"{right / len(lines):.1%}")
            rows.append([name, "pairs" if is_pure else "vocabulary", *shares])
    print(markdown_table(["Corpus", "Learnt from", "Source", "Target", "Dutch"], rows))


if __name__ == "__main__":
    main()
