"""Translating uploaded documents, and keeping the results for a while, in memory only."""

import secrets
import time
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from manyways.errors import InputError
from manyways.formats.document import Limits, Target, text_of
from manyways.formats.lines import TextFile
from manyways.formats.table import open_document
from manyways.server.batching import characters_in
from manyways.server.limits import MAX_FILE_CHARACTERS, MAX_FILE_TAGS, MAX_UNPACKED_BYTES
from manyways.server.served_models import ServedModels
from manyways.text.languages import LanguagePair
from manyways.text.spans import Segment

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

    def translate(segments: Sequence[Segment], in_a_row: bool) -> list[Target]:
        if sum(map(characters_in, segments)) > MAX_FILE_CHARACTERS:
            raise InputError(
                f"{name} is over the limit of {MAX_FILE_CHARACTERS:,} characters. Divide it."
            )
        text = " ".join(map(text_of, segments[:200]))
        languages = LanguagePair(source or models.source_of(text, target).language, target)
        batcher = models.batcher(languages)
        return list(map(Target, batcher.segments(segments, in_a_row) if batcher else segments))

    likely = LanguagePair(source or models.source_of("", target).language, target)
    document = open_document(file, likely, limits=Limits(MAX_UNPACKED_BYTES, MAX_FILE_TAGS))
    translated = document.translated(translate)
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
