"""sacreBLEU's BLEU and chrF, with confidence intervals and the paired bootstrap."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import regex
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from manyways.errors import InputError
from manyways.formats.lines import clean
from manyways.scoring.reading import Lines, lined_up, read_side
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
    # sacreBLEU takes None, not an empty line, for a reference that a segment lacks.
    gapped = [references[0], *([line or None for line in lines] for lines in references[1:])]
    writing = _writing_system(references[0], target_language)
    words = BLEU(tokenize=_TOKENIZERS.get(writing), force=True, references=gapped)
    test = PairedTest(
        [(str(number), lines) for number, lines in enumerate(systems)],
        {"BLEU": words, "chrF": CHRF(references=gapped)},
        references=None,
        test_type="bs",
    )
    signatures, results = test()
    bleus, chrfs = (results[metric] for metric in signatures)
    names = [side.name for side in sides[-len(outputs) :]]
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
    notes = []
    if writing in ("Japanese", "Korean"):
        notes.append(
            f"Published BLEU scores for {writing} cut words with MeCab. These cut "
            f"{'characters' if writing == 'Japanese' else 'at spaces'}, so they do not compare "
            "with those. chrF does."
        )
    bleu_signature, chrf_signature = map(str, signatures.values())
    return Scores(scores, len(texts[0]), bleu_signature, chrf_signature, tuple(notes))


def bleu(references: Sequence[str], output: Sequence[str], language: str) -> float:
    """Compute BLEU alone, without the resampling that `score` spends its time on."""
    metric = BLEU(tokenize=_TOKENIZERS.get(_writing_system(references, language)), force=True)
    return metric.corpus_score([clean(line) for line in output], [references]).score


def chrf(references: Sequence[str], output: Sequence[str]) -> float:
    """Compute chrF alone, of a corpus or of one sentence."""
    return CHRF().corpus_score([clean(line) for line in output], [references]).score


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


def _p_value(result: Any, baseline: Any) -> float | None:
    if result is baseline:
        return None
    # No resample is strictly above a difference of zero, which sacreBLEU reports as p = 0.001.
    return 1.0 if result.score == baseline.score else float(result.p_value)
