"""What may be wrong with a translation, where nothing can be guaranteed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from manyways.text.lexicon import stems_of, words_of
from manyways.text.negation import SURE
from manyways.text.spans import Code
from manyways.text.verbatim import names
from manyways.translation.glossary import Glossary
from manyways.translation.model import Model

Kind = Literal[
    "unknown_word",
    "omission",
    "addition",
    "loop",
    "cut",
    "untranslated",
    "glossary",
    "placement",
    "number",
]
_MOST_NAMED = 8
# A word three times in a row, or several words twice. The repetitions must be so many words, or
# a quarter of the sentence.
_LONG_LOOP = 5
_LOOP = re.compile(r"(?<!\S)(?:(\S+)(?: \1){2,}|(\S+(?: \S+){1,5}?)(?: \2)+)(?!\S)")
_STUTTER = re.compile(r"([^\W\d]{1,4}?)\1\1\1")


@dataclass(frozen=True)
class TranslationWarning:
    """A reason to check a sentence. `text` is a full sentence, for people to read."""

    kind: Kind
    text: str

    def as_dict(self) -> dict[str, str]:
        return {"kind": self.kind, "text": self.text}


CUT = TranslationWarning("cut", "The translation grew far longer than expected, and was cut off.")
EMPTY = TranslationWarning("untranslated", "The model wrote nothing, so this is the source.")
_COPY = TranslationWarning("untranslated", "The translation is the same as the source.")


def invented(number: str) -> TranslationWarning:
    return TranslationWarning("number", f"The model added “{number}”, which was taken out again.")


def lost(code: Code) -> TranslationWarning:
    name = f"“{code.content}”" if code.is_text else "a field"
    kind: Kind = "glossary" if code.name == "term" else "placement"
    return TranslationWarning(kind, f"The model left out {name}. Check where it was put back.")


def check(
    source: str, output: str, model: Model, glossary: Glossary | None, is_remembered: bool
) -> Iterator[TranslationWarning]:
    """The warnings that a sentence and its translation give rise to, both without their fields."""
    terms = glossary.find(source) if glossary else []
    for term, translation in glossary.missed(source, terms, output) if glossary else ():
        yield TranslationWarning("glossary", f"“{term}” did not become “{translation}”.")
    if is_remembered:
        return
    profile, is_copy = model.profile, source == output
    required = {word for term in terms for word in words_of(term.translation.casefold())}
    settled = {word for term in terms for word in words_of(source[term.start : term.end])}
    source, output = profile.source.normalise(source), profile.target.normalise(output)
    ours, theirs = words_of(source), words_of(output)
    if unknown := [word for word in _unknown_words(source, model) if word not in settled]:
        how = "never saw" if profile.source.lexicon else "seldom or never saw"
        yield TranslationWarning("unknown_word", f"Training {how} {_quoted(unknown)}.")
    if is_copy and ours and model.source_language != model.target_language:
        if not (profile.source.lexicon and all(word.istitle() or word.isdigit() for word in ours)):
            yield _COPY
        return
    if repeated := _loop(theirs, ours):
        yield TranslationWarning("loop", f"The translation repeats “{repeated}”.")
    left_out, added = _unmatched(source, output, ours, theirs, model)
    if words := [word for word in left_out if word not in settled]:
        yield TranslationWarning("omission", f"The translation may leave out {_quoted(words)}.")
    if words := [word for word in added if word.casefold() not in required]:
        yield TranslationWarning("addition", f"The source may not say {_quoted(words)}.")


def _unknown_words(source: str, model: Model) -> list[str]:
    """The words of a normalised sentence that training never saw, but for its copied names."""
    if not (unknown := model.unknown_words(source)):
        return []
    # A name in mid-sentence was copied. At the start, it may be any word.
    first = words_of(source)[0]
    copied = {
        source[start:end].strip("!|.")
        for _, _, start, end in names(source, unknown, model.profile, model.nouns_have_capitals)
        if source[start:end] != first
    }
    return [word for word in unknown if word not in copied]


def _unmatched(
    source: str, output: str, ours: list[str], theirs: list[str], model: Model
) -> tuple[list[str], list[str]]:
    """Each side's negations and reliable words that the other side has nothing for."""
    left_out, added = [], []
    reader, writer = model.negations
    if reader.is_known and writer.is_known:
        (read, word), (written, other) = reader.find(source), writer.find(output)
        left_out += [word] * (read == SURE and not written)
        added += [other] * (written == SURE and not read)
    if (own := model.profile.source.lexicon) and (target := model.profile.target.lexicon):
        stems, other_stems = stems_of(ours), stems_of(theirs)
        left_out += own.unmatched(ours, stems, other_stems)
        added += target.unmatched(theirs, other_stems, stems)
    return left_out, added


def _loop(written: list[str], read: list[str]) -> str | None:
    """What a translation says over and over, unless its source repeats itself too."""
    output, source = " ".join(written).casefold(), " ".join(read).casefold()
    for loop in _LOOP.finditer(output) if len(set(output.split())) < len(written) - 1 else ():
        phrase = loop[1] or loop[2]
        repeated = loop[0].count(" ") - phrase.count(" ")
        if (repeated >= _LONG_LOOP or 4 * repeated >= len(written)) and not _LOOP.search(source):
            return phrase
    found = _STUTTER.search(output)
    return found[1] if found and not _STUTTER.search(source) else None


def _quoted(words: Sequence[str]) -> str:
    shown = [f"“{word}”" for word in dict.fromkeys(words)]
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED - 1 :] = [f"{len(shown) - _MOST_NAMED + 1} more words"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
