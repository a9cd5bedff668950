"""How well sentences are aligned, at what cost, and how well misaligned pairs are found."""

import argparse
import json
import logging
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import manyways
from manyways.text.typography import clean

MAFAND = ("lug-en", "twi-en", "yor-en", "bam-fr", "wol-fr")
Pair = tuple[str, str]


def lines(path: Path) -> list[str]:
    return [clean(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]


def written(folder: Path, sides: tuple[list[str], list[str]]) -> list[Path]:
    paths = [folder / "first.txt", folder / "second.txt"]
    for path, side in zip(paths, sides, strict=True):
        path.write_text("".join(f"{line}\n" for line in side), encoding="utf-8")
    return paths


def languages(name: str) -> dict[str, str]:
    return dict(zip(("source_language", "target_language"), name.split("-")[-2:], strict=True))


def bitext(data: Path, name: str, part: str) -> list[Pair]:
    sides = (lines(data / "mafand" / name / f"{part}.{tag}") for tag in name.split("-"))
    return [pair for pair in zip(*sides, strict=True) if all(pair)]


def matches(alignment: manyways.Alignment, gold: list[Pair]) -> Counter[str]:
    """A link is right only if it has exactly the sentences of a gold link."""
    pairs = Counter(pair[:2] for pair in alignment.pairs)
    alone = Counter(pair[:2] for pair in alignment.left_out if not all(pair[:2]))
    return Counter(
        gold=sum(map(all, gold)),
        pairs=pairs.total(),
        right=(pairs & Counter(gold)).total(),
        alone=alone.total(),
        right_alone=(alone & Counter(gold)).total(),
    )


def report(name: str, counts: Counter[str]) -> None:
    recall, cells = counts["right"] / counts["gold"], []
    for alone in (0, 1):
        right = counts["right"] + alone * counts["right_alone"]
        precision = right / (counts["pairs"] + alone * counts["alone"])
        cells.append(f"precision {precision:.3f}, F1 {2 / (1 / precision + 1 / recall):.3f}")
    print(f"{name}: recall {recall:.3f}, {cells[0]}; with one-sided links {cells[1]}")


def text_berg(data: Path, part: str) -> None:
    counts = Counter[str]()
    for links in sorted((data / "alignment").glob("dev.defr" if part == "valid" else "test*.defr")):
        paths = [links.with_suffix(ending) for ending in (".de", ".fr")]
        sides = [lines(path) for path in paths]
        gold = [
            tuple(
                " ".join(side[number] for number in json.loads(numbers))
                for side, numbers in zip(sides, link.split(":"), strict=True)
            )
            for link in lines(links)
        ]
        counts += matches(manyways.align_documents(*paths, **languages("de-fr")), gold)
    report("Text+Berg", counts)


def with_gaps(pairs: list[Pair], chance: random.Random) -> list[Pair]:
    """Each side loses a tenth of its sentences at random, and one passage of a twentieth."""
    sides, length = [], len(pairs) // 20
    for side in zip(*pairs, strict=True):
        start = chance.randrange(len(pairs) - length)
        lost = (start <= n < start + length or chance.random() < 0.1 for n in range(len(pairs)))
        sides.append(["" if is_lost else text for text, is_lost in zip(side, lost, strict=True)])
    return [pair for pair in zip(*sides, strict=True) if any(pair)]


def documents(gold: list[Pair]) -> tuple[list[str], list[str]]:
    return [source for source, _ in gold if source], [target for _, target in gold if target]


def removed(data: Path, part: str) -> None:
    for name in MAFAND:
        pairs = bitext(data, name, part)
        for size in (len(pairs), 100):
            counts, chance = Counter[str](), random.Random(0)
            for start in range(0, len(pairs) - size + 1, size):
                gold = with_gaps(pairs[start : start + size], chance)
                with tempfile.TemporaryDirectory() as folder:
                    paths = written(Path(folder), documents(gold))
                    counts += matches(manyways.align_documents(*paths, **languages(name)), gold)
            report(f"{name}, {size:,} sentences", counts)


def short(data: Path, part: str) -> None:
    """How often a few sentences give pairs with their translation, and with unrelated ones."""
    for size in (3, 5, 10):
        paired, chance = Counter[bool](), random.Random(0)
        for name in MAFAND:
            pairs = bitext(data, name, part)
            for is_related in (True, False) * 10:
                start = chance.randrange(len(pairs) // 2 - size)
                other = start if is_related else start + len(pairs) // 2
                sides = documents(pairs[start:][:size])[0], documents(pairs[other:][:size])[1]
                with tempfile.TemporaryDirectory() as folder, suppress(manyways.InputError):
                    manyways.align_documents(*written(Path(folder), sides), **languages(name))
                    paired[is_related] += 1
        print(f"{size} sentences, of 50: {paired[True]} related, {paired[False]} unrelated")


def cost(data: Path, _part: str) -> None:
    sides = (lines(data / "wmt-en-de/train" / f"europarl-head.{tag}") for tag in ("en", "de"))
    more = (lines(data / "wmt-en-de/train" / f"europarl-docs.{tag}") for tag in ("en", "de"))
    pairs = [*zip(*sides, strict=True), *zip(*more, strict=True)]
    for size in (2500, 5000, 10_000, 20_000):
        gold = with_gaps(pairs[: round(size / 0.855)], random.Random(0))
        with tempfile.TemporaryDirectory() as folder:
            paths, output = written(Path(folder), documents(gold)), Path(folder, "pairs.tsv")
            command = [sys.executable, "-m", "manyways", "corpus", "align", *paths, "-o", output]
            process = subprocess.Popen(
                [*command, "--from=en", "--to=de"], stderr=subprocess.DEVNULL
            )
            usage = os.wait4(process.pid, 0)[2]
            found = list(manyways.read_corpus(output, **languages("en-de")))
        f1 = 2 * (Counter(found) & Counter(gold)).total() / (len(found) + sum(map(all, gold)))
        print(
            f"{size:,} sentences: {usage.ru_utime + usage.ru_stime:.1f} s of CPU time, "
            f"{usage.ru_maxrss / 1024:.0f} MB, F1 {f1:.3f}"
        )


def shuffled(data: Path, _part: str) -> None:
    for name in MAFAND:
        pairs, chance = bitext(data, name, "train"), random.Random(0)
        chosen, mixed = chance.sample(range(len(pairs)), len(pairs) // 10), list(pairs)
        for place, other in zip(chosen, chosen[1:] + chosen[:1], strict=True):
            mixed[place] = pairs[place][0], pairs[other][1]
        doubted = {p.line - 1 for p in manyways.inspect_corpus(mixed, **languages(name)).doubtful}
        before = {p.line - 1 for p in manyways.inspect_corpus(pairs, **languages(name)).doubtful}
        others, lost = len(pairs) - len(chosen), doubted - set(chosen)
        print(
            f"{name}: {len(doubted & set(chosen)) / len(chosen):.1%} of the shuffled found, "
            f"{len(lost) / others:.2%} of the others lost, {len(lost - before) / others:.2%} only "
            f"after shuffling; {len(before)} of {len(pairs):,} doubted before"
        )


def main() -> None:
    measures = {
        "text-berg": text_berg,
        "removed": removed,
        "short": short,
        "cost": cost,
        "shuffled": shuffled,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with alignment, mafand and wmt-en-de")
    parser.add_argument("measures", nargs="+", choices=measures)
    parser.add_argument("--part", choices=("valid", "test"), default="valid", help="tune on valid")
    arguments = parser.parse_args()
    logging.getLogger("manyways").setLevel(logging.ERROR)
    # A child's peak memory starts from its parent's, which the other measures raise.
    for name in sorted(arguments.measures, key=lambda name: name != "cost"):
        measures[name](arguments.data, arguments.part)


if __name__ == "__main__":
    main()
