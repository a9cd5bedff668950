"""Answering /translate: each text's language, its translation, and its sentences' places."""

import asyncio
import threading
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, cast

from starlette.concurrency import run_in_threadpool

from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.table import open_document
from manyways.server.batching import Batcher, in_thread
from manyways.server.protocol import Sentence, TranslateReply, TranslateRequest, WarningReply
from manyways.server.served_models import AUTO, ServedModels, unserved
from manyways.server.uploads import translate_document
from manyways.text.languages import LanguagePair
from manyways.translation.engine import TranslatorInput, segment_of
from manyways.translation.results import Translation, translation_of
from manyways.translation.warnings import Kind, TranslationWarning

_PAGES_AT_ONCE = 16
# A text's translation in one part or, where its sentences are asked for, in a part for each line.
Lines = list[Translation]


async def translate_texts(models: ServedModels, fields: TranslateRequest) -> TranslateReply:
    texts, detected = fields.texts(), []
    if _is_weblates_check(models, fields):
        return _reply(fields, [_unchanged(texts[0], "No model translates English into German.")])
    if fields.sentences and (fields.alternatives or fields.format == "html"):
        raise InputError("Invalid request: sentences cannot go with alternatives or HTML.")
    if fields.source == AUTO:
        target = models.target(fields.target)
        detected = await run_in_threadpool(
            lambda: [models.detect(_readable(text, fields), target)[0] for text in texts]
        )
        pairs = [LanguagePair(each.language, target) for each in detected]
        if not any(models.serves(pair.source, target) for pair in pairs):
            models.check_detected(pairs[0].source, target)
    else:
        pairs = [models.pair(fields.source, fields.target)] * len(texts)
    by_pair = defaultdict(list)
    for pair, text in zip(pairs, texts, strict=True):
        by_pair[pair].append(text)
    done = {
        pair: iter(await _translated(models, pair, own, fields)) for pair, own in by_pair.items()
    }
    return _reply(fields, [next(done[pair]) for pair in pairs], detected)


def _is_weblates_check(models: ServedModels, fields: TranslateRequest) -> bool:
    """Weblate accepts an address only after this request, whatever languages it serves."""
    if (fields.texts(), fields.source, fields.target) != (["test"], "en", "de"):
        return False
    with suppress(InputError):
        models.pair(fields.source, fields.target)
        return False
    return True


def _readable(text: str, fields: TranslateRequest) -> str:
    if fields.format != "html":
        return text
    units = open_document(_as_file(text), LanguagePair("und", "und"), "html").units
    return " ".join(unit.text for unit in units)


def _as_file(text: str) -> TextFile:
    return TextFile(None, shown_as="q", data=text.encode("utf-8-sig", "replace"))


def _unchanged(text: str, problem: str | None) -> Lines:
    warnings = (TranslationWarning("untranslated", problem),) if problem else ()
    return [Translation(text, text, 1.0, warnings=warnings)]


async def _translated(
    models: ServedModels, languages: LanguagePair, texts: list[str], fields: TranslateRequest
) -> list[Lines]:
    source, target = languages.source, languages.target
    if (batcher := models.batchers.get(languages)) is None:
        problem = None if source == target else unserved(source, target)
        return [_unchanged(text, problem) for text in texts]
    if fields.format == "html":
        pages, remaining = [], (partial(_page, batcher, languages, text) for text in texts)
        while some := list(islice(remaining, _PAGES_AT_ONCE)):
            pages += await asyncio.gather(*map(in_thread, some))
        return pages
    parts = [text.split("\n") if fields.sentences else [text] for text in texts]
    count = fields.alternatives or 0
    inputs = [
        TranslatorInput(segment_of(line), count, scores=count > 0, follows=number > 0)
        for lines in parts
        for number, line in enumerate(lines)
    ]
    results = iter(await batcher.translate(inputs, translation_of))
    return [[replace(next(results), source=line) for line in lines] for lines in parts]


def _page(
    batcher: Batcher, languages: LanguagePair, text: str, abandoned: threading.Event
) -> Lines:
    document = open_document(_as_file(text), languages, "html")
    content, warnings = translate_document(document, batcher, abandoned)
    own = tuple(TranslationWarning(cast(Kind, each.kind), each.text) for each in warnings)
    return [Translation(text, content.decode("utf-8-sig"), 1.0, warnings=own)]


def _reply(fields: TranslateRequest, texts: list[Lines], detected: Any = ()) -> TranslateReply:
    def shaped(values: list[Any], is_wanted: object = True) -> Any:
        return (values if isinstance(fields.q, list) else values[0]) if is_wanted else None

    matches = [{line.from_memory for line in own if line.source.strip()} == {True} for own in texts]
    warnings = [[each for line in lines for each in _warnings(line)] for lines in texts]
    return TranslateReply(
        translated_text=shaped(["\n".join(line.translation for line in lines) for lines in texts]),
        alternatives=shaped([list(lines[0].alternatives) for lines in texts], fields.alternatives),
        from_memory=shaped(matches, any(matches)),
        detected_language=shaped(detected, detected),
        warnings=shaped(warnings, any(warnings)),
        sentences=shaped([list(sentences_in(own)) for own in texts]) if fields.sentences else None,
    )


def _warnings(translation: Translation) -> list[WarningReply]:
    return [WarningReply(kind=each.kind, text=each.text) for each in translation.warnings]


def sentences_in(lines: Lines) -> Iterator[Sentence]:
    """Place each sentence. A line counts as one where tags or a memory match hide their places."""
    source_start = target_start = 0
    for line in lines:
        sentences = line.sentences
        sources = _spans(line.source, [each.source for each in sentences])
        targets = _spans(line.translation, [each.translation for each in sentences])
        if not (sources and targets):
            whole = replace(line, source=line.source.strip(), translation=line.translation.strip())
            sentences = (whole,) if whole.source else ()
            sources, targets = [_inside(line.source)], [_inside(line.translation)]
        for sentence, (a, b), (c, d) in zip(sentences, sources, targets, strict=False):
            yield Sentence(
                source=sentence.source,
                translation=line.translation[c:d],
                source_span=(source_start + a, source_start + b),
                translation_span=(target_start + c, target_start + d),
                from_memory=sentence.from_memory,
                warnings=_warnings(sentence),
            )
        source_start += len(line.source) + 1
        target_start += len(line.translation) + 1


def _inside(text: str) -> tuple[int, int]:
    start = len(text) - len(text.lstrip())
    return start, start + len(text.strip())


def _spans(text: str, parts: Sequence[str]) -> list[tuple[int, int]] | None:
    """Find the parts in their order, however the text's spaces and accents were typed."""
    kept = [(base, place) for place, character in enumerate(text) for base in _bases(character)]
    bases, places = "".join(base for base, _ in kept), [place for _, place in kept]
    spans, end = [], 0
    for part in map(_bases, parts):
        if not part or (first := bases.find(part, bisect_left(places, end))) < 0:
            return None
        end = places[first + len(part) - 1] + 1
        while end < len(text) and unicodedata.category(text[end])[0] == "M":
            end += 1
        spans.append((places[first], end))
    return spans


def _bases(text: str) -> str:
    decomposed = unicodedata.normalize("NFD", text)
    return "".join(each for each in decomposed if unicodedata.category(each)[0] not in "MZC")
