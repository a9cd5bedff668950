"""`manyways.serve`: the models, the routes and the page, behind uvicorn."""

import os
import socket
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import jinja2
import uvicorn
from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from manyways import __version__
from manyways.errors import InputError
from manyways.models.hub import open_model
from manyways.progress import log
from manyways.server.access import Access, AccessCheck
from manyways.server.batching import Batcher
from manyways.server.connections import Connection
from manyways.server.corrections import Corrections
from manyways.server.limits import MAX_CONNECTIONS, RequestLimits, error_response
from manyways.server.routes import Api
from manyways.server.served_models import ServedModels
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.translation.memory import memory_pairs
from manyways.translation.opening import open_engine

PAGE = Path(__file__).parent / "page"
SECONDS_TO_FINISH = 20
_OWN_ASSETS_ONLY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'self'"
}


def serve(
    *models: PathLike,
    host: str = "127.0.0.1",
    port: int = 5000,
    api_key: str | None = None,
    allow_hosts: Sequence[str] = (),
    allow_origins: Sequence[str] = (),
    source_language: str | None = None,
    target_language: str | None = None,
    glossary: PathLike | None = None,
    memory: Sequence[PathLike] = (),
    corrections: PathLike | None = None,
    beam: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve until interrupted, and then finish the requests under way. `on_ready` gets the URL."""
    if not models or (glossary and len(models) > 1):
        raise InputError("Name a model to serve, and with --glossary only one.")
    if api_key is not None and not (api_key := api_key.strip()):
        raise InputError("The API key is empty. Give one, or leave it out.")
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(host, port))
        address, port = listener.getsockname()[:2]
        is_private = bool(memory or glossary or corrections) and not api_key
        access = Access(address, [host, *_listed(allow_hosts)], _listed(allow_origins), is_private)
        saved = None if corrections is None else Corrections(corrections)
        folders = [open_model(model, source_language, target_language) for model in models]
        named = {folder.languages for folder in folders}
        if not (glossary or source_language or target_language):
            reverses = filter(None, (folder.other_direction for folder in list(folders)))
            folders += [folder for folder in reverses if folder.languages not in named]
        memories = _memories(_listed(memory), [folder.languages for folder in folders], len(named))
        batchers: dict[LanguagePair, Batcher] = {}
        for folder in folders:
            languages = folder.languages
            if languages in batchers:
                raise InputError(f"{folder} is a second model from {languages}. Serve one.")
            engine = open_engine(folder, glossary, beam, threads, device)
            engine.memory.update(memories[languages])
            if saved:
                engine.memory.update([pair[1:] for pair in saved.saved if pair[0] == languages])
            batchers[languages] = Batcher(engine)
            stack.callback(batchers[languages].close)
        config = uvicorn.Config(
            _app(Api(ServedModels(batchers, folders), api_key, saved), access),
            http=Connection,
            ws="none",
            log_level="warning",
            timeout_graceful_shutdown=SECONDS_TO_FINISH,
        )
        if not (api_key or access.is_loopback):
            log.warning("Anyone who can reach %s can use this server. --api-key limits it.", host)
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}/"
        # uvicorn passes the signal on once it has shut down.
        with suppress(KeyboardInterrupt):
            (on_ready or log.info)(url)
            uvicorn.Server(config).run([listener])


def _listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names or ())


def _memories(
    names: list[PathLike], directions: list[LanguagePair], named_models: int
) -> dict[LanguagePair, list[tuple[str, str]]]:
    """Read each memory once for both directions. It need not have every served language.

    Only where one model was named is its direction that of a table without a header.
    """
    memories: dict[LanguagePair, list[tuple[str, str]]] = defaultdict(list)
    first_ways = [
        each for n, each in enumerate(directions) if each.reversed() not in directions[:n]
    ]
    for name in names:
        refusals = []
        for languages in first_ways:
            try:
                pairs = memory_pairs([name], languages, None, needs_header=named_models > 1)
            except InputError as error:
                refusals.append(error)
                continue
            memories[languages] += pairs
            if languages.source != languages.target:
                memories[languages.reversed()] += [(new, text) for text, new in pairs]
        if len(refusals) == len(first_ways):
            raise refusals[0]
        for refusal in refusals:
            log.warning("The memory is not used for every model. %s", refusal)
    return memories


def _listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host."
        ) from None
    # Connections inherit it. Without it, a reply's body waits for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _app(api: Api, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(title="manyways", version=__version__, docs_url=None, redoc_url=None)
    app.include_router(api.router())

    @app.exception_handler(HTTPException)
    @app.exception_handler(InputError)
    @app.exception_handler(Exception)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        if isinstance(error, InputError):
            return error_response(HTTPException(400, str(error)))
        failure = HTTPException(500, "The server failed at this request. Its log says why.")
        return error_response(error if isinstance(error, HTTPException) else failure)

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse((PAGE / "index.html").read_bytes(), headers=_OWN_ASSETS_ONLY)

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        source = (PAGE.parent / "docs.html").read_text(encoding="utf-8")
        text = jinja2.Template(source, autoescape=True).render(app.openapi())
        return HTMLResponse(text, headers=_OWN_ASSETS_ONLY)

    app.mount("/page", StaticFiles(directory=PAGE))
    app.add_middleware(RequestLimits)
    app.add_middleware(CORSMiddleware, allow_origins="*", allow_methods="*", allow_headers="*")
    app.add_middleware(AccessCheck, access=access)
    return app
