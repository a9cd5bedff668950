"""Terms whose translations the user requires."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from manyways.errors import InputError
from manyways.progress import log
from manyways.storage import PathLike
from manyways.text.capitals import is_in_capitals
from manyways.text.languages import LanguagePair
from manyways.text.sentences import token_spans
from manyways.text.typography import clean


class Term(NamedTuple):
    """The tokens of a sentence from `first` up to `end`, and what they must become."""

    first: int
    end: int
    translation: str


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(text[start:end].replace("’", "'") for start, end in token_spans(text))


def _folded(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(token.casefold() for token in tokens)


class Glossary:
    """A term in lower case matches in any case, and one with capitals needs those capitals."""

    def __init__(self, entries: Iterable[tuple[str, str]]) -> None:
        self.entries: dict[tuple[str, ...], dict[tuple[str, ...], str]] = defaultdict(dict)
        for entry in entries:
            term, translation = map(clean, entry)
            if not (term and translation):
                raise InputError(f"The glossary's entry {entry} has an empty side. Fill it in.")
            tokens = _tokens(term)
            kept = self.entries[_folded(tokens)].setdefault(tokens, translation)
            if kept != translation:
                log.warning("The glossary has '%s' twice. It becomes '%s'.", term, kept)
        self.lengths = sorted({len(tokens) for tokens in self.entries}, reverse=True)

    @classmethod
    def read(
        cls, glossary: PathLike | Mapping[str, str], languages: LanguagePair, encoding: str | None
    ) -> "Glossary":
        if isinstance(glossary, Mapping):
            return cls(glossary.items())
        from manyways.corpus.reading import read_corpus  # noqa: PLC0415 (slow to import)

        return cls(
            read_corpus(
                glossary,
                source_language=languages.source,
                target_language=languages.target,
                encoding=encoding,
            )
        )

    def find(self, sentence: str) -> list[Term]:
        """From left to right, and the longest where several start together."""
        tokens, terms, first = _tokens(sentence), [], 0
        folded, any_case = _folded(tokens), is_in_capitals(sentence)
        while first < len(tokens):
            for end in (first + length for length in self.lengths if first + length <= len(tokens)):
                forms = self.entries.get(folded[first:end], {})
                if translation := _translation(forms, tokens[first:end], any_case):
                    terms.append(Term(first, end, translation))
                    first = end - 1
                    break
            first += 1
        return terms

    def places_in_terms(self, text: str) -> set[int]:
        spans = token_spans(text)
        bounds = ((spans[first][0], spans[end - 1][1]) for first, end, _ in self.find(text))
        return {place for start, end in bounds for place in range(start + 1, end)}


def _translation(
    forms: Mapping[tuple[str, ...], str], tokens: tuple[str, ...], any_case: bool
) -> str | None:
    fitting = (text for form, text in forms.items() if any_case or "".join(form).islower())
    return forms.get(tokens) or next(fitting, None)


def has_terms(output: str, terms: list[Term]) -> bool:
    """As whole words, and as written, but for a capital that opens a sentence."""
    tokens = _tokens(output)
    for translation, needed in Counter(term.translation for term in terms).items():
        forms = {_tokens(translation), _tokens(translation[0].upper() + translation[1:])}
        if is_in_capitals(output):
            forms.add(_tokens(translation.upper()))
        starts = range(len(tokens))
        if sum(tokens[n : n + len(form)] == form for form in forms for n in starts) < needed:
            return False
    return True
