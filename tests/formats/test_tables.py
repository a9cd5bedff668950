import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, read_corpus
from manyways.formats.lines import clean

PAIRS = [
    ("Selamat pagi, Budi.", "Good morning, Budi."),
    ('"Tunggu," katanya.', '"Wait," she said.'),
    ("Ini buku; itu pena.", "This is a book; that is a pen."),
    ("Di mana stasiunnya?", "Where is the station?"),
    ("Terima kasih", "Thank you"),
]
FLIPPED = [(english, indonesian) for indonesian, english in PAIRS]
NUMBERED = [(number, *pair) for number, pair in enumerate(PAIRS, 1)]
CREDIT = "CC-BY 2.0 (France) Attribution: tatoeba.org #{}"


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def sheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def read(tmp_path):
    def read_text(text, source="id", target="en", **options):
        (tmp_path / "pairs").write_bytes(text.encode())
        languages = {"source_language": source, "target_language": target}
        return list(read_corpus(tmp_path / "pairs", **languages, **options))

    return read_text


FORMS = {
    "tabs": tsv(PAIRS),
    "header": tsv([("id", "en"), *PAIRS]),
    "other order": tsv([("English", "Indonesian"), *FLIPPED]),
    "codes with regions": tsv([("en-US", "ID_id"), *FLIPPED]),
    "three-letter codes": tsv([("eng", "ind"), *FLIPPED]),
    "own names": tsv([("English (US)", "Bahasa Indonesia"), *FLIPPED]),
    "decorated names": tsv([("text_en", "Source (Indonesian)"), *FLIPPED]),
    "one known name": tsv([("English", "Kalimat"), *FLIPPED]),
    "roles": tsv([("Target", "Source"), *FLIPPED]),
    "title and empty rows": tsv([("My corpus",), (), ("id", "en"), ("", ""), *PAIRS, ()]),
    "attribution": tsv((*pair, CREDIT.format(n)) for n, pair in enumerate(PAIRS)),
    "numbers": tsv(NUMBERED),
    "tatoeba export": tsv((n, source, n + 70, target) for n, source, target in NUMBERED),
    "id as identifier and language": tsv([("id", "id", "en"), *NUMBERED]),
    "identifier beside names": tsv([("ID", "Indonesian", "English"), *NUMBERED]),
    "trailing tabs": tsv((*pair, "", "") for pair in PAIRS),
    "header repeated": tsv([("id", "en"), *PAIRS[:2], ("id", "en"), *PAIRS[2:]]),
    "commas": sheet(PAIRS),
    "semicolons": sheet(PAIRS, delimiter=";"),
    "title with a comma": "Exported on Monday, at noon\n" + sheet([("en", "id"), *FLIPPED]),
    "excel's separator line": "sep=;\n" + sheet([("id", "en"), *PAIRS], delimiter=";"),
    "spreadsheet tabs": sheet(PAIRS, delimiter="\t"),
    "all quoted": sheet(PAIRS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "line break in a cell": sheet([*PAIRS[:4], ("Terima\nkasih", "Thank you")], delimiter="\t"),
    "json by language": jsonl({"en": target, "id": source} for source, target in PAIRS),
    "json by role": jsonl({"id": n, "src": s, "tgt": t} for n, s, t in NUMBERED),
    "json nested": jsonl({"id": n, "translation": {"id": s, "en": t}} for n, s, t in NUMBERED),
    "json lists": jsonl(PAIRS),
    "json array": json.dumps([{"id": s, "en": t} for s, t in PAIRS]),
    "json array over lines": json.dumps([list(pair) for pair in PAIRS], indent=1),
    "json array in an object": json.dumps({"data": [{"id": s, "en": t} for s, t in PAIRS]}),
    "json columns": json.dumps({"en": [t for _, t in PAIRS], "id": [s for s, _ in PAIRS]}),
    "roles under a title": sheet([("Exported", "Monday"), ("target", "source"), *FLIPPED]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_pairs(read, form):
    assert read(FORMS[form]) == PAIRS


@pytest.mark.parametrize("language", ["EN", "en-US", "en_GB", "eng", "English", "english"])
def test_a_language_option_can_be_written_in_many_ways(read, language):
    assert read(FORMS["other order"], "Indonesian", language) == PAIRS


def test_a_language_without_a_code_matches_its_header(read):
    assert read(tsv([("en", "Hill Speech"), *FLIPPED]), source="hill speech") == PAIRS


@pytest.mark.parametrize("first", [("Hai", "Hi"), ("Lari", "Run"), ("Tidak", "No")])
def test_short_words_that_are_also_codes_are_not_a_header(read, first):
    assert read(tsv([first, *PAIRS])) == [first, *PAIRS]


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Halo."', '"Hello."'), *PAIRS[3:]],
        [('"Halo.', "Hello."), ('Dah."', "Bye."), *PAIRS[3:]],
        [('"Halo.', '"Hello.'), *PAIRS],
    ],
)
def test_quotation_marks_in_a_tsv_are_text(read, pairs):
    assert read(tsv(pairs)) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tsv([("fr", "en"), *PAIRS]), "It has: fr, en"),
        (tsv([("French", "German"), *PAIRS]), "It has: French, German"),
        (tsv([("id", "fr", "en"), *NUMBERED]), "It has: id, fr, en"),
        (jsonl([{"fr": "Salut", "de": "Hallo"}]), "It has: fr, de"),
        (tsv([("id", "en-US", "en-GB"), *((s, t, t) for s, t in PAIRS)]), "en-US, en-GB"),
        (tsv((s, t, t.upper()) for s, t in PAIRS), "3 of its columns.*--columns"),
        ("Ya,Yes\nYa, Bu,Yes\nTidak,No, sir\nDah,Bye\n", "no regular columns"),
        ("".join(f"{target}\n" for _, target in PAIRS), "common prefix"),
        ('a,b\n"open,c\nd,e,f\ng,h\ni,j\nk,l\nm,n\n', "line 2: a quotation mark"),
        ('{"id": "a", "en": "b"}\n{"id": "c", \n', "line 2: this is not valid JSON"),
        ('{"id": "a", "en": "\\ud800"}\n', "line 1: this is not valid JSON"),
        ('{"id": "a", "en": "b"}\n' + "[" * 100_000, "line 2: this is not valid JSON"),
        ('{"id": "a", "en": "b"}\n"c"', "item 2: this is not one pair"),
        ('<?xml version="1.0"?>\n<notes/>', "is XML"),
        ("", "no usable pairs"),
        ("id,en\n,Yes\n,No\n", "2 dropped, one side is empty"),
    ],
    ids=range(16),
)
def test_what_cannot_be_read_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_columns_can_be_chosen_by_number_or_name(read):
    assert read(tsv(FLIPPED), columns="2,1") == PAIRS
    assert read(tsv([("theirs", "ours"), *FLIPPED]), columns="ours,theirs") == PAIRS
    with pytest.raises(InputError, match="Did you mean 'ours'"):
        read(tsv([("theirs", "ours"), *FLIPPED]), columns="uors,theirs")


def test_a_row_with_a_stray_separator_is_dropped_and_reported(read, capsys):
    assert read(tsv([*PAIRS, ("Satu", "dua", "One two")])) == PAIRS
    assert "more cells than the others: line 6" in capsys.readouterr().err


def test_english_on_the_wrong_side_gets_a_warning(read, capsys):
    read(tsv(FLIPPED))
    assert "--columns 2,1" in capsys.readouterr().err


SENTENCE = st.text(alphabet="ab ,;\"'\n", max_size=12).map("kata {} x".format)


@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_is_read_back(read, pairs, delimiter):
    text = sheet([("id", "en"), *pairs], delimiter=delimiter)
    assert read(text) == [(clean(source), clean(target)) for source, target in pairs]
