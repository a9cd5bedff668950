"""USFM and eBible's layout."""

import random
import re

import pytest
import usfmtc
from hypothesis import given
from hypothesis import strategies as st

from manyways import InputError, read_corpus
from manyways.formats import usfm
from manyways.formats.rows import ReadOptions
from manyways.formats.table import by_content, open_document
from manyways.text.languages import LanguagePair
from tests.decoders import backwards, careless, cipher, echo, rot13
from tests.formats.support import in_memory, through
from tests.support import SHARED_DATA, needs_real_data

LANGUAGES = LanguagePair("en", "id")
BOOK = r"""\id JON A model-written sample
\ide UTF-8
\h {Jonah}
\toc3 Jon
\mt1 {The book}
\ip {It tells of a journey.}
\c 1
\s1 {The storm}
\r (\ref Psalm 107|PSA 107\ref*)
\p
\v 1 {The} \nd {Lord}\nd* {spoke.}\f + \fr 1:1 \ft {Or} \fq {called}\f*
\v 2-3 {He ran}\x - \xo 1:2 \xt Gen 4:16\x* {to the sea,}
\q1 {and the sea}
\q2 {was wide.}
\s1 {The ship}
\p {It sank.} \fig {A ship}|src="ship.png" size="col" ref="1:3"\fig*
\v 4 \wj {Wake up.}\wj*
"""


def filled(template, change=str):
    return re.sub(r"\{(.*?)\}", lambda found: change(found[1]), template)


def rows(source, target, book="JON"):
    files = [in_memory(f"\\id {book}\n\\c 1\n\\p\n{own}", "a.usfm") for own in (source, target)]
    found = usfm.read_two_files(files, ReadOptions(LANGUAGES))
    return [row.fault or (row.source, row.target) for row in found]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"Go\f + \fr 1:1 \ft Or \fq run\f* home.\x - \xt Gen 1:1\x*", "Go home."),
        (r"Go \add to \+nd your\+nd*\add* home.", "Go to your home."),
        (r'\w Go|strong="H1"\w* \w home|lemma="a|b"\w*.', "Go home."),
        ('\\zaln-s |x-content="α"\\*\\w Go|x="1"\\w*\\zaln-e\\*\n\\w home\\w*.', "Go home."),
        (
            '\\zaln-s | x-content="α"\n\\w Go|x="1"\\w*\n\\zaln-e\\*, \\k-s | x-tw="a"\nnow.',
            "Go, now.",
        ),
        ("Go\n\\q1 home,\n\\b\n\\q2 now. \\qs Selah\\qs*", "Go home, now. Selah"),
        ("Go\n\\s1 The way\n\\r (Mark 1)\n\\sp Anna\n\\p home.\n\\d A song\n\\qa Beth", "Go home."),
        ("Go\n\\s5\n\\ts\\*\nhome.\n\\rem Check this", "Go home."),
        (r'\va 3\va* \vp 1b\vp* \qt-s |who="Anna"\*Go\qt-e\* home.\rq Isa 1\rq*', "Go home."),
        (r"Go \fig |a.png|col|||A road|1:1\fig* home.", "Go home."),
        ("Go\n\\esb\n\\ms A box\n\\p Aside.\n\\esbe\n\\p home.", "Go home."),
        (r"\wj Go| Stay|\wj* \jmp here|#a\jmp*", "Go| Stay| here"),
        ("\\tr \\tc1 Dan\\tcr2 500", "Dan 500"),
        (r"Go~home // now \zmine at once\zmine*.", "Go\xa0home now at once."),
    ],
)
def test_a_verse_is_its_words_alone(written, text):
    assert rows(f"\\v 1 {written}\n\\v 2 Stay.", "\\v 1 Pulang. \\v 2 Diam.") == [
        (text, "Pulang."),
        ("Stay.", "Diam."),
    ]


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (r"\v 1-2 a \v 3 b \v 4 c", r"\v 1 x \v 2-3 y \v 4 z", [("a b", "x y"), ("c", "z")]),
        ("\\v 1\u200f-2 a", r"\v 1 x \v 2 y", [("a", "x y")]),
        (r"\v 1a a \v 1b b \v 2 c", r"\v1 x \v2 y", [("a b", "x"), ("c", "y")]),
        (r"\v 1起初 \c 2\p\v 1 b", r"\v 1 x \c 2 \v 1 y", [("起初", "x"), ("b", "y")]),
        (r"\v 2 b \v 1 a", r"\v 1 x \v 2 y", [("a", "x"), ("b", "y")]),
        (r"\v 1 a \v 2 b \v 3 c", r"\v 1 x \v 3 z", [("a", "x"), ("b", ""), ("c", "z")]),
        (r"\v 1 a \v 2 b \v 3 c", r"\v 1 x \v 2 y", [("a", "x"), ("b", "y"), ("c", "")]),
        (r"\v 1 \f + \ft Late\f* \v 2 b", r"\v 1 x \v 2 ...", [("", "x"), ("b", "")]),
        (r"\v 1-3 a", r"\v 1 x \v 3 z", ["one side lacks a verse of this range"]),
        (r"\v 1 a \v 1 b", r"\v 1 x", ["a verse's number is used twice"]),
        (
            r"\v 1 a\f + \ft b \v 2 c",
            r"\v 1 x \v 2 y",
            ["a note in the verse is not closed", ("c", "y")],
        ),
        ("\\v 1 a\n\\zz b", r"\v 1 x", ["the verse has text under the unknown marker \\zz"]),
    ],
)
def test_verses_are_joined_or_left_out_on_both_sides(source, target, expected):
    assert rows(source, target) == expected


def chapter(lengths, letter):
    return "".join(f"\\v {n} {letter * length}\n" for n, length in enumerate(lengths, 1))


@pytest.mark.parametrize(
    ("book", "extra", "place", "least"),
    [("PSA", [60], 0, 20), ("EXO", [90, 40, 150, 70], 0, 14), ("NEH", [80], 9, 14)],
)
def test_verses_that_are_numbered_differently_are_never_mispaired(book, extra, place, least):
    lengths = random.Random(0).sample(range(30, 220), 20)
    longer = [*lengths[:place], *extra, *lengths[place:]]
    for sides in ((lengths, longer), (longer, lengths)):
        found = rows(chapter(sides[0], "a"), chapter(sides[1], "b"), book)
        pairs = [row for row in found if isinstance(row, tuple) and all(row)]
        assert len(pairs) >= least
        assert [len(source) for source, _ in pairs] == [len(target) for _, target in pairs]


def test_another_psalm_under_the_same_number_gives_no_pairs():
    one, other = (random.Random(seed).sample(range(30, 220), 12 + seed) for seed in (1, 4))
    found = rows(chapter(one, "a"), chapter(other, "b"), "PSA")
    assert not any(isinstance(row, tuple) and all(row) for row in found)


def book(chapters, letter):
    return "".join(f"\\c {n}\n{chapter(own, letter)}" for n, own in chapters.items())


def mispaired_and_paired(source, target, name):
    """Verses are the same if they are equally long, and no two others are."""
    found = rows(book(source, "a"), book(target, "b"), name)
    pairs = [row for row in found if isinstance(row, tuple) and all(row)]
    return sum(len(a) != len(b) for a, b in pairs), len(pairs)


def chapters_of(counts):
    lengths = iter(random.Random(0).sample(range(30, 260), sum(counts)))
    return {n: [next(lengths) for _ in range(count)] for n, count in enumerate(counts, 1)}


def test_psalms_are_paired_across_the_greek_numbering():
    hebrew = chapters_of([6, 12, 14, 9, 9, 9, 20, 7, 12, 8])
    greek = [hebrew[1], hebrew[2] + hebrew[3], [20, *hebrew[4]], hebrew[5], [25, 15, *hebrew[6]]]
    greek = dict(enumerate([*greek, hebrew[7][:9], hebrew[7][9:], *map(hebrew.get, (8, 9, 10))], 1))
    for sides in ((hebrew, greek), (greek, hebrew)):
        wrong, pairs = mispaired_and_paired(*sides, "PSA")
        assert wrong == 0
        assert pairs >= 90
    assert mispaired_and_paired({23: hebrew[2]}, {22: hebrew[2], 23: hebrew[9]}, "PSA") == (0, 11)


def test_verses_follow_a_chapter_that_starts_or_stands_elsewhere():
    one = chapters_of([20, 25, 18, 22, 22, 15])
    other = {1: one[1] + one[2][:4], 2: one[2][4:], 3: one[5], 4: one[6], 5: one[3], 6: one[4]}
    assert mispaired_and_paired(one, other, "JER") == (0, 122)


def test_an_unfinished_translation_is_paired_as_far_as_it_goes():
    whole = chapters_of([20, 25, 18, 22])
    assert mispaired_and_paired(whole, {1: whole[1], 2: whole[2][:9]}, "GEN") == (0, 29)


@pytest.mark.parametrize("name", ["{book}{bible}.SFM", "{bible}/{book}/a.usfm", "{bible}/{n}.usfm"])
def test_books_that_two_globs_name_pair_wherever_they_are(tmp_path, name):
    paths = []
    for bible, books in (("first", "DAN TIT JUD"), ("second", "JUD DAN")):
        for n, code in enumerate(books.split()):
            paths.append(tmp_path / name.format(bible=bible, book=code, n=n))
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            paths[-1].write_text(f"A licence.\n\\id {code}\n\\c 1\n\\v 1 {bible} {code}")
    pairs = read_corpus(paths, source_language="en", target_language="id")
    assert sorted(pairs) == [(f"first {code}", f"second {code}") for code in ("DAN", "JUD")]


def test_bad_books_are_refused_with_their_cause():
    with pytest.raises(InputError, match=r"line 5: this \\v has no number"):
        rows("\\v 1 a\n\\v b", "")
    files = [in_memory(f"\\id {book}\n\\c 1\n\\v 1 a", book) for book in ("TIT", "JUD")]
    with pytest.raises(InputError, match="is the book TIT, but JUD is JUD"):
        list(usfm.read_two_files(files, ReadOptions(LANGUAGES)))


def test_bibles_pair_by_book_whatever_their_files_are_called(tmp_path):
    books = {
        "en/57TITBSB.SFM": "\\id TIT\n\\c 1\n\\v 1 Paul writes.",
        "en/66JUDBSB.SFM": "\\id JUD\n\\c 1\n\\v 1 Jude writes.",
        "en/01GENBSB.SFM": "\\id GEN\n\\c 1\n\\v 1 It begins.",
        "id/yudas.usfm": "\\id JUD\n\\c 1\n\\v 1 Yudas menulis.",
        "id/titus.txt": "\\id TIT\r\n\\c 1\r\n\\v 1 Paulus menulis.",
    }
    for name, content in books.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
    folders = [tmp_path / "id", tmp_path / "en"]
    assert sorted(read_corpus(folders, source_language="en", target_language="id")) == [
        ("Jude writes.", "Yudas menulis."),
        ("Paul writes.", "Paulus menulis."),
    ]


def test_ebible_files_pair_by_line_and_are_named_by_their_first_word(tmp_path):
    files = [tmp_path / "ind-indtsi.txt", tmp_path / "eng-engwebp.txt"]
    files[0].write_text("\nIa pulang.\n<range>\nIa tidur.\n...\n")
    files[1].write_text("It began.\nHe came\nhome.\nHe slept.\nAmen.\n\n\n")
    pairs = read_corpus(files, source_language="en", target_language="id")
    assert list(pairs) == [("He came home.", "Ia pulang."), ("He slept.", "Ia tidur.")]
    files[0].write_text("Ia pulang.\n<range>\nIa tidur.\n")
    with pytest.raises(InputError, match="a line for every verse"):
        read_corpus(files, source_language="en", target_language="id")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_a_books_words_are_drafted(line_end):
    template = "\ufeff" + BOOK.replace("\n", line_end)
    assert by_content(in_memory(filled(template), "a")).name == "usfm"
    assert through(echo, filled(template), "a.usfm").decode() == filled(template)
    assert through(cipher, filled(template), "a.usfm").decode() == filled(template, rot13)


def test_a_verse_is_one_unit_through_its_lines_of_poetry():
    units = open_document(in_memory(filled(BOOK), "a.sfm"), LANGUAGES).units
    assert [(unit.key, unit.text) for unit in units if unit.key] == [
        ("JON 1:1", "The Lord spoke."),
        ("JON 1:2-3", "He ran to the sea, and the sea was wide."),
        ("JON 1:2-3", "It sank."),
        ("JON 1:4", "Wake up."),
    ]


def test_a_draft_drops_what_describes_the_sources_words_and_names_its_encoding():
    book = '\\id TIT\n\\ide CP-1252\n\\c 1\n\\v 1 \\zaln-s |x="1"\\*\\w go\\w*\\zaln-e\\*\nhome\n'
    assert through(echo, book, "a.usfm").decode() == book
    assert through(cipher, book, "a.usfm") == b"\\id TIT\n\\ide UTF-8\n\\c 1\n\\v 1 tb ubzr\n"


def structure(book):
    """The elements of a book, as the reference parser reads it."""
    root = usfmtc.USX.fromUsfm(book).getroot()
    return sorted((each.tag, each.get("style", ""), each.get("number", "")) for each in root.iter())


@pytest.mark.parametrize("rewrite", [backwards, careless])
def test_the_reference_parser_reads_a_draft_as_it_reads_the_source(rewrite):
    draft = through(rewrite, filled(BOOK), "a.usfm").decode()
    assert structure(draft) == structure(filled(BOOK))


@given(st.lists(st.sampled_from([*re.split(r"(?=\\)|(?<= )", filled(BOOK)), "\\", "|", "\\*"])))
def test_any_soup_of_markers_survives_an_echo(parts):
    book = "\\id JON\n" + "".join(parts)
    try:
        assert through(echo, book, "a.usfm").decode() == book
    except InputError as error:
        assert "has no number" in str(error)  # noqa: PT017


@needs_real_data
def test_real_books_pair_by_verse():
    english, indonesian = (next(SHARED_DATA.glob(f"formats/usfm/{tag}/*")) for tag in ("en", "id"))
    pairs = list(read_corpus([indonesian, english], source_language="en", target_language="id"))
    assert len(pairs) == 43
    assert re.fullmatch("Paul, a servant.*before time began. In His.*our Savior.", pairs[0][0])
    assert pairs[1][1].startswith("Saya sudah meninggalkan")
    assert not any(re.search(r"\\|Epimenides|Secara harfiah", "".join(pair)) for pair in pairs)


VERSES = st.lists(st.tuples(*[st.integers(0, most) for most in (3, 6, 2, 60)]), max_size=12)


@given(VERSES, VERSES, st.sampled_from(["PSA", "GEN", "MAT"]))
def test_no_verse_is_used_twice_however_books_are_numbered(one, other, name):
    sides = [
        "".join(
            f"\\c {c}\n\\v {v}{f'-{v + more}' * bool(more)} {f'{letter}{n}'.ljust(size, 'x')}\n"
            for n, (c, v, more, size) in enumerate(verses)
        )
        for verses, letter in ((one, "a"), (other, "b"))
    ]
    used = " ".join(" ".join(row) for row in rows(*sides, name) if isinstance(row, tuple)).split()
    assert len(used) == len(set(used))
