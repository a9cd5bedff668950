"""`manyways.evaluate`: how well a model translates some pairs, and what it lacks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from manyways.corpus.pairs import Corpus
from manyways.corpus.reading import CorpusInput, read_corpus
from manyways.models.hub import open_model
from manyways.progress import counted, progress
from manyways.scoring.metrics import bleu, chrf, score, sentence_chrfs
from manyways.scoring.verdicts import (
    CAUTION,
    FIGURES,
    Band,
    band_of,
    doubts_in_words,
    meaning_in_words,
    scores_in_words,
)
from manyways.storage import PathLike
from manyways.terminal import terminal_table
from manyways.text.layout import Layout
from manyways.text.lexicon import words_of
from manyways.text.sentences import count_words
from manyways.text.spans import joined
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of
from manyways.translation.leakage import Leakage
from manyways.translation.model import Model
from manyways.translation.opening import open_engine
from manyways.translation.warnings import TranslationWarning

_WINDOW = 256
_MOST_UNKNOWN_WORDS, _MOST_WORST, _WORST_PRINTED = 20, 10, 5
_LENGTHS = {"1 to 5 words": 5, "6 to 10 words": 10, "11 to 20 words": 20, "21 to 40 words": 40}
_LONGEST = "over 40 words"
# A group is worth a remark if it has so many pairs, and a chrF that is lower by so much.
_LEAST_GROUP, _CLEAR_GAP = 20, 5


@dataclass(frozen=True)
class ScoredSentence:
    """A pair with the model's translation. `file` is empty for pairs that were given as data."""

    source: str
    reference: str
    translation: str
    chrf: float
    warnings: tuple[TranslationWarning, ...]
    file: str


@dataclass(frozen=True)
class GroupScore:
    """The scores of the pairs of one length, or of one file."""

    name: str
    pairs: int
    bleu: float
    chrf: float


@dataclass(frozen=True)
class UnknownWord:
    """A source word that training never saw, and how often the pairs have it."""

    word: str
    count: int


@dataclass(frozen=True)
class Evaluation:
    """A model's scores on some `pairs`, which it prints as a report.

    Pairs that it was `trained_on` are left out, unless all are. A margin is half the 95% interval.
    """

    bleu: float
    chrf: float
    bleu_margin: float
    chrf_margin: float
    pairs: int
    trained_on: int
    band: Band
    verdict: tuple[str, ...]
    unknown_share: float
    unknown_words: tuple[UnknownWord, ...]
    by_length: tuple[GroupScore, ...]
    by_file: tuple[GroupScore, ...]
    worst: tuple[ScoredSentence, ...]
    sentences: tuple[ScoredSentence, ...] = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

    def __str__(self) -> str:
        parts = list(self.verdict)
        for title, groups in (("By length", self.by_length), ("By file", self.by_file)):
            rows = [(g.name, f"{g.pairs:,}", f"{g.bleu:.1f}", f"{g.chrf:.1f}") for g in groups]
            if len(rows) > 1:
                parts.append(terminal_table([(title, "pairs", "BLEU", "chrF"), *rows], "<>>>"))
        if words := [f"{each.word} ({each.count})" for each in self.unknown_words]:
            parts.append(f"The commonest unknown words: {', '.join(words)}.")
        if self.worst:
            parts.append("The worst translations. Check that their references are right:")
        parts += (
            f"  source     {each.source}\n  reference  {each.reference}\n"
            f"  model      {each.translation}"
            for each in self.worst[:_WORST_PRINTED]
        )
        return "\n\n".join(parts)


def evaluate(
    model: PathLike,
    corpus: CorpusInput,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    prompt: str | None = None,
    glossary: PathLike | Mapping[str, str] | None = None,
    beam: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    encoding: str | None = None,
    columns: str | None = None,
) -> Evaluation:
    """Translate and score a corpus, without the pairs that the model was trained on."""
    folder = open_model(model, source_language, target_language, prompt)
    language = folder.languages.target
    pairs = read_corpus(
        corpus,
        source_language=source_language or folder.languages.source,
        target_language=target_language or language,
        encoding=encoding,
        columns=columns,
    )
    engine = open_engine(folder, glossary, beam, threads, device, encoding)
    leakage = Leakage(folder, engine.model, pairs)
    sentences = _scored_sentences(engine, leakage.scored)
    sources, references = list(leakage.scored.sources), list(leakage.scored.targets)
    (system,) = score(
        references, [s.translation for s in sentences], target_language=language
    ).systems
    scores = system.bleu, system.chrf
    unknown_share, unknown_words = _unknown_words(sentences, engine.model)
    copying = bleu(references, sources, language), chrf(references, sources)
    doubts = leakage.doubts(system.chrf, unknown_share)
    doubts = doubts or doubts_in_words(*scores, leakage.repeated_share(), copying)
    lengths = [_length_of(sentence.source) for sentence in sentences]
    by_length = _groups(sentences, lengths, [*_LENGTHS, _LONGEST], language)
    files = [sentence.file for sentence in sentences]
    by_file = _groups(sentences, files, list(filter(None, dict.fromkeys(files))), language)
    verdict = [
        f"On {counted(len(sentences), 'pair')}: {scores_in_words(*scores)}.",
        meaning_in_words(*scores, len(sentences), doubts),
        " ".join(leakage.notes()),
        " ".join(_lacks(unknown_share, [*by_length, *by_file], system.chrf)),
        "" if leakage.is_total else FIGURES,
        CAUTION,
    ]
    worst = sorted(dict.fromkeys(s for s in sentences if s.chrf < 100), key=lambda s: s.chrf)
    return Evaluation(
        *scores,
        bleu_margin=system.bleu_margin,
        chrf_margin=system.chrf_margin,
        pairs=len(sentences),
        trained_on=leakage.trained_on,
        band=band_of(*scores, doubts),
        verdict=tuple(filter(None, verdict)),
        unknown_share=unknown_share,
        unknown_words=unknown_words,
        by_length=by_length,
        by_file=by_file,
        worst=tuple(worst[:_MOST_WORST]),
        sentences=sentences,
    )


def _scored_sentences(engine: Engine, pairs: Corpus) -> tuple[ScoredSentence, ...]:
    files = np.full(len(pairs), "", object)
    for name, numbers in pairs.by_file().items():
        files[numbers] = name
    done = [(joined(job.best()), job.warnings) for job in _jobs(engine, pairs)]
    scores = sentence_chrfs(list(pairs.targets), [translation for translation, _ in done])
    return tuple(
        ScoredSentence(*pair, translation, own, warnings, file)
        for pair, (translation, warnings), own, file in zip(pairs, done, scores, files, strict=True)
    )


def _jobs(engine: Engine, pairs: Corpus) -> Iterator[Job]:
    follows = pairs.follows().tolist()
    with progress("Translating") as show:
        for start in range(0, len(pairs), _WINDOW):
            again, end = min(start, engine.context), min(start + _WINDOW, len(pairs))
            inputs = [
                TranslatorInput(segment_of(pairs.sources[number]), follows=follows[number])
                for number in range(start - again, end)
            ]
            yield from engine.start(inputs)()[again:]
            show(end / len(pairs), counted(end, "pair"))


def _unknown_words(
    sentences: Sequence[ScoredSentence], model: Model
) -> tuple[float, tuple[UnknownWord, ...]]:
    """The share of unknown words, and the commonest. Those that a reference copies don't count."""
    counts, total = Counter[str](), 0
    for sentence in sentences:
        words = words_of(model.profile.source.normalise(Layout.of([sentence.source]).text))
        copied = set(words_of(sentence.reference))
        counts.update(w.lower() for w in words if w not in copied and model.is_unknown(w))
        total += len(words)
    commonest = tuple(UnknownWord(*each) for each in counts.most_common(_MOST_UNKNOWN_WORDS))
    return counts.total() / max(total, 1), commonest


def _length_of(source: str) -> str:
    words = count_words(source)
    return next((name for name, most in _LENGTHS.items() if words <= most), _LONGEST)


def _groups(
    sentences: Sequence[ScoredSentence], labels: Sequence[str], names: Sequence[str], language: str
) -> tuple[GroupScore, ...]:
    sides: dict[str, list[tuple[str, str]]] = {name: [] for name in ("", *names)}
    for sentence, label in zip(sentences, labels, strict=True):
        sides[label].append((sentence.reference, sentence.translation))
    groups = []
    for name in filter(sides.get, names):
        references, translations = zip(*sides[name], strict=True)
        scores = bleu(references, translations, language), chrf(references, translations)
        groups.append(GroupScore(name, len(references), *scores))
    return tuple(groups)


def _lacks(unknown_share: float, groups: Sequence[GroupScore], overall: float) -> Iterator[str]:
    if unknown_share >= 0.01:
        yield (
            f"Training never saw {unknown_share:.0%} of the source's words. Pairs or a word list "
            "with the commonest of them help, and `corpus select` picks sentences to translate."
        )
    for group in groups:
        if group.pairs >= _LEAST_GROUP and group.chrf <= overall - _CLEAR_GAP:
            what = "sentences of " * (group.name in (*_LENGTHS, _LONGEST)) + group.name
            yield f"It does worse on {what} (chrF {group.chrf:.1f}), so more pairs like those help."
