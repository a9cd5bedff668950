"""The routes for training, and for comparing and exporting versions."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from manyways.errors import InputError, nearest_name
from manyways.models.export import FORMATS
from manyways.server.running import without_options
from manyways.workbench.project import Project
from manyways.workbench.requests import PageNumber, Reply, TheProject, download, page_of
from manyways.workbench.training import FEWEST_NEW_PAIRS, FEWEST_PAIRS, side_by_side
from manyways.workbench.versions import COMMAND, Version
from manyways.workbench.words import RefusalError

MAX_MINUTES = 7 * 24 * 60
_COMPARED_ON_A_PAGE = 10
router = APIRouter()


class Start(BaseModel):
    minutes: float | None = Field(None, gt=0, le=MAX_MINUTES)
    only_new: bool = False


def summary(version: Version) -> Reply:
    """Describe a version: its scores once it is ready, and until then its progress."""
    state = version.state
    reply = version.record | {"number": version.number, "state": state}
    if state == "ready":
        scores = {key: version.evaluation[key] for key in ("bleu", "chrf", "chrf_margin", "band")}
        return reply | scores | {"distill": version.distill_command}
    error = version.error if state == "failed" else None
    return reply | version.progress.read() | {"samples": version.samples, "error": error}


def overview(project: Project) -> Reply:
    """What every screen needs to know, and asks for again while a version trains."""
    with project.locked():
        in_use = project.in_use
        return {
            "pairs": len(project.store),
            "test_pairs": len(project.training.test.pairs),
            "fewest_pairs": FEWEST_PAIRS,
            "documents": len(project.document_names),
            "in_use": in_use and in_use.number,
            "versions": list(map(summary, project.training.versions.values())),
        }


@router.post("/versions")
def train(project: TheProject, start: Start) -> None:
    with project.locked():
        project.train(start.minutes, start.only_new)


@router.get("/versions/new-pairs")
def count_new_pairs(project: TheProject) -> Reply:
    with project.locked():
        version = project.in_use
        new = len(project.training.new_pairs(version)) if version else 0
        gone = sum(not project.store.has(*pair) for pair in version.learnt) if version else 0
    return {"new": new, "gone": gone, "fewest": FEWEST_NEW_PAIRS}


@router.get("/versions/comparisons")
def compare_with_the_one_in_use(project: TheProject) -> Reply:
    with project.locked():
        baseline, versions = project.in_use, list(project.training.versions.values())
    others = (version for version in versions if version.is_ready and version is not baseline)
    return {str(own.number): project.training.compare(baseline, own) for own in others if baseline}


@router.get("/versions/outputs")
def outputs(
    project: TheProject, number: Annotated[list[int], Query(min_length=1)], page: PageNumber = 1
) -> Reply:
    with project.locked():
        versions = [project.training.version(each, ready=True) for each in number]
    rows, paging = page_of(side_by_side(versions), page, _COMPARED_ON_A_PAGE)
    return paging | {"rows": rows}


@router.get("/versions/{number}/report")
def report(project: TheProject, number: int) -> Reply:
    with project.locked():
        version = project.training.version(number, ready=True)
    found = {key: value for key, value in version.evaluation.items() if key != "sentences"}
    found["by_file"] = [own | {"name": Path(own["name"]).stem} for own in found["by_file"]]
    inside = f"{project.training.test.folder}{os.sep}"
    texts = (text.replace("`corpus select`", "the Improve screen") for text in found["verdict"])
    found["verdict"] = [without_options(text.replace(inside, "")) for text in texts]
    return found | {"notices": version.progress.read()["notices"]}


@router.get("/versions/{number}/export")
def export_model(project: TheProject, number: int, format: str) -> Response:
    """Run `export`, in a process of its own since one of its formats loads PyTorch."""
    if format not in FORMATS:
        raise InputError(f"'{format[:40]}' is not a format. {nearest_name(format, FORMATS)}")
    with project.locked():
        model = project.training.version(number, ready=True).model
    with tempfile.TemporaryDirectory() as folder:
        name = f"{project.folder.name}-{number}" + ".argosmodel" * (format == "argos")
        out = Path(folder, name)
        command = [*COMMAND, "export", str(model), "--format", format, "--output", str(out)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )
        if done.returncode:
            raise RefusalError("export", problem=done.stderr.rpartition("Error: ")[2].strip())
        if out.is_dir():
            out = Path(shutil.make_archive(str(out), "zip", folder, name))
        return download(out.name, out.read_bytes())


@router.post("/versions/{number}/{action}")
def act_on_version(
    project: TheProject, number: int, action: Literal["stop", "resume", "use", "delete"]
) -> None:
    with project.locked():
        match action:
            case "stop":
                project.training.version(number).stop()
            case "resume":
                project.training.resume(number)
            case "use":
                project.use(number)
            case "delete":
                project.delete_version(number)
