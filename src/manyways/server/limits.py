"""What the server refuses, so that its memory stays bounded whatever its clients send."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1 << 20
MAX_CHARACTERS = 50_000
MAX_TEXTS = 1000
MAX_ALTERNATIVES = 10
MAX_ANSWER_CHARACTERS = 1000
MAX_WAITING = 256

FILE_ROUTE = "/translate_file"
MAX_FILE_BYTES = 20 << 20
MAX_UNPACKED_BYTES = 50 << 20
MAX_FILE_TAGS = 1_000_000
MAX_FILE_CHARACTERS = 2_000_000
MAX_WAITING_FILES = 4
MAX_FILE_WARNINGS = 200

# Of bodies that are arriving or under way: as much for uploads, and again for the rest.
MAX_HELD_BYTES = 256 << 20
BODY_SECONDS = 60
IDLE_SECONDS = 10
MAX_CONNECTIONS = 1000


class RequestLimits:
    """Middleware that reads each body first, and drops the work of a client that has left.

    A request takes a place in the queue only once it has arrived, so a stalled one blocks nobody.
    """

    def __init__(
        self, app: ASGIApp, file_route: str = FILE_ROUTE, file_bytes: int = MAX_FILE_BYTES
    ) -> None:
        self.file_route, self.file_bytes = file_route, file_bytes
        self.app, self.under_way, self.held_bytes = app, Counter[bool](), Counter[bool]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self.app(scope, receive, send)
            return
        is_file, chunks = scope["path"].endswith(self.file_route), list[bytes]()
        most_bytes = self.file_bytes if is_file else MAX_BODY_BYTES
        try:
            async for chunk in _body(scope, receive, most_bytes):
                chunks.append(chunk)
                self.held_bytes[is_file] += len(chunk)
                if self.held_bytes[is_file] > MAX_HELD_BYTES:
                    raise _queue_is_full()
            if self.under_way[is_file] >= (MAX_WAITING_FILES if is_file else MAX_WAITING):
                raise _queue_is_full()
            self.under_way[is_file] += 1
            try:
                await self._answer(scope, b"".join(chunks), receive, send)
            finally:
                self.under_way[is_file] -= 1
        except HTTPException as refusal:
            await error_response(refusal)(scope, receive, send)
        finally:
            self.held_bytes[is_file] -= sum(map(len, chunks))

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        answer = asyncio.ensure_future(self.app(scope, replay, send))
        # After the body, the only message left to receive is that the client has gone.
        gone = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)
            if answer.done():
                answer.result()
        finally:
            answer.cancel()
            gone.cancel()


def error_response(refusal: HTTPException) -> JSONResponse:
    message = refusal.detail.encode(errors="replace").decode()
    return JSONResponse({"error": message}, refusal.status_code, refusal.headers)


def _queue_is_full() -> HTTPException:
    return HTTPException(429, "The queue is full. Try again soon.", {"Retry-After": "1"})


async def _body(scope: Scope, receive: Receive, most_bytes: int) -> AsyncIterator[bytes]:
    too_large = f"The request is over the limit of {most_bytes >> 20} MB. Send it in parts."
    if int(Headers(scope=scope).get("content-length", 0)) > most_bytes:
        raise HTTPException(413, too_large)
    size, more, deadline = 0, True, time.monotonic() + BODY_SECONDS
    while more:
        try:
            async with asyncio.timeout(min(IDLE_SECONDS, deadline - time.monotonic())):
                message = await receive()
        except TimeoutError:
            too_slow = f"The request stalled, or took over {BODY_SECONDS} s to arrive."
            raise HTTPException(408, too_slow, {"Connection": "close"}) from None
        if message["type"] != "http.request":
            raise HTTPException(400, "The request ended early.")
        chunk, more = message.get("body", b""), message.get("more_body", False)
        if (size := size + len(chunk)) > most_bytes:
            raise HTTPException(413, too_large)
        yield chunk
