"""Translating a column of a table."""

import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from manyways import InputError, Translator, read_corpus
from manyways.formats.document import Target
from manyways.formats.table import open_document
from manyways.text.languages import LanguagePair
from tests.decoders import cipher, echo, engine_with
from tests.formats.support import in_memory, translating
from tests.support import PAIRS, run

LANGUAGES = LanguagePair("en", "fr")


def filled(content, name="a.csv", columns=None, rewrite=cipher):
    document = open_document(in_memory(content, name), LANGUAGES, columns=columns)
    return document.translated(translating(engine_with(rewrite)))


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        (
            'en,fr\none,\n"two, six",\nten,dix\n',
            None,
            'en,fr\none,bar\n"two, six","gjb, fvk"\nten,dix\n',
        ),
        (
            "\ufeffFrench;n;English\r\n;1;one\r\n\r\n;2;",
            None,
            "\ufeffFrench;n;English\r\nbar;1;one\r\n\r\n;2;",
        ),
        ("To do,\nkey,English\nk_1,one\n", None, "To do,\nkey,English,French\nk_1,one,bar\n"),
        ("# Exported\nn,en\n1,one\n", None, "# Exported\nn,en,fr\n1,one,bar\n"),
        ("source,target,note\none,,two\n", None, "source,target,note\none,bar,two\n"),
        ("en\none\ntwo, six\nten\n", None, "en;fr\none;bar\ntwo, six;gjb, fvk\nten;gra\n"),
        ("1,one\n2,English\n", None, "1,one,bar\n2,English,Ratyvfu\n"),
        ("en,one\nen,two\n", "2", "en,one,bar\nen,two,gjb\n"),
        ('a,b\none,"two\nsix"\nten,\n', "B,c", 'a,b,c\none,"two\nsix","gjb\nfvk"\nten,,\n'),
        ("a,b\none,two\n", "b,b", "a,b\none,gjb\n"),
        ('en\tfr\n"one" two\t\nsix\n', None, 'en\tfr\n"one" two\t"bar" gjb\nsix\tfvk\n'),
    ],
)
def test_only_the_empty_cells_of_one_column_change(table, columns, expected):
    assert filled(table, columns=columns).decode() == expected


@pytest.mark.parametrize(
    ("table", "columns", "message"),
    [
        ("name,remark\none,two\n", None, "which column is in 'en'.*name, remark.*--columns"),
        ("German,French\neins,\n", None, "which column is in 'en'"),
        ("en,fr,French\none,,\n", None, "several such columns"),
        ("name,remark\none,two\n", "remak", "Did you mean 'remark'"),
        ("name,remark\none,two\n", "3", "no column 3"),
    ],
)
def test_an_unclear_column_is_refused(table, columns, message):
    with pytest.raises(InputError, match=message):
        filled(table, columns=columns)


CELLS = st.text('ab ,;"\n=', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1), CELLS, st.sampled_from(",;"))
def test_any_text_stays_one_cell_and_is_no_formula(rows, text, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows(
        [("fr", "en", "de"), *(("", "x" + a, b) for a, b in rows)]
    )
    assert filled(table.getvalue(), columns="en,en", rewrite=echo).decode() == table.getvalue()
    document = open_document(in_memory(table.getvalue(), "a.csv"), LANGUAGES)
    written = document.write({unit: Target([text]) for unit in document.units}).decode()
    safe = "'" * text.startswith("=") + text
    assert list(csv.reader(io.StringIO(written), delimiter=delimiter))[1:] == [
        [safe, "x" + a, b] for a, b in rows
    ]


def test_a_workbook_keeps_all_but_the_cells_that_are_filled():
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    first, second = workbook.active, workbook.create_sheet("Second")
    for row in (["fr", "English", "n"], [None, "one", 1], ["deux", "two", "=C2+1"], ["=B4", "six"]):
        first.append(row)
    first.add_chart(chart := BarChart())
    chart.add_data(Reference(first, 3, 2, 3, 3))
    for row in (["A list"], [], ["en", "note"], ["ten", "kept"], [12]):
        second.append(row)
    second["A3"].font, second.column_dimensions["A"].width = Font(bold=True), 50
    workbook.create_sheet("Other").append(["left", "alone"])
    workbook.save(content)

    written = io.BytesIO(filled(content.getvalue(), "a.xlsx"))
    first, second, _ = openpyxl.load_workbook(written)
    assert [row[0] for row in first.values] == ["fr", "bar", "deux", "=B4"]
    assert list(second.values)[2:] == [
        ("en", "note", "fr"),
        ("ten", "kept", "gra"),
        (12, None, None),
    ]
    assert (second["C3"].font.bold, second.column_dimensions["C"].width) == (True, 50)
    before, after = zipfile.ZipFile(content), zipfile.ZipFile(written)
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
    ]


def test_the_command_and_the_api_fill_a_column(translator_folder, tmp_path):
    source, translation = PAIRS[0]
    (tmp_path / "a.tsv").write_text(f"note\tphrase\nNew one\t{source}\n", encoding="utf-8")
    done = run("translate", translator_folder, tmp_path / "a.tsv", "--column", "phrase")
    header, row = done.stdout.splitlines()
    translator = Translator(translator_folder, threads=1)
    translation = translator.translate([source])[0]
    assert (header, row) == ("note\tphrase\ten", f"New one\t{source}\t{translation}")
    workbook = openpyxl.Workbook()
    workbook.active.append(["Spanish"])
    workbook.active.append([source])
    workbook.save(tmp_path / "a.xlsx")
    translator.translate_file(tmp_path / "a.xlsx", tmp_path / "b.xlsx")
    pairs = read_corpus(tmp_path / "b.xlsx", source_language="es", target_language="en")
    assert list(pairs) == [(source, translation)]
