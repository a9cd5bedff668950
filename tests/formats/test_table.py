"""The table of formats, and documents as data."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import manyways
from manyways.formats.document import Target
from manyways.formats.table import FORMATS, open_document, translations_in
from manyways.text.languages import LanguagePair
from tests.formats.support import in_memory

NEW_MODULE = """
from manyways.formats.document import Document, Unit, text_of
from manyways.formats.rows import Row

def read_pairs(file, options):
    return (Row(n, *line.split(" => ")) for n, line in enumerate(file, 1) if " => " in line)

def open_document(file, languages, limits):
    units = [Unit([line]) for line in list(file)[1:]]
    lines = lambda targets: (f"{u.text} => {text_of(targets[u].segment)}\\n" for u in units)
    return Document(units, lambda targets: "".join(["ARROWS\\n", *lines(targets)]).encode())
"""
NEW_ROW = 'Format("arrows", "Arrows", ".arw", has_start("ARROWS"), "arrows", True, False, True),'
CATALOGUE = """msgid ""
msgstr "Language: de\\n"

#. On a button
msgctxt "menu"
msgid "Open"
msgstr "Öffnen"

msgid "%d cat"
msgid_plural "%d cats"
msgstr[0] ""
msgstr[1] ""
"""


def test_a_new_format_takes_one_module_and_one_row(tmp_path, translator_folder):
    formats = shutil.copytree(Path(manyways.__file__).parent, tmp_path / "manyways") / "formats"
    (formats / "arrows.py").write_text(NEW_MODULE)
    table = (formats / "table.py").read_text(encoding="utf-8")
    (formats / "table.py").write_text(
        table.replace("FORMATS = [\n", f"FORMATS = [\n{NEW_ROW}\n"), encoding="utf-8"
    )
    (tmp_path / "a.arw").write_text("ARROWS\nMi madre busca un mapa.\n")

    def python(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, cwd=tmp_path, encoding="utf-8")

    python("-m", "manyways", "translate", translator_folder, "a.arw", "-o", "no ending")
    shown = python("-m", "manyways", "corpus", "show", "no ending", "--from", "es", "--to", "en")
    assert shown == "Mi madre busca un mapa.\tMy mother is looking for a map.\n"
    assert "arrows," in python("-m", "manyways", "translate", "--help")


@pytest.mark.parametrize("row", [row for row in FORMATS if row.module], ids=lambda row: row.name)
def test_each_row_says_what_its_module_does(row):
    functions = ("read_pairs", "read_two_files", "open_document")
    assert [hasattr(row.code, name) for name in functions] == [
        row.pairs,
        row.two_files,
        row.document,
    ]


def test_a_document_is_read_and_written_without_a_model():
    document = open_document(in_memory(CATALOGUE, "a.po"), LanguagePair("en", "nl"))
    assert [(u.key, u.variant, u.text, u.target, u.notes) for u in document.units] == [
        ("menu\x04Open", "", "Open", "Öffnen", ("On a button",)),
        ("%d cat", "0", "%d cat", None, ()),
        ("%d cat", "1", "%d cats", None, ()),
    ]
    assert "into de, but the model translates into nl" in document.notices[0]
    _, one, many = document.units
    written = document.write({one: Target(["%d Katze"]), many: Target(["%d Katzen"])})
    texts = [text for _, text in translations_in(in_memory(written, "b.po"))]
    assert texts == ["Öffnen", "%d Katze", "%d Katzen"]


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", "<p>Run <code><b>a</b> &lt;b</code> now.</p><pre>c</pre>", "Run a <b now."),
        ("a.md", "Run `a <b` *now*.\n\n    c", "Run `a <b` now."),
    ],
)
def test_a_units_text_has_its_inline_code(name, content, text):
    units = open_document(in_memory(content, name), LanguagePair("en", "nl")).units
    assert [unit.text for unit in units if unit.text] == [text]
