"""Terms whose translations the user requires."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from manyways.errors import InputError
from manyways.progress import log
from manyways.storage import PathLike
from manyways.text.capitals import is_in_capitals
from manyways.text.languages import LanguagePair
from manyways.text.sentences import token_spans
from manyways.text.typography import PLAIN, Typography, clean, without_invisibles

_LONGEST_ENDING = 3


class Term(NamedTuple):
    """A stretch of a sentence, and what it must become."""

    start: int
    end: int
    translation: str


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in token_spans(text))


def _folded(tokens: Iterable[str]) -> tuple[str, ...]:
    return tuple(token.casefold() for token in tokens)


class Glossary:
    """Terms to find in sentences. One in lower case matches in any case, and others need theirs."""

    def __init__(self, entries: Iterable[tuple[str, str]], typography: Typography = PLAIN) -> None:
        self.typography = typography
        self.entries: dict[tuple[str, ...], dict[tuple[str, ...], str]] = defaultdict(dict)
        for entry in entries:
            if not all(isinstance(side, str) for side in entry):
                raise InputError(f"The glossary's entry {entry} is not two texts. Fill it in.")
            term, translation = (
                without_invisibles(clean(entry[0]), typography.invisibles),
                clean(entry[1]),
            )
            if not (term and translation):
                raise InputError(f"The glossary's entry {entry} has an empty side. Fill it in.")
            tokens = _tokens(typography.respell(term))
            kept = self.entries[_folded(tokens)].setdefault(tokens, translation)
            if kept != translation:
                log.warning("The glossary has '%s' twice. It becomes '%s'.", term, kept)
        self.lengths = sorted({len(tokens) for tokens in self.entries}, reverse=True)

    @classmethod
    def read(
        cls,
        glossary: PathLike | Mapping[str, str],
        languages: LanguagePair,
        encoding: str | None,
        typography: Typography,
    ) -> "Glossary":
        if isinstance(glossary, Mapping):
            return cls(glossary.items(), typography)
        from manyways.corpus.reading import read_terms  # noqa: PLC0415 (slow to import)

        return cls(read_terms(glossary, languages, encoding), typography)

    def find(self, sentence: str) -> list[Term]:
        """The terms from left to right, and the longest where several start together."""
        text, terms, first = self.typography.respell(sentence), [], 0
        spans = token_spans(text)
        tokens = tuple(text[start:end] for start, end in spans)
        folded, any_case = _folded(tokens), is_in_capitals(sentence)
        while first < len(tokens):
            for end in (first + length for length in self.lengths if first + length <= len(tokens)):
                forms = self.entries.get(folded[first:end], {})
                if translation := _translation(forms, tokens[first:end], any_case):
                    terms.append(Term(spans[first][0], spans[end - 1][1], translation))
                    first = end - 1
                    break
            first += 1
        return terms

    def places_in_terms(self, text: str) -> set[int]:
        return {place for start, end, _ in self.find(text) for place in range(start + 1, end)}

    def missed(
        self, sentence: str, terms: Sequence[Term], output: str
    ) -> Iterator[tuple[str, str]]:
        """Its `terms`, and words that may be forms of one, whose translation the output lacks."""
        for term in terms:
            if not has_terms(output, [term]):
                yield sentence[term.start : term.end], term.translation
        for start, end in token_spans(sentence):
            word = sentence[start:end]
            stems = (
                word[:-n] for n in range(1, _LONGEST_ENDING + 1) if len(word) - n > _LONGEST_ENDING
            )
            found = (
                _translation(self.entries.get((s.casefold(),), {}), (s,), False) for s in stems
            )
            translation = next(filter(None, found), "")
            is_in_a_term = any(term.start <= start < term.end for term in terms)
            if not is_in_a_term and translation.casefold() not in output.casefold():
                yield word, translation


def _translation(
    forms: Mapping[tuple[str, ...], str], tokens: tuple[str, ...], any_case: bool
) -> str | None:
    fitting = (text for form, text in forms.items() if any_case or "".join(form).islower())
    return forms.get(tokens) or next(fitting, None)


def has_terms(output: str, terms: Sequence[Term]) -> bool:
    """Whether it has them as whole words, as written but for a capital that opens a sentence."""
    tokens = _tokens(PLAIN.normalise(output)) if terms else ()
    for translation, needed in Counter(PLAIN.normalise(t.translation) for t in terms).items():
        forms = {_tokens(translation), _tokens(translation[0].upper() + translation[1:])}
        if is_in_capitals(output):
            forms.add(_tokens(translation.upper()))
        starts = range(len(tokens))
        if sum(tokens[n : n + len(form)] == form for form in forms for n in starts) < needed:
            return False
    return True
