"""`manyways.translate_summaries`: a summary in another language, kept true to its table."""

from collections import Counter
from collections.abc import Iterator, Sequence

from manyways.corpus.reading import CorpusNames
from manyways.models.hub import open_model
from manyways.progress import counted, log, progress
from manyways.storage import PathLike
from manyways.summaries.alignment import cells_by_value
from manyways.summaries.reading import read_tables, require_summaries
from manyways.summaries.results import Summary, SummarySentence
from manyways.summaries.tables import Item, Table
from manyways.summaries.values import spelt_out
from manyways.summaries.words import Sentence, name_keys
from manyways.text.languages import LanguagePair
from manyways.translation.engine import Engine, TranslatorInput, segment_of
from manyways.translation.glossary import Glossary
from manyways.translation.opening import open_engine
from manyways.translation.results import translation_of

TABLES_AT_ONCE, ALTERNATIVES, REPAIRS = 32, 3, 2


def translate_summaries(
    model: PathLike,
    data: CorpusNames,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    prompt: str | None = None,
    use_table: bool = True,
    beam: int | None = None,
    threads: int | None = None,
    encoding: str | None = None,
) -> Iterator[Summary]:
    """Translate each table's summary as a document, sentence for sentence, with any translator."""
    folder = open_model(model, source_language, target_language, prompt)
    languages = folder.languages
    tables = read_tables(data, languages.source, encoding, needs_text=True)
    require_summaries(tables, languages.source)
    engine = open_engine(folder, None, beam, threads, "cpu")
    return _translated(engine, tables, languages, use_table)


def _translated(
    engine: Engine, tables: Sequence[Table], languages: LanguagePair, use_table: bool
) -> Iterator[Summary]:
    repaired = 0
    with progress("Translating", quiet=True) as show:
        for start in range(0, len(tables), TABLES_AT_ONCE):
            some = tables[start : start + TABLES_AT_ONCE]
            orders = [
                TranslatorInput(segment_of(text), follows=number > 0)
                for table in some
                for number, text in enumerate(table.summary(languages.source))
            ]
            drafts = map(translation_of, engine.start(orders)())
            for table in some:
                sentences = []
                for source in table.summary(languages.source):
                    text, facts = next(drafts).translation, _Facts(source, table, languages)
                    if use_table and facts.faults(text):
                        text, repaired = _repaired(engine, text, facts), repaired + 1
                    sentences.append(SummarySentence(text, tuple(map(table.cell, facts.cells))))
                yield Summary(table.id, tuple(sentences))
            show(start / len(tables), counted(start, "table"))
    if use_table:
        log.info("Translated %s again for a name or a number.", counted(repaired, "sentence"))


class _Facts:
    """The names and numbers of a source sentence that its table has too."""

    def __init__(self, source: str, table: Table, languages: LanguagePair) -> None:
        self.source, self.names, self.language = source, name_keys(table), languages.target
        sentence, cells = Sentence(source, languages.source), cells_by_value(table)
        named, numbers = sentence.names_and_numbers(self.names)
        entities = {self.names[span.key][0] for span in named}
        self.own = Counter([*entities, *(span.key for span in numbers)])
        self.terms: dict[int | str, dict[str, str]] = {}
        for span in named:
            written = sentence.written(span)
            self.terms.setdefault(self.names[span.key][0], {})[written] = written
        for span in numbers:
            if span.key in cells and not sentence.is_vague(span):
                written = sentence.written(span)
                is_word = written[0].isalpha()
                wanted = spelt_out(int(span.key), self.language) if is_word else written
                self.terms.setdefault(span.key, {})[written] = wanted or span.key
        found = (item for span in numbers for item in cells.get(span.key, ()))
        self.cells: list[Item] = [item for item in dict.fromkeys(found) if item.entity in entities]

    def _said(self, translation: str) -> Counter[int | str]:
        sentence = Sentence(translation, self.language)
        named, numbers = sentence.names_and_numbers(self.names)
        values = (span.key for span in numbers if not sentence.is_vague(span))
        return Counter([*{self.names[span.key][0] for span in named}, *values])

    def missing(self, translation: str) -> dict[str, str]:
        said = self._said(translation)
        lacking = (terms for key, terms in self.terms.items() if said[key] < self.own[key])
        return {term: wanted for terms in lacking for term, wanted in terms.items()}

    def faults(self, translation: str) -> int:
        """Count the names and numbers that are missing or invented."""
        invented = self._said(translation).keys() - self.own.keys()
        return len(self.missing(translation)) + len(invented)


def _repaired(engine: Engine, translation: str, facts: _Facts) -> str:
    """The best of further translations: alternatives, then with missing facts as terms."""
    order, terms = TranslatorInput(segment_of(facts.source), ALTERNATIVES), dict[str, str]()
    for _ in range(1 + REPAIRS):
        review = translation_of(engine.with_glossary(Glossary(terms.items())).start([order])()[0])
        translation = min([translation, review.translation, *review.alternatives], key=facts.faults)
        missing = facts.missing(translation)
        if missing.keys() <= terms.keys():
            break
        terms |= missing
    return translation
