"""The routes for a project's material, pairs and glossary."""

import tempfile
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from manyways.corpus.pairs import Corpus
from manyways.corpus.writing import write_pairs
from manyways.text.typography import clean
from manyways.workbench.material import read_material
from manyways.workbench.pairs import CONFIRMED, Pair, folded
from manyways.workbench.requests import (
    UPLOAD_ROUTE,
    PageNumber,
    Reply,
    Text,
    TheProject,
    Uploads,
    download,
    page_of,
)

_PREVIEWED = 8
router = APIRouter()


class PairFields(BaseModel):
    source: Text
    target: Text
    scope: str = ""


class Change(BaseModel):
    """A change to a pair. Without `old` it adds one, and without `new` it removes one."""

    file: str | None = None
    old: PairFields | None = None
    new: PairFields | None = None

    def pairs(self) -> tuple[Pair | None, Pair | None]:
        old, new = (each and Pair(**each.model_dump()) for each in (self.old, self.new))
        return old or None, new or None


@router.post(f"/material{UPLOAD_ROUTE}")
def preview(
    project: TheProject,
    files: Uploads,
    encoding: str = "",
    columns: str = "",
    as_terms: bool = False,
) -> Reply:
    material = read_material(files, project.languages, encoding or None, columns or None, as_terms)
    pairs = material.pairs
    with project.locked():
        key = project.keep_preview(material)
        known = len(pairs) - len(project.lacking(pairs, as_terms))
    # Pairs from all over the files show a slip in the middle, which the first ones would not.
    steps = range(_PREVIEWED) if pairs else ()
    shown = dict.fromkeys(pairs[(len(pairs) - 1) * step // (_PREVIEWED - 1)] for step in steps)
    return {
        "key": key,
        "pairs": len(pairs),
        "known": known,
        "sample": [pair._asdict() for pair in shown],
        "doubtful": len(material.doubtful),
        "doubtful_sample": [
            pair._asdict() | {"reason": reason} for pair, reason in material.doubtful[:_PREVIEWED]
        ],
        "report": material.report,
        "has_losses": material.has_losses,
    }


class Acceptance(BaseModel):
    key: str
    swapped: bool = False
    with_doubtful: bool = False


@router.post("/material/add")
def add_material(project: TheProject, fields: Acceptance) -> Reply:
    with project.locked():
        return {"added": project.add_preview(fields.key, fields.swapped, fields.with_doubtful)}


@router.post("/material/remove")
def remove_material(project: TheProject, origin: Annotated[str, Body(embed=True)]) -> None:
    with project.locked():
        project.store.remove_origin(origin)


@router.get("/pairs")
def search_pairs(project: TheProject, search: str = "", page: PageNumber = 1) -> Reply:
    with project.locked():
        query, files = folded(clean(search)), project.store.files
        found = [(name, file.search(query)) for name, file in files.items()]
        starts = [0, *accumulate(len(pairs) for _, pairs in found)]
        numbers, paging = page_of(range(starts[-1]), page)
        places = [(bisect_right(starts, number) - 1, number) for number in numbers]
        pairs = [found[file][1][number - starts[file]] for file, number in places]
        tested = project.training.test.overlaps(pairs)
        origins = [
            {
                "name": name,
                "pairs": sum(len(file.pairs) for file in own),
                "is_confirmed": name == CONFIRMED,
            }
            for name, own in project.store.origins().items()
        ]
    rows = [
        pair._asdict() | {"file": found[file][0], "is_tested": is_tested}
        for pair, (file, _), is_tested in zip(pairs, places, tested, strict=True)
    ]
    return paging | {"rows": rows, "origins": origins}


@router.post("/pairs")
def change_pair(project: TheProject, change: Change) -> Reply:
    with project.locked():
        return {"file": project.store.change(change.file, *change.pairs())}


@router.get("/pairs/export")
def export_pairs(project: TheProject, format: Literal["xlsx", "tsv"]) -> Response:
    with project.locked():
        pairs = Corpus.of(dict.fromkeys(pair[:2] for pair in project.store))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{project.folder.name}.{format}")
        write_pairs(str(path), pairs, project.languages)
        return download(path.name, path.read_bytes())


@router.get("/glossary")
def search_glossary(project: TheProject, search: str = "", page: PageNumber = 1) -> Reply:
    with project.locked():
        project.glossary.read()
        terms, paging = page_of(project.glossary.search(folded(clean(search)))[::-1], page)
    return paging | {"rows": [term._asdict() for term in terms]}


@router.post("/glossary")
def change_term(project: TheProject, change: Change) -> Reply:
    with project.locked():
        project.change_term(*change.pairs())
    return {}
