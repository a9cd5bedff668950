"""From two documents to sentence pairs, each with a score, and what is left out and why."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from manyways.corpus.folders import format_in_corpus
from manyways.corpus.link_model import Links, Sentence
from manyways.corpus.pairs import Corpus
from manyways.corpus.report import MAX_SIDE_CHARACTERS, FileReport, Findings, summary
from manyways.corpus.sentence_alignment import link_sentences
from manyways.corpus.wrong_language import WRONG_LANGUAGE, in_wrong_language
from manyways.errors import InputError
from manyways.formats.document import Unit, text_of
from manyways.formats.lines import TextFile
from manyways.formats.paragraphs import looks_wrapped
from manyways.formats.table import TEXT, Format, open_document
from manyways.text.languages import LanguagePair, is_unspaced
from manyways.text.lexicon import words_of
from manyways.text.sentences import count_words, has_letters, learn_abbreviations, sentence_spans
from manyways.text.spans import Code

MIN_SCORE = 0.5
# With more words than this, a text that is the same on both sides is no mere name.
_LONGEST_NAME = 4
# With a sentence on each line, no more of the lines seem to hold several, or are blank.
_SEVERAL_SENTENCES, _BLANK_LINES = 0.25, 0.1
# Fewer sentences may fit those of an unrelated document by chance.
_FEWEST_TO_JUDGE = 8


class AlignedPair(NamedTuple):
    """Sentences that translate each other. `score` is the estimated probability that they do.

    `line` is the number of its first sentence in the source, or of its key's line. A pair that is
    left out has a `reason`. One side is empty if the other document lacks the sentence.
    """

    source: str
    target: str
    score: float
    file: str
    line: int
    reason: str | None = None


@dataclass(frozen=True)
class Alignment:
    """The pairs of some documents and what was left out, in order. As text, a report of each."""

    pairs: list[AlignedPair]
    left_out: list[AlignedPair]
    files: list[FileReport]

    def __str__(self) -> str:
        return summary(self.files)


Documents = tuple[list[Sentence], list[Sentence]]


def read_documents(files: Sequence[TextFile], languages: LanguagePair) -> Documents:
    """The sentences of two documents. Texts with a sentence on each line keep their lines."""
    formats = [format_in_corpus(file, languages) for file in files]
    both = languages, languages.reversed()
    units = [_units(*own) for own in zip(files, formats, both, strict=True)]
    blank = sum(not unit.text for side in units for unit in side)
    units = [[unit for unit in side if unit.text] for side in units]
    cut = [_sentences(own, pair.source) for own, pair in zip(units, both, strict=True)]
    several, lines = sum(len(own) > 1 for side in cut for own in side), sum(map(len, cut))
    are_paragraphs = several > _SEVERAL_SENTENCES * lines or blank > _BLANK_LINES * lines

    def sentences(side: int) -> Iterator[Sentence]:
        for number, (unit, own) in enumerate(zip(units[side], cut[side], strict=True)):
            is_cut = (
                are_paragraphs or formats != [TEXT, TEXT] or len(unit.text) > MAX_SIDE_CHARACTERS
            )
            yield from own if is_cut else [Sentence(unit.text, number)]

    return list(sentences(0)), list(sentences(1))


def _units(file: TextFile, found: Format, languages: LanguagePair) -> list[Unit]:
    if found.pairs and not found.two_files:
        raise InputError(f"{file} is {found.title}, which has pairs already. Use `corpus show`.")
    if not found.document:
        raise InputError(f"{file} is {found.title}, which cannot be read. Save it as text or Word.")
    name = "paragraphs" if found is TEXT and looks_wrapped(list(file)) else found.name
    units = open_document(file, languages, name).units
    if not any(unit.text for unit in units):
        raise InputError(f"{file} has no text. Name a document that has some.")
    return units


def _sentences(units: list[Unit], language: str) -> list[list[Sentence]]:
    """The sentences of each unit. Those of a subtitle share its time by their lengths."""
    abbreviations, found = learn_abbreviations([unit.text for unit in units]), []
    for number, unit in enumerate(units):
        texts = [
            text[start:end].strip()
            for text in _turns(unit)
            for start, end in sentence_spans(text, language, abbreviations)
        ]
        times: Iterable[tuple[float, float] | None] = [None] * len(texts)
        if unit.times:
            bounds = np.cumsum([0, *map(len, texts)])
            times = pairwise(np.interp(bounds, (0, bounds[-1]), unit.times).tolist())
        found.append([Sentence(text, number, own) for text, own in zip(texts, times, strict=True)])
    return found


def _turns(unit: Unit) -> list[str]:
    """A unit's text or, in a subtitle, what each speaker says, without the dash before it."""
    if not unit.times:
        return [unit.text]
    groups = groupby(unit.source, lambda part: isinstance(part, Code) and part.gap == "stop")
    return [text for is_dash, parts in groups if not is_dash and (text := text_of(list(parts)))]


def read_all_documents(
    files: Sequence[tuple[TextFile, TextFile]], languages: LanguagePair, guessed: Container[Path]
) -> list[tuple[FileReport, Documents | None]]:
    """A report and the sentences for each pair of files. One that cannot be read stops nothing.

    The sources whose paths are among the `guessed` have partners of unlike names.
    """
    found: list[tuple[FileReport, Documents | None]] = []
    for both in files:
        report = FileReport(f"{both[0]} and {both[1]}", findings=Findings("sentence"))
        try:
            documents = read_documents(both, languages)
            if both[0].path in guessed and min(map(len, documents)) < _FEWEST_TO_JUDGE:
                raise InputError(
                    "Their names differ, and they are too short to show that one translates the "
                    "other. If it does, name the two alike."
                )
            found.append((report, documents))
        except InputError as error:
            report.left_out = str(error)
            found.append((report, None))
    return found


def aligned_documents(
    documents: Sequence[tuple[FileReport, Documents | None]],
    languages: LanguagePair,
    known: Corpus | None = None,
    min_score: float = MIN_SCORE,
) -> Iterator[tuple[FileReport, list[AlignedPair]]]:
    """The completed report of each pair of documents, and all its pairs, kept or not."""
    readable = [both for _, both in documents if both]
    links = iter(link_sentences(readable, known) if readable else ())
    found = [
        list(_pairs(report.name, both, next(links), languages, min_score)) if both else []
        for report, both in documents
    ]
    kept = Corpus.of(pair[:2] for pairs in found for pair in pairs if not pair.reason)
    is_foreign = iter(in_wrong_language(kept, languages))
    for (report, both), pairs in zip(documents, found, strict=True):
        pairs[:] = (
            pair._replace(reason=WRONG_LANGUAGE) if not pair.reason and next(is_foreign) else pair
            for pair in pairs
        )
        for pair in pairs:
            if pair.reason:
                report.findings.note(f"left out, {pair.reason}", pair.line)
        report.pairs = sum(not pair.reason for pair in pairs)
        if both and not report.pairs:
            report.left_out = "No sentence of one seems to translate a sentence of the other."
        yield report, pairs


def _pairs(
    name: str, documents: Documents, links: Links, languages: LanguagePair, min_score: float
) -> Iterator[AlignedPair]:
    """The links of the best path, and each sentence that is in none of them."""
    spaces = ["" if is_unspaced(tag) else " " for tag in (languages.source, languages.target)]
    path, done = links.best_path(), [0, 0]
    sizes = [len(side) for side in documents]
    runs = zip(path.starts.tolist(), path.ends.tolist(), path.chances.tolist(), strict=True)
    for starts, ends, score in (*runs, (sizes, sizes, 0.0)):
        for number in range(done[0], starts[0]):
            text = documents[0][number].text
            yield AlignedPair(text, "", 0.0, name, number + 1, "only in the source")
        for number in range(done[1], starts[1]):
            text = documents[1][number].text
            yield AlignedPair("", text, 0.0, name, number + 1, "only in the target")
        source, target = (
            spaces[side].join(own.text for own in documents[side][starts[side] : ends[side]])
            for side in (0, 1)
        )
        if source:
            reason = "doubtful" if score < min_score else _fault(source, target)
            yield AlignedPair(source, target, round(score, 3), name, starts[0] + 1, reason)
        done = ends


def _fault(source: str, target: str) -> str | None:
    if max(len(source), len(target)) > MAX_SIDE_CHARACTERS:
        return f"a side is too long (over {MAX_SIDE_CHARACTERS:,} characters)"
    if not (has_letters(source) and has_letters(target)):
        return "no letters"
    # A paragraph that was left as it was may still get its quotation marks and headings translated.
    words = [
        [word for word in words_of(text) if not word[0].isupper()] for text in (source, target)
    ]
    if source == target:
        is_copy = count_words(source) > _LONGEST_NAME or any(map(str.islower, words[0]))
    else:
        is_copy = words[0] == words[1] and sum(map(str.isalpha, words[0])) > _LONGEST_NAME
    return "untranslated" if is_copy else None
