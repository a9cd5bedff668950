"""The routes of the API."""

import secrets
import threading
from functools import partial
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from manyways.answers.checking import AnswerChecker
from manyways.answers.grading import Grade
from manyways.errors import InputError
from manyways.formats.lines import TextFile
from manyways.formats.table import DOCUMENT_ENDINGS, DOCUMENT_TITLES
from manyways.server import protocol
from manyways.server.batching import in_thread
from manyways.server.corrections import Corrections, corrected_pairs
from manyways.server.limits import FILE_ROUTE, MAX_CHARACTERS, MAX_FILE_WARNINGS
from manyways.server.protocol import Detection, Fields, documented
from manyways.server.served_models import ServedModels
from manyways.server.texts import translate_texts
from manyways.server.uploads import Downloads, translate_upload
from manyways.text.varieties import variety_name


class Api:
    def __init__(
        self,
        models: ServedModels,
        api_key: str | None,
        corrections: Corrections | None,
        checker: AnswerChecker | None = None,
    ) -> None:
        self.checker = checker
        self.models, self.api_key, self.downloads = models, api_key, Downloads()
        self.corrections, self.saving = corrections, threading.Lock()

    def router(self) -> APIRouter:
        router = APIRouter()
        if self.models.batchers:
            self._add_translating(router)
        router.post("/check", openapi_extra=documented(protocol.CheckRequest))(self.check)
        router.get("/health")(self.health)
        return router

    def _add_translating(self, router: APIRouter) -> None:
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

    async def _fields(self, request: Request, kind: type[Fields]) -> Fields:
        fields = await protocol.read_fields(request, kind)
        given = (fields.api_key or "").strip().encode(errors="replace")
        if self.api_key and not secrets.compare_digest(given, self.api_key.encode()):
            raise HTTPException(403, "Invalid API key. Send the server's key as api_key.")
        return fields

    async def translate(self, request: Request) -> protocol.TranslateReply:
        """Translate a text, or a list of texts."""
        fields = await self._fields(request, protocol.TranslateRequest)
        return await translate_texts(self.models, fields)

    async def detect(self, request: Request) -> list[Detection]:
        """Rank the served languages for a text. Another language comes first if it is likelier."""
        text = " ".join((await self._fields(request, protocol.DetectRequest)).texts())
        return await run_in_threadpool(self.models.detect, text)

    async def translate_file(self, request: Request) -> protocol.FileReply:
        """Translate a document. The result can be fetched for half an hour."""
        fields = await self._fields(request, protocol.FileRequest)
        name, content = await protocol.uploaded(fields)
        file = TextFile(None, shown_as=name, data=content)
        upload = await in_thread(
            partial(translate_upload, self.models, file, fields.source, fields.target)
        )
        key = self.downloads.add(upload.download)
        return protocol.FileReply(
            translated_file_url=f"{request.base_url}download_file/{quote(key)}",
            warnings=upload.warnings[:MAX_FILE_WARNINGS],
            warning_count=len(upload.warnings),
            notices=upload.notices,
            detected_language=upload.detected,
        )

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
        fields, corrections = await self._fields(request, protocol.SuggestRequest), self.corrections
        languages = self.models.pair(fields.source, fields.target)
        batcher = self.models.batchers.get(languages)
        if batcher is None or languages.source == languages.target:
            raise InputError("Invalid request: source and target are the same language.")
        pairs = corrected_pairs(fields.q, fields.s)

        def save() -> None:
            with self.saving:  # The memory must end with the same correction as the file.
                corrections.add(languages, pairs)
                batcher.engine.memory.update(pairs)

        await run_in_threadpool(save)
        return {"success": True}

    async def check(self, request: Request) -> protocol.CheckReply:
        """Grade a learner's answer as right, a slip or wrong."""
        fields = await self._fields(request, protocol.CheckRequest)
        return protocol.CheckReply(**(await run_in_threadpool(self._grade, fields)).as_dict())

    def _grade(self, fields: protocol.CheckRequest) -> Grade:
        if fields.accepted is not None:
            if not any(map(str.strip, fields.accepted)):
                raise InputError("Invalid request: accepted is empty.")
            checker = AnswerChecker({"accepted": fields.accepted}, target_language=fields.target)
            return checker.check("accepted", fields.q)
        if self.checker is None:
            raise InputError("This server has no sets. Send accepted, or start it with --answers.")
        if not fields.prompt:
            raise InputError("Invalid request: missing prompt parameter.")
        return self.checker.check(fields.prompt, fields.q)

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
            file_format_names=list(DOCUMENT_TITLES),
            language={
                side: {"code": code, "name": variety_name(code)} for side, code in sides.items()
            },
        )

    async def health(self) -> dict[str, str]:
        """Answers as long as the server does, however long its queue is."""
        return {"status": "ok"}
