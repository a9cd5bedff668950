"""The routes of the API."""

import asyncio
import secrets
import threading
from itertools import islice
from typing import Any
from urllib.parse import quote, urlsplit

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from manyways.errors import InputError
from manyways.formats.document import Target
from manyways.formats.lines import TextFile
from manyways.formats.table import DOCUMENT_ENDINGS, open_document
from manyways.server import protocol
from manyways.server.corrections import Corrections, corrected_pairs
from manyways.server.limits import FILE_ROUTE, MAX_CHARACTERS
from manyways.server.protocol import Detection, Fields, documented
from manyways.server.served_models import ServedModels
from manyways.server.uploads import Downloads, translate_upload
from manyways.text.languages import LanguagePair, english_name
from manyways.text.spans import joined
from manyways.translation.engine import TranslatorInput, segment_of
from manyways.translation.results import Translation, translation_of

AUTO = "auto"


class Api:
    def __init__(
        self, models: ServedModels, api_key: str | None, corrections: Corrections | None
    ) -> None:
        self.models, self.api_key, self.downloads = models, api_key, Downloads()
        self.corrections, self.saving = corrections, threading.Lock()

    def router(self) -> APIRouter:
        router = APIRouter()
        for path, handler, body in (
            ("/translate", self.translate, protocol.TranslateRequest),
            ("/detect", self.detect, protocol.DetectRequest),
            ("/suggest", self.suggest, protocol.SuggestRequest),
            (FILE_ROUTE, self.translate_file, protocol.FileRequest),
        ):
            router.post(path, openapi_extra=documented(body), response_model_exclude_none=True)(
                handler
            )
        router.get("/download_file/{key}")(self.download_file)
        router.get("/languages")(self.languages)
        router.post("/languages", include_in_schema=False)(self.languages)
        router.get("/frontend/settings")(self.settings)
        router.get("/health")(self.health)
        return router

    async def _fields(self, request: Request, kind: type[Fields]) -> Fields:
        fields = await protocol.read_fields(request, kind)
        given = (fields.api_key or "").encode(errors="replace")
        if self.api_key and not secrets.compare_digest(given, self.api_key.encode()):
            raise HTTPException(403, "Invalid API key. Send the server's key as api_key.")
        return fields

    async def translate(self, request: Request) -> protocol.TranslateReply:
        """Translate a text, or a list of texts."""
        fields, models = await self._fields(request, protocol.TranslateRequest), self.models
        texts, target, detected = fields.texts(), models.code(fields.target), []
        if fields.source == AUTO:
            detected = await run_in_threadpool(lambda: [models.source_of(t, target) for t in texts])
        sources = [each.language for each in detected] or [models.code(fields.source)] * len(texts)
        by_source = {}
        for source in dict.fromkeys(sources):
            own = [
                text for text, language in zip(texts, sources, strict=True) if language == source
            ]
            by_source[source] = iter(
                await self._translations(own, LanguagePair(source, target), fields)
            )
        translations = [next(by_source[source]) for source in sources]
        matches = [each.from_memory for each in translations]

        def shaped(values: list[Any]) -> Any:
            return values if isinstance(fields.q, list) else values[0]

        return protocol.TranslateReply(
            translated_text=shaped([each.translation for each in translations]),
            alternatives=shaped([list(each.alternatives) for each in translations])
            if fields.alternatives
            else None,
            from_memory=shaped(matches) if any(matches) else None,
            detected_language=shaped(detected) if detected else None,
        )

    async def _translations(
        self, texts: list[str], languages: LanguagePair, fields: protocol.TranslateRequest
    ) -> list[Translation]:
        batcher, count = self.models.batcher(languages), fields.alternatives or 0
        if batcher is None:
            return [Translation(text, text, 1.0) for text in texts]
        if fields.format == "html":

            def page(text: str) -> str:
                file = TextFile(None, shown_as="q", data=text.encode("utf-8-sig", "replace"))
                document = open_document(file, languages, "html")
                new = document.translated(lambda *own: list(map(Target, batcher.segments(*own))))
                return new.decode("utf-8-sig")

            pages, remaining = [], iter(texts)
            while some := list(islice(remaining, 16)):
                pages += await asyncio.gather(*(run_in_threadpool(page, t) for t in some))
            return [Translation(*pair, 1.0) for pair in zip(texts, pages, strict=True)]
        orders = [TranslatorInput(segment_of(text), count, scores=count > 0) for text in texts]
        jobs = await asyncio.wrap_future(batcher.submit(orders))
        if count:
            return list(map(translation_of, jobs))
        return [
            Translation(text, joined(job.best()), 1.0, from_memory=job.is_remembered)
            for text, job in zip(texts, jobs, strict=True)
        ]

    async def detect(self, request: Request) -> list[Detection]:
        """Which of the served languages a text is in, the likeliest first."""
        text = " ".join((await self._fields(request, protocol.DetectRequest)).texts())
        return await run_in_threadpool(self.models.detect, text, self.models.codes)

    async def translate_file(self, request: Request) -> protocol.FileReply:
        """Translate a document. The result can be fetched for half an hour."""
        fields, models = await self._fields(request, protocol.FileRequest), self.models
        source = None if fields.source == AUTO else models.code(fields.source)
        upload, target = await protocol.uploaded(fields), models.code(fields.target)
        download = await run_in_threadpool(translate_upload, models, *upload, source, target)
        url = f"{request.base_url}download_file/{quote(self.downloads.add(download))}"
        return protocol.FileReply(translated_file_url=url)

    async def download_file(self, key: str) -> Response:
        """A translated document."""
        if (download := self.downloads.get(key)) is None:
            raise HTTPException(404, "There is no such file, or no longer. Translate it again.")
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(download.name)}"}
        return Response(download.content, headers=headers, media_type="application/octet-stream")

    async def languages(self) -> list[protocol.Language]:
        """The languages, each with those that it can be translated into."""
        return self.models.languages()

    async def suggest(self, request: Request) -> dict[str, bool]:
        """Save a correction, and use it from now on. Refused unless the server takes them."""
        if self.corrections is None:
            raise HTTPException(403, "Suggestions are disabled on this server.")
        # Any site that the user visits could otherwise write to this file.
        origin = request.headers.get("origin")
        if origin and not self.api_key and urlsplit(origin).netloc != request.headers.get("host"):
            raise HTTPException(403, "Another site may send suggestions only with an API key.")
        fields, models = await self._fields(request, protocol.SuggestRequest), self.models
        languages = LanguagePair(models.code(fields.source), models.code(fields.target))
        batcher, corrections = models.batcher(languages), self.corrections
        if batcher is None or languages.source == languages.target:
            raise InputError("Invalid request: source and target are the same language.")
        pairs = corrected_pairs(fields.q, fields.s)

        def save() -> None:
            with self.saving:  # The memory must end with the same correction as the file.
                corrections.add(languages, pairs)
                batcher.engine.memory.update(pairs)

        await run_in_threadpool(save)
        return {"success": True}

    async def settings(self) -> protocol.Settings:
        """What a client needs to know to build its page."""
        first = next(iter(self.models.batchers))
        sides = {"source": first.source, "target": first.target}
        return protocol.Settings(
            char_limit=MAX_CHARACTERS,
            key_required=bool(self.api_key),
            suggestions=self.corrections is not None,
            api_keys=bool(self.api_key),
            supported_files_format=list(DOCUMENT_ENDINGS),
            language={
                side: {"code": code, "name": english_name(code)} for side, code in sides.items()
            },
        )

    async def health(self) -> dict[str, str]:
        """Answers as long as the server does, however long its queue is."""
        return {"status": "ok"}
