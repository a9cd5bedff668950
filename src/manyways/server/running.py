"""What the server and the workbench share: a socket, an application with plain errors, uvicorn."""

import mimetypes
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from manyways import __version__
from manyways.errors import InputError
from manyways.progress import log
from manyways.server.connections import Connection
from manyways.server.limits import MAX_CONNECTIONS, error_response

PAGE = Path(__file__).parent / "page"
SECONDS_TO_FINISH = 20
OWN_ASSETS_ONLY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'"
}
# A last clause, and a whole sentence, that advise an option of the command.
_ADVISING_CLAUSE = re.compile(r", or [^.]* --[a-z][^.]*")
_ADVISING_SENTENCE = re.compile(r"(?<=\.) [A-Z][^.]* --[a-z][^.]*\.")


def without_options(message: str) -> str:
    """Leave out the advice that only someone with a terminal can follow."""
    return _ADVISING_SENTENCE.sub("", _ADVISING_CLAUSE.sub("", message))


def listen(host: str, port: int, options: str) -> socket.socket:
    """Open a listening socket, or advise changing the command's `options`."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another {options}."
        ) from None
    # Connections inherit it. Without it, a reply's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class PageFiles(StaticFiles):
    """A page's scripts and styles, which a browser must not keep through an upgrade."""

    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder)
        # Windows' registry may call them plain text, which a browser would not run.
        mimetypes.add_type("text/javascript", ".js")

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def new_app() -> FastAPI:
    """Make an application that answers each failure with `{"error": ...}`, and serves `/page`."""
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="manyways", version=__version__, docs_url=None, redoc_url=None)

    @app.exception_handler(HTTPException)
    @app.exception_handler(InputError)
    @app.exception_handler(Exception)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        if isinstance(error, InputError):
            return error_response(HTTPException(400, str(error)))
        failure = HTTPException(500, "The server failed at this request. Its log says why.")
        return error_response(error if isinstance(error, HTTPException) else failure)

    app.mount("/page", PageFiles(PAGE))
    return app


def run(app: FastAPI, listener: socket.socket, on_ready: Callable[[str], None] | None) -> None:
    """Serve until interrupted, and then finish the requests under way. `on_ready` gets the URL."""
    config = uvicorn.Config(
        app,
        http=Connection,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=SECONDS_TO_FINISH,
    )
    address, port = listener.getsockname()[:2]
    # uvicorn passes the signal on once it has shut down.
    with suppress(KeyboardInterrupt):
        (on_ready or log.info)(f"http://{f'[{address}]' if ':' in address else address}:{port}/")
        uvicorn.Server(config).run([listener])
