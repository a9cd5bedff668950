"""`manyways.serve`: the models, the routes and the page, behind uvicorn."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

import jinja2
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import HTMLResponse

from manyways.answers.checking import AnswerChecker
from manyways.errors import InputError
from manyways.models.hub import open_model
from manyways.progress import log
from manyways.server.access import Access, AccessCheck
from manyways.server.batching import Batcher
from manyways.server.corrections import Corrections
from manyways.server.limits import RequestLimits
from manyways.server.routes import Api
from manyways.server.running import OWN_ASSETS_ONLY, PAGE, listen, new_app, run
from manyways.server.served_models import ServedModels
from manyways.storage import PathLike
from manyways.text.languages import LanguagePair
from manyways.translation.memory import memory_pairs
from manyways.translation.opening import open_engine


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
    answers: PathLike | None = None,
    beam: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve until interrupted, and then finish the requests under way. `on_ready` gets the URL."""
    if (not models and (glossary or memory or corrections or not answers)) or (
        glossary and len(models) > 1
    ):
        raise InputError(
            "Name a model to serve, and with --glossary only one. Only --answers needs none."
        )
    if api_key is not None and not (api_key := api_key.strip()):
        raise InputError("The API key is empty. Give one, or leave it out.")
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port, "--port or --host"))
        address = listener.getsockname()[0]
        is_private = bool(memory or glossary or corrections or answers) and not api_key
        access = Access(address, [host, *_listed(allow_hosts)], _listed(allow_origins), is_private)
        saved = None if corrections is None else Corrections(corrections)
        checker = None
        if answers:
            checker = AnswerChecker(
                answers, source_language=source_language, target_language=target_language
            )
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
        if not (api_key or access.is_loopback):
            log.warning("Anyone who can reach %s can use this server. --api-key limits it.", host)
        api = Api(ServedModels(batchers, folders), api_key, saved, checker)
        run(_app(api, access), listener, on_ready)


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


def _app(api: Api, access: Access) -> FastAPI:
    app = new_app()
    app.include_router(api.router())

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        if not api.models.batchers:
            return docs()
        return HTMLResponse((PAGE / "index.html").read_bytes(), headers=OWN_ASSETS_ONLY)

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        source = (PAGE.parent / "docs.html").read_text(encoding="utf-8")
        text = jinja2.Template(source, autoescape=True).render(app.openapi())
        return HTMLResponse(text, headers=OWN_ASSETS_ONLY)

    app.add_middleware(RequestLimits)
    app.add_middleware(CORSMiddleware, allow_origins="*", allow_methods="*", allow_headers="*")
    app.add_middleware(AccessCheck, access=access)
    return app
