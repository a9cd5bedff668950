"""sacreBLEU's BLEU and chrF, with confidence intervals and the paired bootstrap."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.storage import PathLike
from manyways.text.languages import base_language, is_unspaced, language_tag

Lines = PathLike | Sequence[str]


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
    systems: tuple[SystemScore, ...]
    lines: int
    bleu_signature: str
    chrf_signature: str

    def as_dict(self) -> dict[str, Any]:
        return asdict(self) | {"systems": [asdict(system) for system in self.systems]}


def score(
    reference: Lines,
    *outputs: Lines,
    more_references: Sequence[Lines] = (),
    target_language: str | None = None,
    encoding: str | None = None,
) -> Scores:
    """Score each output, and test the later ones against the first. Each is a path or a list."""
    if not outputs:
        raise InputError("There is nothing to score. Give at least one output after the reference.")
    named = [
        *(_read(lines, "reference", encoding) for lines in (reference, *more_references)),
        *(_read(lines, f"system {n}", encoding) for n, lines in enumerate(outputs, 1)),
    ]
    texts = _of_equal_length(named)
    references, systems = texts[: -len(outputs)], texts[-len(outputs) :]
    # sacreBLEU takes None, not an empty line, for a reference that a segment lacks.
    gapped = [references[0], *([line or None for line in lines] for lines in references[1:])]
    words = BLEU(tokenize=_tokenizer(target_language), force=True, references=gapped)
    test = PairedTest(
        [(str(number), lines) for number, lines in enumerate(systems)],
        {"BLEU": words, "chrF": CHRF(references=gapped)},
        references=None,
        test_type="bs",
    )
    signatures, results = test()
    bleus, chrfs = (results[metric] for metric in signatures)
    names = [name for name, _ in named[-len(outputs) :]]
    scores = tuple(
        SystemScore(
            name=name,
            bleu=float(bleu.score),
            chrf=float(chrf.score),
            p_value=_p_value(bleu, bleus[0]),
            chrf_p_value=_p_value(chrf, chrfs[0]),
            bleu_margin=float(bleu.ci),
            chrf_margin=float(chrf.ci),
        )
        for name, bleu, chrf in zip(names, bleus, chrfs, strict=True)
    )
    return Scores(scores, len(texts[0]), *(str(signature) for signature in signatures.values()))


def bleu(references: Sequence[str], output: Sequence[str], language: str) -> float:
    """Compute BLEU alone, without the resampling that `score` spends its time on."""
    metric = BLEU(tokenize=_tokenizer(language), force=True)
    return metric.corpus_score([clean(line) for line in output], [references]).score


def _tokenizer(language: str | None) -> str | None:
    if language and is_unspaced(tag := language_tag(language)):
        return "zh" if base_language(tag) in ("zh", "yue") else "char"
    return None


def _p_value(result: Any, baseline: Any) -> float | None:
    if result is baseline:
        return None
    # No resample is strictly above a difference of zero, which sacreBLEU reports as p = 0.001.
    return 1.0 if result.score == baseline.score else float(result.p_value)


def _read(lines: Lines, name: str, encoding: str | None) -> tuple[str, list[str]]:
    if isinstance(lines, str | os.PathLike):
        file = TextFile.named(lines, encoding)
        return str(file), [clean(line) for line in file]
    return name, [clean(line) for line in lines]


def _of_equal_length(named: list[tuple[str, list[str]]]) -> list[list[str]]:
    """Check that all have as many lines. Blank lines past the last sentence are padding."""
    reference_name, reference = named[0]
    if not any(reference):
        raise InputError(f"{reference_name} is empty. It needs one reference on each line.")
    count = max(number for number, line in enumerate(reference, 1) if line)
    if all(len(lines) == len(reference) for _, lines in named):
        count = max(n for _, lines in named for n, line in enumerate(lines, 1) if line)
    for name, lines in named:
        if len(lines) < count or any(lines[count:]):
            raise InputError(
                f"{name} has {len(lines)} lines but {reference_name} has {count}. "
                "Each line must translate the same sentence as that line of the reference."
            )
    return [lines[:count] for _, lines in named]
