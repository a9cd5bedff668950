"""Translating uploaded documents, and keeping the results for a while, in memory only."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.document import Document, Limits, Target
from manyways.formats.lines import TextFile
from manyways.formats.table import open_document
from manyways.server.batching import Batcher, characters_in
from manyways.server.limits import MAX_FILE_CHARACTERS, MAX_FILE_TAGS, MAX_UNPACKED_BYTES
from manyways.server.protocol import Detection, WarningReply
from manyways.server.running import without_options
from manyways.server.served_models import AUTO, ServedModels
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment
from manyways.translation.engine import TranslatorInput
from manyways.translation.files import target_of

KEPT_SECONDS = 30 * 60
MOST_KEPT_FILES, MOST_KEPT_BYTES = 100, 200 << 20
_QUOTED = 300
_LIMITS = Limits(MAX_UNPACKED_BYTES, MAX_FILE_TAGS)


class Download(NamedTuple):
    name: str
    content: bytes
    made: float


class Upload(NamedTuple):
    """What became of an uploaded file."""

    download: Download
    warnings: list[WarningReply]
    notices: list[str]
    detected: Detection | None


def translate_document(
    document: Document, batcher: Batcher, abandoned: threading.Event
) -> tuple[bytes, list[WarningReply]]:
    """Give a document's new content, and each warning with the text that it is about."""
    kinds: dict[str, str] = {}

    def translate(segments: Sequence[Segment], in_a_row: bool) -> list[Target]:
        inputs, targets = [TranslatorInput(each, follows=in_a_row) for each in segments], []
        for job in batcher.jobs(inputs, abandoned):
            kinds.update((each.text, each.kind) for each in job.warnings)
            targets.append(target_of(job))
        return targets

    targets = document.targets(translate)
    warnings = [
        WarningReply(kind=kinds.get(note, "plural"), text=note, source=unit.text[:_QUOTED])
        for unit, target in targets.items()
        for note in target.notes
    ]
    return document.write(targets), warnings


def translate_upload(
    models: ServedModels, file: TextFile, source: str, target: str, abandoned: threading.Event
) -> Upload:
    """Translate an uploaded file. If `source` is auto, the text itself decides."""
    detected = None
    if source == AUTO:
        target = models.target(target)
        units = open_upload(file, LanguagePair(models.sources_of(target)[0], target)).units
        sample = " ".join(unit.text[:200] for unit in units[:: len(units) // 100 + 1])
        source = (detected := models.detect(sample, target)[0]).language
        models.check_detected(source, target)
    languages = models.pair(source, target)
    document = open_upload(file, languages)
    if batcher := models.batchers.get(languages):
        content, warnings = translate_document(document, batcher, abandoned)
        notices = list(map(without_options, document.notices))
        name = translated_name(str(file), languages.target)
    else:
        content, warnings, name = file.data or b"", [], str(file)
        notices = [f"{file} is in the target language already, so it comes back as it is."]
    return Upload(Download(name, content, time.monotonic()), warnings, notices, detected)


def translated_name(name: str, language: str) -> str:
    path = PurePosixPath(name.removesuffix(".gz"))
    return f"{path.stem}.{language}{'.po' if path.suffix == '.pot' else path.suffix}"


def open_upload(
    file: TextFile,
    languages: LanguagePair,
    choose_format: Callable[[TextFile], str | None] = lambda _: None,
) -> Document:
    """Open a document within the limits for uploads. Its errors advise no option of a command."""
    try:
        document = open_document(file, languages, choose_format(file), _LIMITS)
    except InputError as error:
        advice = " Head that column with the language's name." * ("--columns" in str(error))
        raise InputError(without_options(str(error)) + advice) from None
    if sum(characters_in(unit.source) for unit in document.units) > MAX_FILE_CHARACTERS:
        raise InputError(
            f"{file} is over the limit of {MAX_FILE_CHARACTERS:,} characters. Divide it."
        )
    return document


class Downloads:
    """Translated files, under names that cannot be guessed and so need no key."""

    def __init__(self) -> None:
        self._kept: dict[str, Download] = {}

    def add(self, download: Download) -> str:
        key = secrets.token_urlsafe(16) + "".join(PurePosixPath(download.name).suffixes[-1:])
        self._kept[key] = download
        self._forget_old()
        return key

    def get(self, key: str) -> Download | None:
        self._forget_old()
        return self._kept.get(key)

    def _forget_old(self) -> None:
        for key, oldest in list(self._kept.items()):
            size = sum(len(each.content) for each in self._kept.values())
            is_full = len(self._kept) > MOST_KEPT_FILES or size > MOST_KEPT_BYTES
            if not is_full and time.monotonic() - oldest.made < KEPT_SECONDS:
                return
            del self._kept[key]
