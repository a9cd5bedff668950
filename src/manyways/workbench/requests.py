"""What the routes share: the project of a request, its texts and files, and downloads."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar
from urllib.parse import quote

from fastapi import Depends, Query, Request, Response
from pydantic import AfterValidator, Field
from starlette.datastructures import UploadFile

from manyways.text.typography import clean
from manyways.workbench.material import MAX_FILES
from manyways.workbench.project import Project
from manyways.workbench.words import RefusalError
from manyways.workbench.workspace import Workspace

MAX_TEXT_CHARACTERS = 10_000
ROWS_ON_A_PAGE = 50
UPLOAD_ROUTE = "/upload"

T = TypeVar("T")
Reply = dict[str, Any]


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


def _project(request: Request, key: str) -> Project:
    return _workspace(request).project(key)


async def _uploads(request: Request) -> list[tuple[str, bytes]]:
    async with request.form(max_files=MAX_FILES) as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
        if not files:
            raise RefusalError("no_file")
        return [(file.filename or "", await file.read()) for file in files]


def _filled(text: str) -> str:
    if not (text := clean(text)):
        raise RefusalError("empty")
    return text


TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheProject = Annotated[Project, Depends(_project)]
Uploads = Annotated[list[tuple[str, bytes]], Depends(_uploads)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS), AfterValidator(_filled)]
PageNumber = Annotated[int, Query(ge=1)]


def page_of(items: Sequence[T], page: int, size: int = ROWS_ON_A_PAGE) -> tuple[Sequence[T], Reply]:
    """Cut a page, or else the last one, out of a list, and describe it."""
    pages = max(1, -(-len(items) // size))
    page = min(page, pages)
    shown = items[(page - 1) * size : page * size]
    return shown, {"page": page, "pages": pages, "total": len(items)}


def download(name: str, content: bytes) -> Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, headers=headers, media_type="application/octet-stream")
