"""Workbooks as other programs than openpyxl spell them, and openpyxl as a judge."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError
from manyways.formats.cell_formats import shown_text
from manyways.formats.lines import TextFile
from manyways.formats.spreadsheets import read_sheets, write_sheet

USUAL = (
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = (
    "http://purl.oclc.org/ooxml/spreadsheetml/main",
    "http://purl.oclc.org/ooxml/officeDocument/relationships",
)
STRINGS = (
    "<si><r><t>good </t></r><r><rPr><b/></rPr><t>day</t></r></si>"
    "<si><t>東京</t><rPh><t>トウキョウ</t></rPh></si>"
    "<si><t>a_x000D_b _x005F_x0041_ _xD83D__xDE00__xD83D_</t></si><si><t/></si>"
)
STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>'
    '<cellStyleXfs><xf numFmtId="10"/></cellStyleXfs>'
    '<cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="9"/></cellXfs>'
)


def read(data):
    return read_sheets(TextFile(None, shown_as="a.xlsx", data=data))


def workbook(rows, namespaces=USUAL, settings="", lacking=None):
    main, links = namespaces

    def relations(**targets):
        each = (
            f'<Relationship Id="{k}" Type="{links}/{k}" Target="{t}"/>' for k, t in targets.items()
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    sheets = '<sheet name="Chart" r:id="chartsheet"/><sheet name="One" r:id="worksheet"/>'
    parts = {
        "book": f"{settings}<sheets>{sheets}</sheets>",
        "sheets/one": f"<sheetData>{rows}</sheetData>",
        "strings": STRINGS,
        "styles": STYLES,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("_rels/.rels", relations(officeDocument="xl/book.xml"))
        archive.writestr(
            "xl/_rels/book.xml.rels",
            relations(
                chartsheet="chart.xml",
                worksheet="/xl/sheets/one.xml",
                sharedStrings="strings.xml",
                styles="../xl/styles.xml",
            ),
        )
        for name in parts.keys() - {lacking}:
            part = f'<part xmlns="{main}" xmlns:r="{links}">{parts[name]}</part>'
            archive.writestr(f"xl/{name}.xml", part)
    return content.getvalue()


@pytest.mark.parametrize("namespaces", [USUAL, STRICT])
@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c t="s"><v>0</v></c>', "good day"),
        ('<c t="s"><v>1</v></c>', "東京"),
        ('<c t="s"><v>2</v></c>', "a\rb _x0041_ 😀"),
        ('<c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c>', "ab"),
        ('<c t="str"><f>A2</f><v>its value</v></c>', "its value"),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ('<c t="b"><v>0</v></c>', "FALSE"),
        ('<c s="2"><v>0.5</v></c>', "50%"),
        ('<c s="1"><v>45413</v></c>', "2024-05-01"),
        ('<c s="1" t="d"><v>2024-05-01T00:00:00</v></c>', "2024-05-01"),
        ('<c s="1"><v>1E+20</v></c>', "#VALUE!"),
    ],
)
def test_each_kind_of_cell_gives_its_text(cell, text, namespaces):
    assert read(workbook(f"<row>{cell}</row>", namespaces)) == [("One", [(1, [text])])]


def test_dates_may_count_from_1904():
    data = workbook('<row><c s="1"><v>1</v></c></row>', settings='<workbookPr date1904="1"/>')
    assert read(data) == [("One", [(1, ["1904-01-02"])])]


def test_rows_and_cells_keep_their_places_with_or_without_stating_them():
    rows = (
        '<row r="2"><c r="C2"><v>1</v></c><c><v>2</v></c><c r="XFD2" s="1"/></row>'
        '<row><c t="s"><v>3</v></c><c><f>A1</f></c></row><row><c/><c><v>3</v></c></row>'
    )
    assert read(workbook(rows)) == [("One", [(2, ["", "", "1", "2"]), (4, ["", "3"])])]


@pytest.mark.parametrize(
    "data",
    [
        workbook('<row r="2"/><row r="1"><c><v>1</v></c></row>'),
        workbook('<row><c t="s"><v>9</v></c></row>'),
        workbook('<row><c t="s"><v>0</v></c></row>', lacking="strings"),
        workbook("<row/>", lacking="sheets/one"),
        workbook("<row>"),
    ],
    ids=["order", "string", "strings", "sheet", "XML"],
)
def test_a_damaged_workbook_is_refused_and_never_read_in_part(data):
    with pytest.raises(InputError, match=r"a\.xlsx is a damaged workbook"):
        read(data)


NUMBERS = st.tuples(
    st.integers(-(10**17), 10**17) | st.floats(-1e9, 1e9),
    st.sampled_from(["General", "0", "0.00%", "#,##0.00", "00000", "@"]),
)
DATES = st.tuples(
    st.datetimes(datetime.datetime(1950, 1, 1), datetime.datetime(2100, 1, 1)),
    st.sampled_from(["d-mmm", "mm-dd-yy", "h:mm:ss", "[h]:mm"]),
)


@given(st.lists(NUMBERS | DATES, min_size=1, max_size=8))
def test_numbers_and_dates_have_the_values_and_formats_that_openpyxl_reads(cells):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for column, (value, number_format) in enumerate(cells, 1):
        book.active.cell(1, column, value).number_format = number_format
    book.save(content)
    (row,) = openpyxl.load_workbook(content).active.rows
    theirs = [shown_text(cell.value, cell.number_format) for cell in row]
    assert read(content.getvalue()) == [("Sheet", [(1, theirs)])]


def test_a_written_sheet_reads_back_as_it_was():
    rows, content = [["=1+1", 2, "_x0041_"], ["#N/A", "b", "c"], ["d", 0.5, "e"]], io.BytesIO()
    write_sheet(content, [("x", 9), ("y", 9), ("z", 9)], rows)
    ((_, found),) = read(content.getvalue())
    assert [row for _, row in found] == [list(map(str, row)) for row in ["xyz", *rows]]
    assert [cell.font.bold for cell in openpyxl.load_workbook(content).active["A"]][:2] == [1, 0]
