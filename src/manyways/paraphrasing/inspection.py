"""Whether a teacher is any good for a text, judged from paths sampled as for a bank."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from manyways.corpus.pairs import Texts
from manyways.errors import InputError
from manyways.formats.lines import clean
from manyways.paraphrasing.fidelity import Facts
from manyways.paraphrasing.lattice import lattice_svg
from manyways.paraphrasing.paraphrase import sampling_recipe
from manyways.paraphrasing.paths import Paths
from manyways.paraphrasing.sampling import PathSampler, SamplingSettings
from manyways.paraphrasing.teacher import Teacher, open_teacher
from manyways.progress import counted
from manyways.storage import PathLike
from manyways.terminal import terminal_table
from manyways.text.sentences import has_letters
from manyways.training.hardware import Hardware

MOST_SENTENCES = 200
# Rules of thumb for the verdict.
_MOST_COPIES, _LEAST_FAITHFUL, _LEAST_KEPT_WORDS, _LEAST_COVERED = 0.7, 0.5, 0.5, 0.8
_EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class ParaphraserReport:
    """How well a teacher paraphrases a text.

    Shares run from 0 to 1, and are None where no sentence had such a thing to keep.

    `lattice` is an SVG picture of the first sentence's first path.
    """

    sentences: int
    samples: int
    covered: float
    copies: float
    distinct_wordings: float
    words_kept: float
    names_kept: float | None
    numbers_kept: float | None
    negation_kept: float | None
    faithful: float
    examples: dict[str, list[str]]
    lattice: str

    def __str__(self) -> str:
        shares = {
            "Sentences that it can spell": self.covered,
            "Samples that only copy": self.copies,
            "Words kept": self.words_kept,
            "Names kept": self.names_kept,
            "Numbers kept": self.numbers_kept,
            "Negation kept": self.negation_kept,
            "Samples that training would use": self.faithful,
        }
        lines = [f"{counted(self.sentences, 'sentence')}, {counted(self.samples, 'sample')} each"]
        rows = [(f"  {name}", "-" if x is None else f"{x:.0%}") for name, x in shares.items()]
        rows.append(("  New wordings of a sentence", f"{self.distinct_wordings:.1f}"))
        lines += [terminal_table(rows, "<>"), ""]
        for sentence, wordings in self.examples.items():
            lines += [sentence, *(f"  {wording}" for wording in wordings)]
        return "\n".join([*lines, "", self._verdict()])

    def _verdict(self) -> str:
        if self.faithful < _LEAST_FAITHFUL or self.words_kept < _LEAST_KEPT_WORDS:
            return "It often changes the meaning. Train it longer, or on text more like this."
        if self.copies > _MOST_COPIES:
            return "It mostly copies, so it will teach little. Try a higher --temperature."
        if self.covered < _LEAST_COVERED:
            return "It lacks letters of this text, and will leave many sentences as they are."
        return "It rewords, and keeps what can be counted. Read the samples for the rest."


def judge_paraphraser(
    model: PathLike,
    lines: str | Iterable[str],
    *,
    samples: int = 5,
    top_k: int | None = None,
    temperature: float | None = None,
    seed: int = 1,
    language: str | None = None,
    prompt: str | None = None,
    threads: int | None = None,
) -> ParaphraserReport:
    """Judge by up to 200 of the lines, which stand for the references of a corpus."""
    recipe = sampling_recipe(samples, top_k, temperature, seed)
    teacher, hardware = open_teacher(model, language, prompt), Hardware.choose("cpu", threads)
    texts = Texts.of(filter(has_letters, map(clean, [lines] if isinstance(lines, str) else lines)))
    spread = np.linspace(0, len(texts) - 1, min(len(texts), MOST_SENTENCES)).astype(np.int64)
    chosen = list(texts.take(spread))
    usable = [text for text, can in zip(chosen, teacher.can_paraphrase(chosen), strict=True) if can]
    if not usable:
        raise InputError(
            f"The input has no sentence that {teacher} can spell. "
            f"Give sentences in {teacher.language}, one on each line."
        )
    with hardware.in_use():
        sampler = PathSampler(teacher, texts, SamplingSettings.of(recipe))
        paths = sampler.sample(teacher.inputs(usable, threads), usable, seed, whole=False)
    return _report(teacher, usable, paths, covered=len(usable) / len(chosen))


def _report(
    teacher: Teacher, sentences: list[str], paths: Paths, covered: float
) -> ParaphraserReport:
    texts, samples = paths.texts(teacher.vocabulary), len(paths.tokens) // len(sentences)
    drawn = [texts[start : start + samples] for start in range(0, len(texts), samples)]
    pairs = [
        (Facts.of(sentence, teacher.language), Facts.of(text, teacher.language))
        for sentence, own in zip(sentences, drawn, strict=True)
        for text in own
    ]
    wordings = [
        {_letters(text) for text in own} - {_letters(sentence)}
        for sentence, own in zip(sentences, drawn, strict=True)
    ]
    shown = range(0, len(sentences), -(-len(sentences) // _EXAMPLES_SHOWN))
    return ParaphraserReport(
        sentences=len(sentences),
        samples=samples,
        covered=covered,
        copies=fmean(
            _letters(text) == _letters(sentences[n // samples]) for n, text in enumerate(texts)
        ),
        distinct_wordings=fmean(map(len, wordings)),
        words_kept=fmean(len(old.words & new.words) / max(len(old.words), 1) for old, new in pairs),
        names_kept=_share([old.names_survive(new) for old, new in pairs if old.names]),
        numbers_kept=_share([old.numbers_survive(new) for old, new in pairs if old.numbers]),
        negation_kept=_share([old.negation_survives(new) for old, new in pairs if old.negated]),
        faithful=fmean(old.agree_with(new) for old, new in pairs),
        examples={sentences[n]: list(dict.fromkeys(drawn[n]))[:_EXAMPLES_SHOWN] for n in shown},
        lattice=lattice_svg(sentences[0], paths.take(np.arange(1)), teacher.vocabulary),
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _share(outcomes: list[bool]) -> float | None:
    return fmean(outcomes) if outcomes else None
