"""`manyways.score_summaries`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING

from rapidfuzz.distance import Indel
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import corpus_bleu

from manyways.corpus.reading import CorpusNames
from manyways.errors import InputError
from manyways.formats.lines import TextFile, clean
from manyways.markdown import markdown_table
from manyways.storage import PathLike
from manyways.summaries.reading import read_tables, require_summaries
from manyways.summaries.tables import Table
from manyways.summaries.tuples import content_scores
from manyways.summaries.words import Sentence, is_tokenised, sentences_of
from manyways.text.languages import language_tag

if TYPE_CHECKING:
    from manyways.summaries.extractor import Fact

_HEADINGS = {"bleu": "BLEU", "rouge_1": "ROUGE-1", "rouge_2": "ROUGE-2", "rouge_l": "ROUGE-L"}
_HEADINGS |= {"rg_count": "RG #", "rg_precision": "RG P", "cs_precision": "CS P"}
_HEADINGS |= {"cs_recall": "CS R", "co": "CO"}


@dataclass(frozen=True)
class SummaryScore:
    """One system's scores, in percent but for `rg_count`. The last six need an extractor."""

    name: str
    bleu: float
    rouge_1: float
    rouge_2: float
    rouge_l: float
    rg_count: float | None = None
    rg_precision: float | None = None
    rg_precision_without_repeats: float | None = None
    cs_precision: float | None = None
    cs_recall: float | None = None
    co: float | None = None


@dataclass(frozen=True)
class SummaryScores:
    """Each system's scores and, with an extractor, those of the references themselves."""

    systems: tuple[SummaryScore, ...]
    reference: SummaryScore | None

    def as_dict(self) -> dict[str, object]:
        return asdict(self)

    def __str__(self) -> str:
        rows = [vars(each) for each in (self.reference, *self.systems) if each]
        keys = [key for key in _HEADINGS if rows[0][key] is not None]
        cells = ([row["name"], *(f"{row[key]:.2f}" for key in keys)] for row in rows)
        return markdown_table(["System", *(_HEADINGS[key] for key in keys)], cells)


def score_summaries(
    data: CorpusNames,
    *outputs: PathLike,
    language: str | None = None,
    extractor: PathLike | None = None,
    threads: int | None = None,
    encoding: str | None = None,
) -> SummaryScores:
    """Score files of summaries against the tables in `data`, and the summaries that it holds."""
    reader = None
    if extractor is not None:
        from manyways.summaries.extractor import Extractor  # noqa: PLC0415 (needs PyTorch)
        from manyways.training.hardware import Hardware  # noqa: PLC0415

        reader = Extractor(extractor)
    tag = language_tag(language or (reader.settings.language if reader else "en"))
    if reader and reader.settings.language != tag:
        raise InputError(f"{extractor} reads {reader.settings.language}. Train one for {tag}.")
    tables = read_tables(data, tag, encoding, needs_text=True)
    if not (language or reader) and len(labels := sorted(tables[0].summaries.keys() - {""})) > 1:
        raise InputError(f"The summaries are in {' and '.join(labels)}. Choose with --language.")
    require_summaries(tables, tag)
    references = [" ".join(table.summary(tag)) for table in tables]
    systems = [(str(name), _read(TextFile.named(name, encoding), tables)) for name in outputs]
    if reader is None:
        scores = (SummaryScore(name, *_overlap(references, texts, tag)) for name, texts in systems)
        return SummaryScores(tuple(scores), None)
    with Hardware.choose("cpu", threads).in_use():
        rows, expected = list[SummaryScore](), None
        for name, texts in [("The references", references), *systems]:
            facts = reader.facts([sentences_of(text, tag) for text in texts], tables)
            expected = expected or facts
            overlap = _overlap(references, texts, tag) if rows else [100.0] * 4
            rows.append(SummaryScore(name, *overlap, *_content(expected, facts)))
    return SummaryScores(tuple(rows[1:]), rows[0])


def _read(file: TextFile, tables: Sequence[Table]) -> list[str]:
    """Read summaries: a line for each table, or the task's JSON list of ids and tokens."""
    lines = list(file)
    if "".join(lines[:2]).replace(" ", "").startswith("[{"):
        try:
            submission = json.loads("".join(lines))
            found = {str(each["id"]): " ".join(each["summary"]) for each in submission}
            return [clean(found[table.id]) for table in tables]
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{file} is not a whole submission ({error}). It needs an `id` and the tokens of "
                "a `summary` for each table."
            ) from None
    while len(lines) > len(tables) and not lines[-1].strip():
        lines.pop()
    if len(lines) != len(tables):
        raise InputError(
            f"{file} has {len(lines)} lines for {len(tables)} tables. Give a line for each."
        )
    return list(map(clean, lines))


def _overlap(references: list[str], texts: list[str], language: str) -> list[float]:
    tokeniser = "none" if is_tokenised(references[0]) else "13a"
    bleu = corpus_bleu(texts, [references], tokenize=tokeniser, force=True).score

    def words(text: str) -> list[str]:  # The library's own tokeniser drops all but ASCII.
        return [token for token in Sentence(text.lower(), language).tokens if token[-1].isalnum()]

    kinds, pairs = ["rouge1", "rouge2"], list(zip(references, texts, strict=True))
    scorer = RougeScorer(kinds, tokenizer=SimpleNamespace(tokenize=words))
    scores = [scorer.score(*pair) for pair in pairs]
    rouges = [sum(each[kind].fmeasure for each in scores) for kind in kinds]
    # ROUGE-L's F1 is this similarity, which the scorer would take minutes for.
    rouges.append(sum(Indel.normalized_similarity(*map(words, pair)) for pair in pairs))
    return [bleu, *(100 * total / len(pairs) for total in rouges)]


def _content(references: list[list["Fact"]], systems: list[list["Fact"]]) -> list[float]:
    every = [fact.is_true for facts in systems for fact in facts]
    distinct = [fact.is_true for facts in systems for fact in set(facts)]
    cells = ([[fact.cell for fact in facts] for facts in side] for side in (references, systems))
    content = content_scores(*cells)
    precisions = (100 * sum(truths) / max(len(truths), 1) for truths in (every, distinct))
    count = sum(distinct) / len(systems)
    return [count, *precisions, content.cs_precision, content.cs_recall, content.co]
