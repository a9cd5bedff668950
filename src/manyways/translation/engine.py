"""Segments in, as many segments out, whatever decodes the sentences in them."""

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import NamedTuple

import regex

from manyways.formats.document import Target
from manyways.formats.icu import translate_icu
from manyways.models.folder import ModelFolder
from manyways.text.layout import SLOT, Layout
from manyways.text.sentences import halves, has_letters, sentence_spans
from manyways.text.spans import Code, Segment, joined
from manyways.text.typography import clean
from manyways.translation.drafts import Draft, Sentence
from manyways.translation.glossary import Glossary
from manyways.translation.masking import MaskedSentence
from manyways.translation.memory import TranslationMemory
from manyways.translation.model import Model
from manyways.translation.prefixes import TypedPrefix
from manyways.translation.projection import assemble
from manyways.translation.runtime import Decoder, Request, SearchOptions
from manyways.translation.spacing import Token
from manyways.translation.warnings import EMPTY, TranslationWarning, check

# No vocabulary has pieces this long on average, so such text is cut without counting them.
_MOST_CHARACTERS_IN_A_PIECE = 20
# A longer sentence that must be decoded again is decoded greedily, which costs a third as much.
_LONG_PIECES = 20
_GAP = regex.compile(r"((?<=^\ufeff?)[\p{Zs}\t]++|(?<! ) *+\t[ \t]*+)")


class TranslatorInput(NamedTuple):
    """What to translate, and what to say about it. It `follows` the last in one document."""

    segment: Segment
    alternatives: int = 0
    scores: bool = False
    follows: bool = False


def segment_of(text: str) -> Segment:
    """Plain text as a segment. Indentation stays, and line breaks and tabs part sentences."""
    parts: Segment = []
    for line in text.split("\n"):
        parts.append(Code("mark", "\n", gap="stop", is_text=True))
        for number, part in enumerate(_GAP.split(line) if clean(line) else [""]):
            parts.append(
                Code("mark", part, gap="stop", is_text=True) if number % 2 else clean(part)
            )
    return parts[1:]


def _blank_lines(layout: Layout) -> list[int]:
    """The places of the blank lines in the text, the last first."""
    breaks = [mark.offset for mark in layout.marks if mark.code.content == "\n"]
    return [start for start, end in pairwise(breaks) if not layout.text[start:end].strip()][::-1]


@dataclass
class Job:
    """An input, with the drafts of each of its sentences, the best first.

    One that the memory has, or an ICU message, is translated as a `whole`, and has no sentences.
    """

    input: TranslatorInput
    layout: Layout
    check: Callable[[Sentence, Draft], tuple[TranslationWarning, ...]]
    sentences: list[Sentence] = field(default_factory=list)
    drafts: list[list[Draft]] = field(default_factory=list)
    whole: Segment | None = None
    variants: list["Job"] = field(default_factory=list)

    def best(self) -> Segment:
        if self.whole is not None:
            return self.whole
        return self._assembled([drafts[0] for drafts in self.drafts])

    @property
    def is_remembered(self) -> bool:
        parts = [drafts[0] for drafts in self.drafts] or self.variants
        return all(part.is_remembered for part in parts) if parts else self.whole is not None

    @property
    def warnings(self) -> tuple[TranslationWarning, ...]:
        own = chain(self.sentence_warnings, (variant.warnings for variant in self.variants))
        return tuple(dict.fromkeys(chain.from_iterable(own)))

    @cached_property
    def sentence_warnings(self) -> list[tuple[TranslationWarning, ...]]:
        pairs = zip(self.sentences, self.drafts, strict=True)
        return [self.check(sentence, drafts[0]) for sentence, drafts in pairs]

    def alternatives(self) -> Iterator[Segment]:
        """Other wordings that each change one sentence, the least costly in confidence first."""
        best = [drafts[0] for drafts in self.drafts]
        changes = [(n, draft) for n, drafts in enumerate(self.drafts) for draft in drafts[1:]]
        changes.sort(key=lambda change: best[change[0]].confidence - change[1].confidence)
        for number, draft in changes:
            yield self._assembled([*best[:number], draft, *best[number + 1 :]])

    def _assembled(self, drafts: list[Draft]) -> Segment:
        pairs = zip(self.sentences, drafts, strict=True)
        if all(draft.is_copy_of(sentence) for sentence, draft in pairs):
            return self.input.segment
        return assemble(self.layout, self.sentences, drafts)


class Search(NamedTuple):
    """A sentence to decode, and the list that its drafts go to. They start with the `prefix`."""

    masked: MaskedSentence
    asked: TranslatorInput
    drafts: list[Draft]
    follows: bool = False
    prefix: TypedPrefix | None = None

    def request(self) -> Request:
        masked, asked = self.masked, self.asked
        needs_beam = asked.alternatives or masked.terms or len(masked.pieces) <= _LONG_PIECES
        # Without its beam, a model that was not taught placeholders can lose the whole sentence.
        needs_beam = needs_beam or (masked.forced and not masked.model.knows_placeholders)
        search = SearchOptions(
            nbest=asked.alternatives + 1,
            scores=asked.scores,
            attention=bool(masked.slots) or masked.sentence.has_marks,
            without_digits=masked.forced and masked.needs_no_digits,
            greedy=(masked.forced or bool(self.prefix)) and not needs_beam,
        )
        most = masked.model.most_pieces(masked.pieces)
        prefix = self.prefix.encoded(masked) if self.prefix else None
        return Request(masked.pieces, most, search, self.follows, prefix)


class Engine:
    """Translates segments with a decoder, which reads `context` earlier sentences."""

    def __init__(
        self,
        folder: ModelFolder,
        decoder: Decoder,
        glossary: Glossary | None = None,
        context: int = 0,
    ) -> None:
        self.model, self.decoder, self.glossary = Model(folder), decoder, glossary
        self.context, self.memory = context, TranslationMemory(self.model.profile.source.normalise)

    def with_glossary(self, glossary: Glossary) -> "Engine":
        engine = copy.copy(self)
        engine.glossary = glossary
        return engine

    def segments(self, segments: Sequence[Segment], in_a_row: bool = False) -> list[Segment]:
        inputs = [TranslatorInput(segment, follows=in_a_row) for segment in segments]
        return [job.best() for job in self.start(inputs)()]

    def texts(self, texts: Sequence[str]) -> list[str]:
        return list(map(joined, self.segments([segment_of(text) for text in texts])))

    def start(self, inputs: Sequence[TranslatorInput]) -> Callable[[], list[Job]]:
        """Start translating. Decoding goes on in the background until the function is called."""
        return self.run(*self.plan(inputs))

    def plan(self, inputs: Sequence[TranslatorInput]) -> tuple[list[Job], list[Search]]:
        """The jobs, with the drafts that need no model, and the searches for the other drafts."""
        invisibles = self.model.profile.source.typography.invisibles
        jobs = [Job(each, Layout.of(each.segment, invisibles), self._check) for each in inputs]
        shown, is_inside = [], False
        for job in jobs:
            # A blank line ends a document.
            is_inside &= job.input.follows and bool(job.layout.text)
            blanks = _blank_lines(job.layout)
            job.whole = self.memory.recall(job.input.segment) or self._as_icu_message(job)
            for sentence, masked in self._sentences(job.layout) if job.whole is None else ():
                while blanks and blanks[-1] <= sentence.start:
                    is_inside = False
                    blanks.pop()
                job.sentences.append(sentence)
                job.drafts.append([])
                if known := self._recalled_sentence(sentence):
                    job.drafts[-1].append(Draft([Token(known, False)], None, 1.0, True))
                elif masked and (has_letters(masked.masked) or masked.terms):
                    shown.append(Search(masked, job.input, job.drafts[-1], is_inside))
                    is_inside = True
                else:
                    job.drafts[-1].append(sentence.unchanged(1.0))
        return jobs, shown

    def run(self, jobs: list[Job], searches: list[Search]) -> Callable[[], list[Job]]:
        """Start the searches. The function waits for their drafts, and returns the jobs."""
        draft = self._decode(searches)

        def finish() -> list[Job]:
            draft()
            # A model that wrote all that it must has fitted the sentence to it, so that stays.
            if again := list(self._forced(searches)):
                self._decode(again)()
            return jobs

        return finish

    def _forced(self, searches: list[Search]) -> Iterator[Search]:
        """Those that have no draft yet, with more placeholders, each after its context."""
        for number in (number for number, search in enumerate(searches) if not search.drafts):
            first = number
            while number - first < self.context and searches[first].follows:
                first -= 1
            for place in range(first, number):
                yield searches[place]._replace(drafts=[], follows=place > first)
            masked = searches[number].masked
            again = MaskedSentence(masked.sentence, self.model, masked.terms, forced=True)
            yield searches[number]._replace(masked=again, follows=number > first)

    def _as_icu_message(self, job: Job) -> Segment | None:
        """The translation of a text with plural or select forms, each of which is a sentence."""

        def translate(segments: Sequence[Segment], _: bool) -> list[Target]:
            jobs = self.start(
                [TranslatorInput(each, scores=job.input.scores) for each in segments]
            )()
            job.variants += jobs
            return [Target(each.best(), ()) for each in jobs]

        segment = job.input.segment
        if not (job.layout.fields or job.layout.marks) or not all(
            isinstance(part, str) or part.is_text for part in segment
        ):
            return None
        message = translate_icu(joined(segment), self.model.target_tag, translate)
        return message.segment if message else None

    def _recalled_sentence(self, sentence: Sentence) -> str | None:
        """The memory's translation, unless there are codes that the memory cannot put back."""
        if (
            not self.memory
            or sentence.has_marks
            or not all(code.is_text for code in sentence.fields)
        ):
            return None
        return self.memory.get(sentence.unchanged(1.0).text)

    def _decode(self, searches: list[Search]) -> Callable[[], None]:
        wait = self.decoder([search.request() for search in searches])

        def draft() -> None:
            for (masked, asked, drafts, *_), hypotheses in zip(searches, wait(), strict=True):
                drafts[:] = islice(masked.drafts(hypotheses), None if asked.alternatives else 1)

        return draft

    def _check(self, sentence: Sentence, draft: Draft) -> tuple[TranslationWarning, ...]:
        if not has_letters(sentence.text):
            return draft.warnings
        found = check(
            sentence.text, draft.without_fields, self.model, self.glossary, draft.is_remembered
        )
        is_said = {"untranslated"} if EMPTY in draft.warnings else set()
        return (*(each for each in found if each.kind not in is_said), *draft.warnings)

    def _sentences(self, layout: Layout) -> Iterator[tuple[Sentence, MaskedSentence | None]]:
        """The sentences, with any that is too long cut further, and how the model is shown each."""
        text, model, used = layout.text, self.model, 0
        offsets = [mark.offset for mark in layout.marks]
        stops = (mark.offset for mark in layout.marks if mark.code.gap == "stop")
        waiting: list[tuple[int, int]] = []
        for first, last in pairwise(sorted({0, *stops, len(text)})):
            line, start = text[first:last].strip(" "), first + text.startswith(" ", first)
            spans = (
                [(0, len(line))]
                if line in self.memory
                else sentence_spans(line, model.source_language, model.profile.source.abbreviations)
            )
            waiting += [(start + a, start + b) for a, b in spans]
        waiting.reverse()
        while waiting:
            start, end = waiting.pop()
            part, most = text[start:end], model.lengths.longest_source
            if len(part) <= most * _MOST_CHARACTERS_IN_A_PIECE or part in self.memory:
                fields = layout.fields[used : used + part.count(SLOT)]
                has_marks = bisect_right(offsets, start) < bisect_left(offsets, end)
                sentence, masked = Sentence(part, start, fields, has_marks), None
                terms = self.glossary.find(part) if self.glossary else []
                if (terms or has_letters(part)) and not self._recalled_sentence(sentence):
                    masked = MaskedSentence(sentence, model, terms)
                if not masked or len(masked.pieces) <= most or len(part) == 1:
                    used += len(fields)
                    yield sentence, masked
                    continue
            in_terms = self.glossary.places_in_terms(part) if self.glossary else ()
            waiting += [(start + a, start + b) for a, b in reversed(halves(part, in_terms))]
