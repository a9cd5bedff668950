"""What a writer learns from: the summaries' plans, and the sentences that keep to their tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from manyways.summaries.alignment import align
from manyways.summaries.facts import trait_values
from manyways.summaries.filtering import SentenceFilter
from manyways.summaries.implied import link_implied
from manyways.summaries.plans import Example, Plan, delexicalised, planned
from manyways.summaries.rankings import Rankings, Wording
from manyways.summaries.tables import Table
from manyways.text.languages import base_language


class Rejected(NamedTuple):
    """A training sentence that does not keep to its table."""

    id: str
    sentence: str
    reason: str

    def __str__(self) -> str:
        return f"Table {self.id}, since {self.reason}: {self.sentence}"


@dataclass(frozen=True)
class Reading:
    """One table's summary: the plans of its sentences, and those that are kept or rejected."""

    table: Table
    plans: list[Plan]
    examples: list[Example]
    rejected: list[Rejected]


def _wording(example: Example) -> Wording:
    return Wording(delexicalised(example.aligned), example.plan, example.table, example.context)


def read_summaries(
    tables: Sequence[Table], language: str, avoid: Sequence[str]
) -> tuple[list[Reading], Rankings]:
    """Trace each summary to its table, and find out how its language ranks."""
    summaries = align(tables, language)
    link_implied(summaries, tables)
    traits = list(trait_values(tables))
    knows_gender = any(field.lower() in ("gender", "sex", "pronoun") for field in traits)
    filter_ = SentenceFilter(summaries, avoid, knows_gender)
    sentences = [
        [(whole, plan, filter_.supported(whole)) for whole, plan in planned(summary, table)]
        for summary, table in zip(summaries, tables, strict=True)
    ]
    rankings = Rankings()
    if base_language(language) == "en":
        wordings = [_wording(kept) for own in sentences for *_, kept in own if kept]
        rankings = Rankings.learn(wordings, traits)
    readings = []
    for table, own in zip(tables, sentences, strict=True):
        readings.append(Reading(table, [plan for _, plan, _ in own if plan], [], []))
        for whole, _, kept in own:
            cue = kept and rankings.false_cue(_wording(kept))
            if kept and not cue:
                readings[-1].examples.append(kept)
            else:
                reason = f"the table does not bear out '{cue}'" if cue else filter_.fault(whole)
                text = whole.aligned.sentence.text
                readings[-1].rejected.append(Rejected(table.id, text, str(reason)))
    return readings, rankings
