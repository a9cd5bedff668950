"""Completing a translation that a user has begun to type."""

import copy
from dataclasses import replace

from manyways.text.layout import SLOT, Layout
from manyways.text.sentences import count_words, first_words, sentence_spans
from manyways.text.spans import Code, joined, with_codes
from manyways.translation.drafts import Draft
from manyways.translation.engine import Engine, Job, TranslatorInput, segment_of
from manyways.translation.memory import TranslationMemory
from manyways.translation.model import Model
from manyways.translation.prefixes import TypedPrefix
from manyways.translation.spacing import Token
from manyways.translation.splicing import rest_after

# Typed text of this share of the expected words, up to a sentence's end, is a whole translation.
_LEAST_SHARE = 0.4
# Fewer letters than these do not show that a link or a path has been begun.
_LETTERS_OF_A_CODE = 3
_ANY_WORD = "Aaa"


def complete(engine: Engine, source: str, prefix: str) -> str:
    """The translation of a text that starts with `prefix`."""
    (job,), searches = engine.plan([TranslatorInput(segment_of(source))])
    prefix += _rest_of_code(source, prefix) or _rest_of_list_mark(job.layout, prefix)
    number, typed = _skip_translated(job, prefix, engine.model)
    searches = [search for search in searches if not search.drafts]
    is_decoded = number == len(job.drafts) or not job.drafts[number]
    if typed.text and searches and searches[0].drafts is job.drafts[number]:
        searches[0] = searches[0]._replace(prefix=typed)
    engine.run([job], searches)()
    translation = joined(job.best())
    if translation.startswith(prefix):
        return translation
    if job.whole is None and (is_decoded or not typed.text):
        return prefix + rest_after(prefix, translation)
    if not engine.memory:  # An ICU message, or a text without letters.
        return prefix
    # The user has departed from the memory's translation.
    forgetful = copy.copy(engine)
    forgetful.memory = TranslationMemory()
    return complete(forgetful, source, prefix)


def _rest_of_code(source: str, prefix: str) -> str:
    """The rest of the source's field or tag that the prefix stops in, if it does."""
    codes = [part for part in with_codes(source) if isinstance(part, Code)]
    contents = [code.content for code in codes]
    for start in range(max(len(prefix) - max(map(len, contents), default=0), 0), len(prefix)):
        before, begun = prefix[:start], prefix[start:]
        if begun.isalpha() and len(begun) < _LETTERS_OF_A_CODE:
            break
        fitting = [
            code.content
            for number, code in enumerate(codes)
            if code.content.startswith(begun)
            and before.count(code.content) <= contents[:number].count(code.content)
            and not (code.kind == "word" and before[-1:].isalnum())
        ]
        if fitting:
            return "" if begun in fitting else fitting[0][len(begun) :]
    return ""


def _rest_of_list_mark(source: Layout, prefix: str) -> str:
    line = prefix.rpartition("\n")[2].lstrip()
    marks = (mark.code.content for mark in source.marks if mark.code.gap == "stop")
    return next((mark[len(line) :] for mark in marks if line and mark.startswith(line)), "")


def _skip_translated(job: Job, prefix: str, model: Model) -> tuple[int, TypedPrefix]:
    """Give the sentences that the prefix has finished their typed text as their drafts.

    Returns the number of the first other sentence, and what has been typed of it.
    """
    visible = [part for part in with_codes(prefix) if isinstance(part, str) or part.kind == "word"]
    # A word after a last space keeps that space, and shows a list mark before it for what it is.
    word = _ANY_WORD * joined(visible)[-1:].isspace()
    layout = Layout.of(segment_of(prefix + word), model.profile.target.typography.invisibles)
    text = layout.text.removesuffix(word)
    stops = [mark.offset for mark in layout.marks if mark.code.gap == "stop"]
    length = len(text)
    for number, sentence in enumerate(job.sentences):
        is_last = number == len(job.sentences) - 1
        done = length - len(text)
        line_end = next((stop - done for stop in stops if stop > done and not is_last), None)
        end = _end_of_translation(text[:line_end], sentence.text, is_last, model) or line_end
        if end is None:
            if is_last and _sentence_ends(text, model)[-1:] == [len(text) - 1]:
                text = text.rstrip()  # The model may then say that nothing is left.
            return number, TypedPrefix(text, layout.fields[len(layout.fields) - text.count(SLOT) :])
        contents: list[str | Code] = [text[:end].replace(SLOT, ""), *sentence.fields]
        job.sentences[number] = replace(sentence, has_marks=False)
        job.drafts[number][:] = [Draft([Token(each, True) for each in contents], None, 1.0)]
        text = text[end:].lstrip()
    return len(job.sentences), TypedPrefix("", [])


def _end_of_translation(typed: str, source: str, is_last: bool, model: Model) -> int | None:
    """Where the translation of a sentence ends in the typed text, or None if it goes on."""
    expected, words = model.lengths.words_ratio * count_words(source), count_words(typed)
    is_too_long = words >= model.most_words(source)
    if is_last:
        return len(typed) if is_too_long else None
    for end in _sentence_ends(typed, model):
        if count_words(typed[:end]) >= _LEAST_SHARE * expected:
            return end
    # A heading, or a part of a long sentence, has no mark at its end.
    has_end = len(source) in _sentence_ends(source + " ", model)
    if is_too_long or (not has_end and words > expected + 1):
        return len(first_words(typed, max(round(expected), 1)))
    return None


def _sentence_ends(text: str, model: Model) -> list[int]:
    """The ends of a text's sentences, as far as it has been typed."""
    abbreviations = model.profile.target.abbreviations
    return [
        end for _, end in sentence_spans(text + _ANY_WORD, model.target_language, abbreviations)
    ][:-1]
