"""Translating uploaded documents, and keeping the results for a while, in memory only."""

import secrets
import time
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from manyways.documents.formats import format_of, translate_document
from manyways.documents.task import Task
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.server.batching import characters_in
from manyways.server.limits import MAX_FILE_CHARACTERS, MAX_FILE_TAGS, MAX_UNPACKED_BYTES
from manyways.server.served_models import ServedModels
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment, joined
from manyways.translation.engine import segment_of

KEPT_SECONDS = 30 * 60
MOST_KEPT_FILES, MOST_KEPT_BYTES = 100, 200 << 20


class Download(NamedTuple):
    name: str
    content: bytes
    made: float


def translate_upload(
    models: ServedModels, name: str, content: bytes, source: str | None, target: str
) -> Download:
    """Translate an uploaded file. With no `source`, the text itself decides."""
    file = TextFile(None, shown_as=name, data=content)

    def translate(segments: Sequence[Segment]) -> list[Segment]:
        if sum(map(characters_in, segments)) > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{name} is over the limit of {MAX_FILE_CHARACTERS:,} characters. Divide it."
            )
        text = " ".join(
            part for segment in segments[:200] for part in segment if isinstance(part, str)
        )
        languages = LanguagePair(source or models.source_of(text, target).language, target)
        batcher = models.batcher(languages)
        return batcher.segments(segments, in_a_row=kind != "po") if batcher else list(segments)

    likely = source or models.source_of("", target).language
    task = Task(file, LanguagePair(likely, target), translate, MAX_UNPACKED_BYTES, MAX_FILE_TAGS)
    if (kind := format_of(file)) == "text":
        task.check_size()
        lines = translate([segment_of(line) for line in file])
        translated = "".join(f"{joined(line)}\n" for line in lines).encode()
    else:
        translated = translate_document(task, kind)
    path = PurePosixPath(name.removesuffix(".gz"))
    ending = ".po" if path.suffix == ".pot" else path.suffix
    return Download(f"{path.stem}.{target}{ending}", translated, time.monotonic())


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
