"""A document in the editor: its sentences, what is confirmed of them, and its translated file."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from manyways.formats.document import Document, Target, Unit
from manyways.formats.lines import TextFile
from manyways.formats.paragraphs import looks_wrapped
from manyways.formats.table import TEXT, format_of
from manyways.server.uploads import open_upload, translated_name
from manyways.text.languages import LanguagePair
from manyways.text.sentences import has_letters
from manyways.workbench.sentences import Passage, Sentence
from manyways.workbench.words import RefusalError

# Translations by their source and scope.
Confirmed = Mapping[tuple[str, str], str]
_LINES_TO_JUDGE_BY = 200


@dataclass(frozen=True, eq=False)
class Row:
    """A sentence to translate. Its repeats have the same text and the same plural `form`."""

    document: str
    number: int
    unit: Unit
    sentence: Sentence
    form: str

    @property
    def source(self) -> str:
        return self.sentence.text

    @property
    def place(self) -> str:
        """The scope of a translation that holds for this row alone."""
        return f"{self.document}#{self.number}"

    def confirmed_in(self, confirmed: Confirmed) -> str | None:
        return confirmed.get((self.source, self.place)) or confirmed.get((self.source, self.form))


class EditedDocument:
    def __init__(self, name: str, content: bytes, languages: LanguagePair) -> None:
        self.name, self.languages = name, languages
        self.file = TextFile(None, shown_as=name, data=content)
        document, self.rows, _ = self._opened()
        self.notices = list(document.notices)
        self.kept = sum(unit.target is not None for unit in document.units)

    @classmethod
    def read(cls, path: Path, languages: LanguagePair) -> "EditedDocument":
        return cls(path.name, path.read_bytes(), languages)

    @property
    def translated_name(self) -> str:
        return translated_name(self.name, self.languages.target)

    def _opened(self) -> tuple[Document, list[Row], dict[Unit, Passage]]:
        document = open_upload(self.file, self.languages, self._format)
        units = [unit for unit in document.units if unit.is_open]
        passages = {unit: Passage(unit.source, self.languages.source) for unit in units}
        # Plural forms can have one text in the source, and several in the target.
        variants = defaultdict(set)
        for unit in units:
            variants[unit.key, unit.text].add(unit.variant)
        rows: list[Row] = []
        for unit, passage in passages.items():
            form = unit.variant if unit.count or len(variants[unit.key, unit.text]) > 1 else ""
            for sentence in passage.sentences:
                rows.append(Row(self.name, len(rows) + 1, unit, sentence, form))
        return document, rows, passages

    def _format(self, file: TextFile) -> str:
        found = format_of(file)
        is_wrapped = found is TEXT and looks_wrapped(list(islice(file, _LINES_TO_JUDGE_BY)))
        return "paragraphs" if is_wrapped else found.name

    def translated(self, confirmed: Confirmed, draft_of: Callable[[Row], str | None]) -> bytes:
        """Write the file with what is confirmed, or else any draft. The rest stays as it is."""
        document, rows, passages = self._opened()  # A document can be written only once.
        segments, unconfirmed = {}, set()
        for row in rows:
            if (text := row.confirmed_in(confirmed)) is None:
                unconfirmed.add(row.unit)
            if text := text or draft_of(row):
                try:
                    segments[row.sentence] = row.sentence.translated(text)
                except RefusalError as error:
                    raise RefusalError("sentence", number=row.number, problem=str(error)) from None
        targets = {}
        for unit, passage in passages.items():
            has = [sentence in segments for sentence in passage.sentences]
            # A program would show a half-translated message as if it were finished.
            if all(has) or (any(has) and not (document.is_bilingual or unit.key)):
                segment = passage.translated(segments) if has else unit.source
                # A unit without sentences, such as a link, was never shown to anyone.
                is_seen = bool(has) or not has_letters(unit.text)
                targets[unit] = Target(segment, is_confirmed=is_seen and unit not in unconfirmed)
        return document.write(targets)
