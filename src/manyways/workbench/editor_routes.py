"""The routes for documents, and for translating their sentences."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, Field

from manyways.errors import InputError
from manyways.text.typography import clean
from manyways.translation.selection import select_sentences
from manyways.workbench.documents import Row
from manyways.workbench.drafts import fits
from manyways.workbench.pairs import folded
from manyways.workbench.project import Project
from manyways.workbench.requests import (
    MAX_TEXT_CHARACTERS,
    ROWS_ON_A_PAGE,
    UPLOAD_ROUTE,
    Reply,
    Text,
    TheProject,
    TheWorkspace,
    Uploads,
    download,
    page_of,
)
from manyways.workbench.words import CATALOGUE, RefusalError

SUGGESTIONS = 20
# Drafts are made a few at a time, so that a completion never waits long for the model.
DRAFTS_AT_ONCE = 16
PAGE_WORDS = "workbench-words.json"
router = APIRouter()
Name = Annotated[str, Body(embed=True)]


class Place(BaseModel):
    document: str
    number: int


class Typing(Place):
    prefix: str = Field(max_length=MAX_TEXT_CHARACTERS)


class Confirmation(Place):
    """A sentence's confirmed translation, which is taken back if there is no `text`.

    `seen` is the one that the page showed.
    """

    text: Text | None
    seen: str | None
    only_here: bool = False


def _described(project: Project, rows: Sequence[Row]) -> list[Reply]:
    confirmed, drafter, replies = project.store.confirmed, project.drafter, []
    repeats = {
        name: Counter((row.source, row.form) for row in project.document(name).rows)
        for name in {row.document for row in rows}
    }
    for row in rows:
        draft, count = project.draft_of(row, drafter), row.unit.count
        replies.append(
            {
                "document": row.document,
                "number": row.number,
                "source": row.source,
                "form": row.form,
                "example": count.examples[0] if count else None,
                "notes": row.unit.notes,
                "codes": [label for label, _ in row.sentence.codes],
                "repeats": repeats[row.document][row.source, row.form],
                "confirmed": row.confirmed_in(confirmed),
                "only_here": (row.source, row.place) in confirmed,
                "draft": draft and draft._asdict(),
            }
        )
    return replies


def _unconfirmed(project: Project, name: str) -> list[Row]:
    confirmed = project.store.confirmed
    return [row for row in project.document(name).rows if not row.confirmed_in(confirmed)]


def _counts(project: Project, name: str) -> Reply:
    sentences = len(project.document(name).rows)
    return {"sentences": sentences, "done": sentences - len(_unconfirmed(project, name))}


@router.get("/documents")
def list_documents(project: TheProject) -> Reply:
    documents = []
    with project.locked():
        for name in project.document_names:
            try:
                documents.append({"name": name} | _counts(project, name))
            except (InputError, OSError) as error:
                documents.append({"name": name, "error": str(error)})
    return {"documents": documents}


@router.post(f"/documents{UPLOAD_ROUTE}")
def add_documents(project: TheProject, files: Uploads) -> Reply:
    with project.locked():
        return {"names": [project.add_document(name, content) for name, content in files]}


@router.post("/documents/page-words")
def add_page_words(project: TheProject) -> Reply:
    """Add the page's own words as a document to translate."""
    with project.locked():
        if PAGE_WORDS not in project.document_names:
            project.add_document(PAGE_WORDS, CATALOGUE.read_bytes())
    return {"names": [PAGE_WORDS]}


@router.post("/documents/page-language")
def use_page_words(workspace: TheWorkspace, project: TheProject) -> Reply:
    """Make the confirmed translations of the page's words one of its languages."""
    with project.locked():
        content = project.document(PAGE_WORDS).translated(project.store.confirmed, lambda _: None)
    workspace.add_page_language(project.languages.target, content)
    return {"tag": project.languages.target}


@router.post("/documents/remove")
def remove_document(project: TheProject, name: Name) -> None:
    with project.locked():
        project.remove_document(name)


@router.get("/document")
def read_document(
    project: TheProject,
    name: str,
    page: Annotated[int, Query(ge=0)] = 0,
    search: str = "",
    only_open: bool = False,
) -> Reply:
    """Give a page of sentences. Page 0 is the first that has an unconfirmed one."""
    with project.locked():
        document, confirmed = project.document(name), project.store.confirmed
        rows = _unconfirmed(project, name) if only_open else document.rows
        if query := folded(clean(search)):
            texts = ((row, f"{row.source}\t{row.confirmed_in(confirmed) or ''}") for row in rows)
            rows = [row for row, text in texts if query in folded(text)]
        waiting = (place for place, row in enumerate(rows) if not row.confirmed_in(confirmed))
        shown, paging = page_of(rows, page or next(waiting, 0) // ROWS_ON_A_PAGE + 1)
        about = {"notices": document.notices, "kept": document.kept}
        about |= {"is_page_words": name == PAGE_WORDS, "rows": _described(project, shown)}
        return paging | _counts(project, name) | about


@router.post("/drafts")
def make_drafts(
    project: TheProject, places: Annotated[list[Place], Body(embed=True, max_length=DRAFTS_AT_ONCE)]
) -> Reply:
    with project.locked():
        rows, drafter = (
            [project.row(each.document, each.number) for each in places],
            project.drafter,
        )
    if drafter:
        drafter.draft(rows)
    with project.locked():
        drafts = (project.draft_of(row, drafter) for row in rows)
        return {"drafts": [draft and draft._asdict() for draft in drafts]}


@router.post("/document/draft")
def draft_document(project: TheProject, name: Name) -> Reply:
    """Make some more of a document's drafts, and count those that are still lacking."""
    with project.locked():
        if (drafter := project.drafter) is None:
            raise RefusalError("no_model")
        rows = [row for row in _unconfirmed(project, name) if not project.draft_of(row, drafter)]
    drafter.draft(rows[:DRAFTS_AT_ONCE])
    return {"left": len(rows[DRAFTS_AT_ONCE:])}


@router.get("/document/download")
def download_document(project: TheProject, name: str, drafts: bool = False) -> Response:
    with project.locked():
        document, confirmed = project.document(name), dict(project.store.confirmed)
        rows, drafter = _unconfirmed(project, name) if drafts else [], project.drafter
        known = {row: project.draft_of(row, drafter) for row in rows}
    if drafter:
        drafter.draft([row for row, draft in known.items() if draft is None])
        known = {row: draft or drafter.known(row) for row, draft in known.items()}
    texts = {row.number: own.text for row, own in known.items() if own and fits(row, own.text)}
    content = document.translated(confirmed, lambda row: texts.get(row.number))
    return download(document.translated_name, content)


@router.post("/sentence/help")
def help_with(project: TheProject, place: Place) -> Reply:
    """Find a sentence's glossary terms and close matches."""
    with project.locked():
        row = project.row(place.document, place.number)
        terms, own = project.terms_in(row.source), row.confirmed_in(project.store.confirmed)
    matches = project.store.matches.find(row.source, most=4)
    others = [match for match in matches if (match.source, match.target) != (row.source, own)]
    return {
        "terms": [term._asdict() for term in terms],
        "matches": [
            {"source": match.source, "target": match.target, "similarity": match.similarity}
            for match in others[:3]
        ],
    }


@router.post("/sentence/wordings")
def other_wordings(project: TheProject, place: Place) -> Reply:
    with project.locked():
        row, drafter = project.row(place.document, place.number), project.drafter
    return {"wordings": drafter.alternatives(row) if drafter else []}


@router.post("/sentence/complete")
def complete(project: TheProject, typing: Typing) -> Reply:
    with project.locked():
        row, drafter = project.row(typing.document, typing.number), project.drafter
    whole = drafter.translator.complete(row.source, typing.prefix) if drafter else typing.prefix
    return {"rest": whole[len(typing.prefix) :]}


@router.post("/sentence/confirm")
def confirm(project: TheProject, fields: Confirmation) -> Reply:
    with project.locked():
        row = project.row(fields.document, fields.number)
        project.confirm(row, fields.text, fields.seen, fields.only_here)
        shared = project.store.confirmed.get((row.source, row.form))
        reply = {"row": _described(project, [row])[0], "for_repeats": shared}
        return reply | _counts(project, row.document)


@router.get("/suggestions")
def suggest(project: TheProject) -> Reply:
    """Choose the documents' sentences that the model would learn most from."""
    with project.locked():
        rows: dict[str, Row] = {}
        for document in list_documents(project)["documents"]:
            for row in () if "error" in document else _unconfirmed(project, document["name"]):
                if project.store.translation_of(row.source) is None:
                    rows.setdefault(row.source, row)
        version = project.in_use
        known = project.training.new_pairs(version) if version else list(project.store)
    if not rows:
        return {"rows": []}
    chosen = select_sentences(
        version.model if version else None,
        list(rows),
        min(SUGGESTIONS, len(rows)),
        translated=[pair.source for pair in known],
    )
    with project.locked():
        return {"rows": _described(project, [rows[text] for text in chosen if text in rows])}
