"""Reading tables as people keep them."""

import openpyxl
import pytest

from manyways import InputError
from manyways.summaries.reading import read_tables
from manyways.summaries.values import amount_in
from tests.summaries.sheets import match, write_rows

LONG = """id,entity,field,value
7,Ashby,side,home
7,Ashby,goals,4
7,Brook End,side,away
7,Brook End,goals,1
7,,day,Sunday
7,,summary,Ashby beat Brook End 4-1 on Sunday.
"""
ROW = "7,Ashby,Brook End,4,1,Sunday,Ashby beat Brook End 4-1 on Sunday.\n"
HEADER = "id,home,away,home_goals,away_goals,day,summary\n"


@pytest.fixture
def read(tmp_path):
    def tables_in(text, **options):
        (tmp_path / "tables.csv").write_text(text, encoding="utf-8")
        return read_tables(tmp_path / "tables.csv", "en", **options)

    return tables_in


@pytest.mark.parametrize(
    "text",
    [
        HEADER + ROW,
        "ID,Home team,Away team,Home goals,Away goals,Day,Summary\n" + ROW,
        "Id,HomeTeam,AwayTeam,HomeGoals,AwayGoals,DAY,Match report\n" + ROW,
        "id,home,away,goals (home),goals (away),day,text\n" + ROW,
        "Results,2024\n\n" + HEADER + ",,,,,,\n" + ROW + HEADER,
        f",{HEADER}0,{ROW}",
        HEADER + ROW.replace("4,1", "4.0,1.0").replace(" ", "\u00a0"),
        (HEADER + ROW).replace(",", ";"),
        (HEADER + ROW).replace(",", "\t"),
    ],
)
def test_a_row_is_the_table_that_its_cells_would_list(read, text):
    assert read(text, needs_text=True) == read(LONG)


TOWNS = "town,high,rain\n{}Ashby,3,1\nCalder,4,2\n{}"


@pytest.mark.parametrize(
    ("first", "last"),
    [(",°C,mm\n", ""), ("---,---,---\n", "```\n"), ("", "Total,,3\n"), ("", ",3.5,3\n")],
)
def test_units_totals_and_rules_are_no_tables(read, first, last):
    assert read(TOWNS.format(first, last)) == read(TOWNS.format("", ""))


@pytest.mark.parametrize(
    ("first", "last"), [("Foxley,n/a,n/a\n", ""), ("", "Foxley,7,3\n"), ("", "Total,9,3\n")]
)
def test_a_row_that_only_resembles_those_is_a_table(read, first, last):
    assert len(read(TOWNS.format(first, last))) == 3


def test_a_workbook_has_the_tables_of_its_like_sheets(tmp_path, caplog):
    rows = list(map(match, range(1, 5)))
    workbook = openpyxl.load_workbook(write_rows(tmp_path / "all.xlsx", rows[:3]))
    workbook.create_sheet("Notes", 0).append(["Ask the coach", "on Monday"])
    later = workbook.create_sheet("Later")
    for cells in (rows[3], rows[3].values()):
        later.append(list(cells))
    workbook.save(tmp_path / "all.xlsx")
    expected = read_tables(write_rows(tmp_path / "all.csv", rows), "en")
    assert read_tables(tmp_path / "all.xlsx", "en") == expected
    assert "sheet Notes has other columns" in caplog.text


def test_a_workbook_names_its_row_of_totals_once(tmp_path, caplog):
    cells = [("Ashby", 3), ("Calder", 4), ("Total", 7)]
    rows = [{"town": town, "high": high} for town, high in cells]
    with caplog.at_level("INFO", "manyways"):
        assert len(read_tables(write_rows(tmp_path / "towns.xlsx", rows), "en")) == 2
    assert sum("totals" in message for message in caplog.messages) == 1


def test_rows_without_ids_are_numbered_and_blank_cells_are_no_values(read):
    tables = read("Town,High,Rain\nAshby,3,-\nAshby,-2,#DIV/0!\n")
    assert [(t.id, t.entities[0].name, t.entities[0].fields) for t in tables] == [
        ("1", "Ashby", {"high": "3"}),
        ("2", "Ashby", {"high": "-2"}),
    ]


def test_rows_of_one_id_are_one_table_only_if_they_name_different_entities(read):
    together = read("id,team,goals,summary\n1,Ashby,4,Ashby won.\n1,Calder,1,\n2,Ashby,0,\n")
    assert [len(table.entities) for table in together] == [2, 1]
    assert together[0].summary("en") == ["Ashby won."]
    assert len(read("id,team,goals\n1,Ashby,4\n1,Ashby,1\n")) == 2


def test_a_cell_that_names_a_side_is_a_value(read):
    (table,) = read("home,away,home_goals,away_goals,winner\nAshby,Calder,2,0,Ashby\n")
    assert (table.entities[-1].fields, table.entities[-1].group) == ({"winner": "Ashby"}, "")


def test_columns_of_summaries_may_name_their_languages(read):
    (table,) = read("high,Summary (en),summary_de\n3,It is cold.,Es ist kalt.\n")
    assert table.summaries == {"en": ["It is cold."], "de": ["Es ist kalt."]}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (ROW * 3, "has no header"),
        ("", "holds no tables"),
        (HEADER, "holds no tables"),
        ("town,High,high\nAshby,1,2\n", "two columns named 'high'"),
        ("id,field,value\n1,high,2\n", "no column `entity`"),
        (HEADER + ROW * 5 + ROW.replace(" on ", ", on "), "line 7: more cells than columns"),
        ("high,notes,text\n3,It was cold all day.,It is cold all day.\n", "notes and text"),
        ("%PDF-1.4", "is PDF"),
    ],
)
def test_what_is_no_sheet_of_tables_is_named(read, text, problem):
    with pytest.raises(InputError, match=problem):
        read(text, needs_text=True)


@pytest.mark.parametrize(
    ("value", "english", "german"),
    [
        ("−3", -3, -3),
        ("19,9", 19.9, 19.9),
        ("1,250", 1250, 1.25),
        ("1.250", 1.25, 1250),
        ("0,125", 0.125, 0.125),
        ("1.250,5 €", 1250.5, 1250.5),
        ("-$1,250.50", -1250.5, -1250.5),
        ("12\u00a0500", 12500, 12500),
        ("45%", 45, 45),
        ("36 km/h", 36, 36),
        ("-8°C", -8, -8),
    ],
)
def test_a_formatted_cell_has_its_number(value, english, german):
    assert [amount_in(value, language).number for language in ("en", "de")] == [english, german]


@pytest.mark.parametrize("value", ["14:30", "4-1", "2024-03-05", "3rd", "5 May", "1.2.3", "5pm"])
def test_times_scores_and_dates_are_no_numbers(value):
    assert amount_in(value, "en") is None
