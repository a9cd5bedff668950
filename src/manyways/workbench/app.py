"""`manyways.run_workbench`: the projects of a folder, their routes and the page."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Annotated

from babel import Locale
from fastapi import APIRouter, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import AfterValidator, BaseModel, Field

from manyways.formats.table import DOCUMENT_TITLES, FORMATS
from manyways.models.export import FORMATS as EXPORT_FORMATS
from manyways.server.access import Access, AccessCheck
from manyways.server.limits import RequestLimits
from manyways.server.running import OWN_ASSETS_ONLY, PageFiles, listen, new_app, run
from manyways.storage import PathLike
from manyways.text.languages import is_right_to_left, known_tag, language_tag
from manyways.text.typography import clean
from manyways.text.varieties import variety_name
from manyways.workbench import editor_routes, pair_routes, training_routes
from manyways.workbench.material import MAX_FILES, MAX_UPLOAD_BYTES
from manyways.workbench.requests import UPLOAD_ROUTE, Reply, TheProject, TheWorkspace
from manyways.workbench.words import PAGE, RefusalError
from manyways.workbench.workspace import Workspace

DEFAULT_FOLDER = "~/manyways-projects"
_LOOPBACK, _API = "127.0.0.1", "/api"
_LONGEST_NAME = 60
_router = APIRouter()
Name = Annotated[str, Field(max_length=_LONGEST_NAME), AfterValidator(clean)]


def run_workbench(
    folder: PathLike | None = None,
    *,
    port: int = 5050,
    threads: int | None = None,
    on_ready: Callable[[str], None] | None = None,
) -> None:
    """Serve the workbench to this machine until interrupted. `on_ready` gets the URL.

    `folder` holds the projects, or is one. At the end, any training is saved and stopped.
    """
    path = Path(folder or DEFAULT_FOLDER).expanduser().resolve()
    with (
        listen(_LOOPBACK, port, "--port") as listener,
        closing(Workspace(path, threads)) as workspace,
    ):
        run(_app(workspace), listener, on_ready)


def _app(workspace: Workspace) -> FastAPI:
    app = new_app()
    app.state.workspace = workspace
    app.include_router(_router, prefix=_API)
    for routes in (pair_routes, training_routes, editor_routes):
        app.include_router(routes.router, prefix=_API + "/projects/{key}")

    @app.exception_handler(RefusalError)
    @app.exception_handler(RequestValidationError)
    @app.exception_handler(OSError)
    async def refuse(_: Request, error: Exception) -> JSONResponse:
        if isinstance(error, RequestValidationError):
            first = error.errors()[0]
            error = RefusalError("request", problem=f"{first['loc'][-1]}: {first['msg']}")
        if not isinstance(error, RefusalError):
            error = RefusalError("disk", problem=str(error))
        reply = {"error": str(error), "key": error.key, "values": error.values}
        return JSONResponse(reply, error.status)

    @app.get("/")
    def page() -> HTMLResponse:
        return HTMLResponse((PAGE / "index.html").read_bytes(), headers=OWN_ASSETS_ONLY)

    app.mount("/workbench", PageFiles(PAGE))
    app.add_middleware(RequestLimits, file_route=UPLOAD_ROUTE, file_bytes=MAX_UPLOAD_BYTES)
    access = Access(_LOOPBACK, (), (), is_private=True)
    app.add_middleware(AccessCheck, access=access, own_pages_only=_API)
    return app


@_router.get("/workspace")
def describe_workspace(workspace: TheWorkspace) -> Reply:
    return {
        "folder": str(workspace.folder),
        "projects": workspace.projects(),
        "can_create": not workspace.is_one_project,
        "page_languages": workspace.page_languages(),
        "pair_formats": [each.title for each in FORMATS if each.pairs or each.two_files],
        "document_formats": DOCUMENT_TITLES,
        "export_formats": EXPORT_FORMATS,
        "upload_bytes": MAX_UPLOAD_BYTES,
        "upload_files": MAX_FILES,
    }


@_router.get("/words")
def page_words(workspace: TheWorkspace, tag: str = "en") -> Reply:
    return workspace.words(tag)


@_router.get("/languages")
def language_names() -> list[str]:
    """Names to offer while one is typed. Thousands of others are recognised too."""
    return sorted(name for code, name in Locale("en").languages.items() if "_" not in code)


@_router.get("/language")
def recognise_language(name: Annotated[str, Query(max_length=_LONGEST_NAME)]) -> Reply:
    tag = language_tag(name)
    return {"tag": tag, "name": variety_name(tag) if known_tag(name) else None}


class NewProject(BaseModel):
    name: Name = ""
    source: Name
    target: Name


@_router.post("/projects")
def create_project(workspace: TheWorkspace, fields: NewProject) -> Reply:
    return {"id": workspace.create(fields.name, fields.source, fields.target)}


@_router.get("/projects/{key}")
def describe_project(project: TheProject) -> Reply:
    sides = {"source": project.languages.source, "target": project.languages.target}
    languages = {
        side: {
            "name": project.settings[f"{side}_name"],
            "tag": known_tag(tag) or "und",
            "direction": "rtl" if is_right_to_left(tag) else "auto",
        }
        for side, tag in sides.items()
    }
    about = {"name": project.settings["name"], "folder": str(project.folder)}
    return about | languages | training_routes.overview(project)
