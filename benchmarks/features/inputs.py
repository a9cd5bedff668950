"""The files that the features are timed on, cut from public data when they are first needed."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import cycle, islice
from pathlib import Path

import docx
import polib

from manyways.formats.lines import TextFile
from manyways.formats.spreadsheets import write_sheet

# As small as a network can be, so that it hides no other cost of training.
SMALLEST = """size = "tiny"
width = 16
feed_forward_width = 16
heads = 1
encoder_layers = 1
decoder_layers = 1
vocabulary_size = 1000
batch_tokens = 4000
"""
_CUE = "{0}\n00:{1:02}:{2:02},000 --> 00:{1:02}:{2:02},900\n{3}\n"
_UNIT = '<tu><tuv xml:lang="sw"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}</seg></tuv></tu>'


@dataclass(frozen=True)
class Inputs:
    """Inputs of `size` units. `inputs["name.ending"]` is what the method `name` writes."""

    data: Path
    folder: Path
    size: int

    def __getitem__(self, name: str) -> Path:
        path = self.folder / f"{self.size}-{name}"
        if not path.exists():
            lines = getattr(self, name.partition(".")[0])(path)
            if lines is not None:
                path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    def _lines(self, name: str) -> list[str]:
        return list(islice(TextFile(self.data / name), self.size))

    def _pairs(self, prefix: str, language: str) -> list[tuple[str, str]]:
        """Take a corpus's first pairs. Where it runs out it is repeated, with a number added."""
        sides = (self._lines(f"bitext/{prefix}.{own}") for own in (language, "en"))
        pairs = list(zip(*sides, strict=True))
        return [
            (f"{source} {copy}", f"{target} {copy}")
            if (copy := n // len(pairs))
            else (source, target)
            for n, (source, target) in enumerate(islice(cycle(pairs), self.size))
        ]

    def recipe(self, _: Path) -> Iterable[str]:
        return [SMALLEST]

    def news(self, path: Path) -> Iterable[str] | None:
        """Swahili and English news, as TSV, TMX or a workbook."""
        pairs = self._pairs("globalvoices-sw-en/train", "sw")
        if path.suffix == ".xlsx":
            with path.open("wb") as stream:
                return write_sheet(stream, [("sw", 60), ("en", 60)], pairs)
        if path.suffix == ".tmx":
            units = (_UNIT.format(*map(escape, pair)) for pair in pairs)
            return ['<tmx version="1.4"><body>', *units, "</body></tmx>"]
        return ["sw\ten", *map("\t".join, pairs)]

    def article(self, path: Path) -> Iterable[str]:
        """One side of that news. The English lacks every twentieth sentence."""
        sources, targets = zip(*self._pairs("globalvoices-sw-en/train", "sw"), strict=True)
        return (
            sources if path.suffix == ".sw" else [t for n, t in enumerate(targets) if n % 20 != 9]
        )

    def dutch(self, _: Path) -> Iterable[str]:
        return ["nl\ten", *map("\t".join, self._pairs("tatoeba-nl-en/train", "nl"))]

    def indonesian(self, _: Path) -> Iterable[str]:
        return ["id\ten", *map("\t".join, self._pairs("globalvoices-id-en/train", "id"))]

    def test(self, _: Path) -> Iterable[str]:
        return ["id\ten", *map("\t".join, self._pairs("tatoeba-id-en/test", "id"))]

    def english(self, _: Path) -> Iterable[str]:
        return self._lines("bitext/tatoeba-nl-en/train.en")

    def text(self, path: Path) -> Iterable[str] | None:
        """Short Indonesian sentences, each once, in the format that the ending names."""
        every = dict.fromkeys(TextFile(self.data / "bitext/tatoeba-id-en/train.id"))
        lines = list(islice(every, self.size))
        match path.suffix:
            case ".html":
                return ["<!doctype html>", *(f"<p><b>{escape(line)}</b></p>" for line in lines)]
            case ".md":
                return ["# Kalimat\n", *(f"- {line}" for line in lines)]
            case ".srt":
                return [_CUE.format(n, *divmod(n, 60), line) for n, line in enumerate(lines, 1)]
            case ".json":
                return [json.dumps({f"key{n}": line for n, line in enumerate(lines)}, indent=2)]
            case ".po":
                catalogue = polib.POFile()
                catalogue.extend(polib.POEntry(msgid=line) for line in lines)
                return [str(catalogue)]
            case ".docx":
                document = docx.Document()
                for line in lines:
                    document.add_paragraph(line)
                return document.save(str(path))
            case ".xlsx":
                with path.open("wb") as stream:
                    return write_sheet(stream, [("id", 60), ("en", 60)], zip(lines))
        return lines

    def scored(self, path: Path) -> Iterable[str]:
        """WMT's references (`scored.0`), and two machine translations of each (`.1` and `.2`)."""
        outputs = defaultdict(list)
        for line in TextFile(self.data / "paraphrase-en/wmt-mt-vs-ref.tsv"):
            output, reference = line.split("\t")
            outputs[reference].append(output)
        rows = ([reference, *own] for reference, own in outputs.items() if len(own) > 1)
        return [row[int(path.suffix[1:])] for row in islice(rows, self.size)]

    def plan(self, _: Path) -> Iterable[str]:
        corpus = f"train = '{Inputs(self.data, self.folder, 300)['dutch.tsv'].name}'"
        return [
            f"seeds = {list(range(1, self.size + 1))}",
            *("[corpora.dutch]", corpus, 'from = "nl"', 'to = "en"'),
            *("[methods.smallest]", "epochs = 1", "[methods.smallest.recipe]", SMALLEST),
        ]

    def sets(self, part: str) -> list[list[str]]:
        """STAPLE's Hungarian sets, each as its prompt's line and its answers' lines."""
        text = TextFile(self.data / f"staple/en_hu/trainpart-{part}.en_hu.gold.txt").text()
        return [own.splitlines() for own in text.strip().split("\n\n")[: self.size]]

    def gold(self, path: Path) -> Iterable[str]:
        return [line for own in self.sets(path.suffix[1:]) for line in (*own, "")]

    def given(self, _: Path) -> Iterable[str]:
        """The prompts of `gold.b`, each with its likeliest answer."""
        return [f"{prompt}\n{best.rpartition('|')[0]}\n" for prompt, best, *_ in self.sets("b")]

    def learner(self, _: Path) -> Iterable[str]:
        """Those answers, each without its fifth character."""
        return [best[:4] + best.rpartition("|")[0][5:] for _, best, *_ in self.sets("b")]

    def games(self, path: Path) -> Iterable[str]:
        """RotoWire's games, from the part that the name has, as in `games.valid.jsonl`."""
        return self._lines(f"rotowire/rebuilt/{path.suffixes[0][1:]}.jsonl")

    def summaries(self, _: Path) -> Iterable[str]:
        """A published system's summaries of the test games."""
        every = list(TextFile(self.data / "rotowire/text/test.ed_cc.txt"))
        return [every[json.loads(game)["line"]] for game in TextFile(self["games.test.jsonl"])]
