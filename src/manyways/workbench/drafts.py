"""Drafts from the version in use. They are kept in memory only, and are never trained on."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from manyways.formats.document import Document, Target, Unit
from manyways.formats.plurals import Count
from manyways.text.spans import Code, Segment, joined
from manyways.text.typography import clean
from manyways.translation.translator import Translator
from manyways.workbench.documents import Row
from manyways.workbench.words import RefusalError

ALTERNATIVES = 3


class Draft(NamedTuple):
    text: str
    # Each has a `kind` and a `text`.
    warnings: Sequence[dict[str, str]] = ()
    is_from_pairs: bool = False


def fits(row: Row, text: str) -> bool:
    """Whether the row's document could take this translation."""
    try:
        return bool(row.sentence.translated(text))
    except RefusalError:
        return False


class Drafter:
    """A model with a glossary. It is loaded when the first draft is needed."""

    def __init__(self, model: Path, glossary: Mapping[str, str], threads: int | None) -> None:
        self.model, self.glossary, self._threads = model, glossary, threads
        self._translator: Translator | None = None
        self._loading = threading.Lock()
        self._drafts: dict[tuple[str, str], Draft] = {}

    @property
    def translator(self) -> Translator:
        with self._loading:
            if self._translator is None:
                glossary = self.glossary or None
                self._translator = Translator(self.model, glossary=glossary, threads=self._threads)
            return self._translator

    def known(self, row: Row) -> Draft | None:
        return self._drafts.get((row.source, row.form))

    def draft(self, rows: Sequence[Row]) -> None:
        """Translate the rows that have no draft yet."""
        units = {(row.source, row.form): _unit(row) for row in rows if not self.known(row)}
        kinds: dict[str, str] = {}

        def translate(segments: Sequence[Segment], _in_a_row: bool) -> list[Target]:
            results = self.translator.review(list(map(joined, segments))) if segments else []
            kinds.update((own.text, own.kind) for each in results for own in each.warnings)
            return [Target([r.translation], tuple(w.text for w in r.warnings)) for r in results]

        targets = Document(list(units.values()), lambda _: b"").targets(translate)
        for key, unit in units.items():
            warnings = [{"kind": kinds.get(n, "endings"), "text": n} for n in targets[unit].notes]
            self._drafts[key] = Draft(clean(joined(targets[unit].segment)), warnings)

    def alternatives(self, row: Row) -> list[str]:
        if row.unit.count:  # Without its example number, the model would write another form.
            return []
        result = self.translator.review(row.source, alternatives=ALTERNATIVES)
        return [text for text in (result.translation, *result.alternatives) if fits(row, text)]


def _unit(row: Row) -> Unit:
    """A row as a unit of plain text, which keeps the field that selects its plural form."""
    count = row.unit.count
    if not (count and (label := row.sentence.label_of(count.field))):
        return Unit([row.source])
    before, _, after = row.source.partition(label)
    field = Code("word", label)
    return Unit([before, field, after], count=Count(field, count.examples))
