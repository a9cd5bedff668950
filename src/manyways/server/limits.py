"""What the server refuses, so that its memory stays bounded whatever its clients send."""

import asyncio
from collections import Counter

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 1 << 20
MAX_CHARACTERS = 50_000
MAX_TEXTS = 1000
MAX_ALTERNATIVES = 10
MAX_WAITING = 256

FILE_ROUTE = "/translate_file"
MAX_FILE_BYTES = 20 << 20
MAX_UNPACKED_BYTES = 50 << 20
MAX_FILE_TAGS = 1_000_000
MAX_FILE_CHARACTERS = 2_000_000
MAX_WAITING_FILES = 4

BODY_SECONDS = 60
MAX_CONNECTIONS = 1000


class RequestLimits:
    """Counts the requests that have a body, and reads each body before the routes see it."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.waiting = app, Counter[bool]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self.app(scope, receive, send)
            return
        is_file = scope["path"].endswith(FILE_ROUTE)
        self.waiting[is_file] += 1
        try:
            if self.waiting[is_file] > (MAX_WAITING_FILES if is_file else MAX_WAITING):
                raise HTTPException(429, "The queue is full. Try again soon.", {"Retry-After": "1"})
            body = await _body(scope, receive, MAX_FILE_BYTES if is_file else MAX_BODY_BYTES)
            unread: list[Message] = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            await self.app(scope, replay, send)
        except HTTPException as refusal:
            await error_response(refusal)(scope, receive, send)
        finally:
            self.waiting[is_file] -= 1


def error_response(refusal: HTTPException) -> JSONResponse:
    message = refusal.detail.encode(errors="replace").decode()
    return JSONResponse({"error": message}, refusal.status_code, refusal.headers)


async def _body(scope: Scope, receive: Receive, most_bytes: int) -> bytes:
    too_large = f"The request is over the limit of {most_bytes >> 20} MB. Send it in parts."
    if int(Headers(scope=scope).get("content-length", 0)) > most_bytes:
        raise HTTPException(413, too_large)
    body, more = bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while more:
                message = await receive()
                if message["type"] != "http.request":
                    raise HTTPException(400, "The request ended early.")
                body += message.get("body", b"")
                more = message.get("more_body", False)
                if len(body) > most_bytes:
                    raise HTTPException(413, too_large)
    except TimeoutError:
        raise HTTPException(408, f"The request took over {BODY_SECONDS} s to arrive.") from None
    return bytes(body)
