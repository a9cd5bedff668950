import re
import shlex
from pathlib import Path

import docx
import openpyxl
from typer.testing import CliRunner

from manyways.cli.main import app
from tests.support import MICRO, PAIRS, write_recipe

PAGE = Path(__file__).parents[2] / "docs" / "walkthrough.md"
NEW, CORRECTED = "¿Dónde está el veterinario?", "Where is the vet?"


def correct_the_sheet():
    workbook = openpyxl.load_workbook("review.xlsx")
    ((_, translation, warnings),) = (row for row in workbook.active.rows if row[0].value == NEW)
    assert "veterinario" in warnings.value
    translation.value = CORRECTED
    workbook.save("review.xlsx")


def test_the_pages_commands_lead_from_a_spreadsheet_to_a_corrected_document(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbook, leaflet = openpyxl.Workbook(), docx.Document()
    for row in [("Spanish", "English"), *PAIRS[:300]]:
        workbook.active.append(row)
    workbook.save("pairs.xlsx")
    leaflet.add_paragraph(f"{PAIRS[-1][0]} {NEW}")
    leaflet.save("leaflet.docx")
    write_recipe(tmp_path / "micro.toml", MICRO)

    for command in re.findall(r"(?m)^manyways (.*)", PAGE.read_text(encoding="utf-8")):
        arguments = shlex.split(command)
        if arguments[0] == "train":
            arguments += ["--threads=1", "--epochs=2"]
            arguments += [] if "--init" in arguments else ["--recipe=micro.toml"]
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert done.exit_code == 0, f"{command}\n{done.output}"
        if command.endswith("-o review.xlsx"):
            correct_the_sheet()

    assert not docx.Document("draft.docx").paragraphs[0].text.endswith(CORRECTED)
    assert docx.Document("leaflet.en.docx").paragraphs[0].text.endswith(CORRECTED)
    assert Path("my-model-2/pairs").is_dir()
    assert not Path("shared-model/pairs").exists()
