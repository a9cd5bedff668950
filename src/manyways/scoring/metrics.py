"""sacreBLEU's BLEU and chrF, with confidence intervals and the paired bootstrap."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import regex

from manyways.errors import InputError
from manyways.formats.lines import clean
from manyways.ragged import Integers
from manyways.scoring.bootstrap import RESAMPLES, estimates, seed_setting
from manyways.scoring.reading import Lines, lined_up, read_side
from manyways.scoring.statistics import Bleu, Chrf, Metric
from manyways.text.languages import base_language, language_tag

_UNSPACED = r"\p{Line_Break=Complex_Context}\p{Tibetan}\p{Yi}"  # Thai, Khmer, Tai Tham and kin.
# Each match is a character of a script without spaces, or else a word.
_UNIT = regex.compile(
    rf"(?P<han>\p{{Han}})|(?P<kana>[\p{{Hiragana}}\p{{Katakana}}])|(?P<unspaced>[{_UNSPACED}])"
    rf"|(?P<hangul>\p{{Hangul}}+)|(?P<word>(?:(?![\p{{Han}}{_UNSPACED}])\p{{L}}\p{{M}}*)+)"
)
_CHARACTERS_TO_TELL_THE_SCRIPT = 20_000
_TOKENIZERS = {"Chinese": "zh", "Japanese": "char", "unspaced": "char"}


@dataclass(frozen=True)
class SystemScore:
    """One system's scores. A margin is half the 95% interval; p is against the first system."""

    name: str
    bleu: float
    chrf: float
    p_value: float | None
    chrf_p_value: float | None
    bleu_margin: float
    chrf_margin: float


@dataclass(frozen=True)
class Scores:
    """The scores of all systems, with `notes` on how far they compare with others'."""

    systems: tuple[SystemScore, ...]
    lines: int
    bleu_signature: str
    chrf_signature: str
    notes: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        systems = [asdict(system) for system in self.systems]
        return asdict(self) | {"systems": systems, "notes": list(self.notes)}


def score(
    reference: Lines,
    *outputs: Lines,
    more_references: Sequence[Lines] = (),
    target_language: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> Scores:
    """Score each output, and test the later ones against the first.

    Each is a list of lines, or the path of a text or a document. `format="text"` reads any file
    as lines.
    """
    if not outputs:
        raise InputError("There is nothing to score. Give at least one output after the reference.")
    if format not in (None, "text"):
        raise InputError(f"'{format}' is not a format to choose. Leave it out, or give text.")
    if isinstance(more_references, str | os.PathLike):
        more_references = [more_references]
    given = [
        ("reference", reference),
        *((f"reference {number}", lines) for number, lines in enumerate(more_references, 2)),
        *((f"system {number}", lines) for number, lines in enumerate(outputs, 1)),
    ]
    sides = [read_side(lines, name, encoding, format == "text") for name, lines in given]
    texts = lined_up(sides)
    references, systems = texts[: -len(outputs)], texts[-len(outputs) :]
    writing = _writing_system(references[0], target_language)
    metrics = Bleu(_TOKENIZERS.get(writing)), Chrf()
    bleus, chrfs = (estimates(own, own.statistics(references, systems)) for own in metrics)
    names = [side.name for side in sides[-len(outputs) :]]
    scores = tuple(
        SystemScore(
            name=name,
            bleu=bleu.score,
            chrf=chrf.score,
            p_value=bleu.p_value,
            chrf_p_value=chrf.p_value,
            bleu_margin=bleu.margin,
            chrf_margin=chrf.margin,
        )
        for name, bleu, chrf in zip(names, bleus, chrfs, strict=True)
    )
    notes = []
    if writing in ("Japanese", "Korean"):
        notes.append(
            f"Published BLEU scores for {writing} cut words with MeCab. These cut "
            f"{'characters' if writing == 'Japanese' else 'at spaces'}, so they do not compare "
            "with those. chrF does."
        )
    bleu_signature, chrf_signature = (
        own.signature(references, bs=RESAMPLES, seed=seed_setting()) for own in metrics
    )
    return Scores(scores, len(texts[0]), bleu_signature, chrf_signature, tuple(notes))


def bleu(references: Sequence[str], output: Sequence[str], language: str) -> float:
    """Compute BLEU alone, without resampling."""
    metric = Bleu(_TOKENIZERS.get(_writing_system(references, language)))
    return metric.score_of(_statistics(metric, references, output).sum(axis=0).tolist())


def chrf(references: Sequence[str], output: Sequence[str]) -> float:
    """Compute chrF alone, without resampling."""
    metric = Chrf()
    return metric.score_of(_statistics(metric, references, output).sum(axis=0).tolist())


def sentence_chrfs(references: Sequence[str], output: Sequence[str]) -> list[float]:
    """Compute the chrF of each line."""
    metric = Chrf()
    return list(map(metric.score_of, _statistics(metric, references, output).tolist()))


def _statistics(metric: Metric, references: Sequence[str], output: Sequence[str]) -> Integers:
    return metric.statistics([list(references)], [[clean(line) for line in output]])[0]


def _writing_system(references: Sequence[str], language: str | None) -> str:
    """Tell from the script how words are cut. `language` decides only for Han without kana."""
    step = sum(map(len, references)) // _CHARACTERS_TO_TELL_THE_SCRIPT + 1
    counts = Counter(unit.lastgroup for line in references[::step] for unit in _UNIT.finditer(line))
    is_japanese = language and base_language(language_tag(language)) == "ja"
    han, kana, unspaced = counts["han"], counts["kana"], counts["unspaced"]
    if han + kana + unspaced <= counts["word"] + counts["hangul"]:
        return "Korean" if counts["hangul"] > counts["word"] else "spaced"
    if unspaced > han + kana:
        return "unspaced"
    return "Japanese" if is_japanese or kana > han / 10 else "Chinese"
