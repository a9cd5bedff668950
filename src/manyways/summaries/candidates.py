"""Each pair of a name and a number in a sentence, as the extractor is shown it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from manyways.summaries.tables import Table
from manyways.summaries.words import Sentence, key_of, name_keys

LONGEST_SENTENCE = 100


class Candidate(NamedTuple):
    """A name and a number in a sentence. `fields` are those that hold it for this entity."""

    tokens: tuple[str, ...]
    name_place: int
    number_place: int
    name: str
    value: str
    fields: tuple[str, ...]


def kinds_by_name(tables: Sequence[Table]) -> dict[str, str]:
    return {
        key: table.entities[entity].kind
        for table in tables
        for key, (entity, _) in name_keys(table).items()
    }


def candidates_in(
    sentences: Sequence[str], table: Table, known: Mapping[str, str], language: str
) -> Iterator[Candidate]:
    """Each such pair. Names and numbers are masked, which hides whether the table has them."""
    own, kinds = name_keys(table), kinds_by_name([table])
    for sentence in (Sentence(text, language) for text in sentences):
        names, numbers = sentence.names_and_numbers(own, known)
        if not (names and numbers):
            continue
        shown = {name: f"<{kinds.get(name.key, known.get(name.key))}>" for name in names}
        shown |= {
            number: f"<{len(number.key)} {sentence.tokens[number.first].isalpha()}>"
            for number in numbers
        }
        tokens: list[str] = []
        places, done = {}, 0
        for span in sorted(shown):
            tokens += [*map(str.lower, sentence.tokens[done : span.first]), shown[span]]
            places[span], done = len(tokens) - 1, span.end
        whole = (*tokens, *map(str.lower, sentence.tokens[done:]))[:LONGEST_SENTENCE]
        for name in (name for name in names if places[name] < len(whole)):
            cells = table.entities[own[name.key][0]].fields if name.key in own else {}
            for number in (number for number in numbers if places[number] < len(whole)):
                fields = tuple(key for key, value in cells.items() if key_of(value) == number.key)
                where = places[name], places[number]
                yield Candidate(whole, *where, sentence.written(name), number.key, fields)
