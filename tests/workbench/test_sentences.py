import io

import docx
import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways.text.languages import LanguagePair
from manyways.text.spans import Code, joined
from manyways.workbench.documents import EditedDocument
from manyways.workbench.sentences import Passage
from manyways.workbench.words import RefusalError

LANGUAGES = LanguagePair("en", "sw")
PAGE = "<html><p><b>Hello.</b> Click <a href='x'>here <i>now</i></a>. Bye<br>all.</p></html>"


def opened(name, content, languages=LANGUAGES):
    return EditedDocument(
        name, content.encode() if isinstance(content, str) else content, languages
    )


def written(document, *texts):
    confirmed = {(r.source, r.form): t for r, t in zip(document.rows, texts, strict=True) if t}
    return document.translated(confirmed, lambda _: None)


def test_only_markup_inside_a_sentence_shows_and_follows_its_words():
    document = opened("a.html", PAGE)
    sources = [row.source for row in document.rows]
    assert sources == ["Hello.", "Click <1>here <2>now</2></1>.", "Bye <1/> all."]
    result = written(document, "Habari.", "<1><2>Sasa</2> hapa</1> & <script>.", None).decode()
    assert (
        "<b>Habari.</b> <a href='x'><i>Sasa</i> hapa</a> &amp; &lt;script&gt;. Bye<br>all."
        in result
    )


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Bofya hapa.", "codes_missing"),
        ("<1>a <2>b</2></1> <1>", "codes_doubled"),
        ("<1>a <2>b</1></2>", "codes_order"),
        ("</1>a <2>b</2><1>", "codes_order"),
        ("<1>a</1> <2>b</2>", "codes_order"),
    ],
)
def test_a_translation_that_would_break_the_markup_is_refused(text, key):
    with pytest.raises(RefusalError) as refusal:
        opened("a.html", PAGE).rows[1].sentence.translated(text)
    assert refusal.value.key == f"error_{key}"


def test_a_word_document_keeps_its_formats():
    original, file = docx.Document(), io.BytesIO()
    paragraph = original.add_paragraph("Wash your ")
    paragraph.add_run("hands").bold = True
    paragraph.add_run(" well. Then eat.")
    original.save(file)
    document = opened("a.docx", file.getvalue())
    result = written(document, "Nawa vizuri <1>mikono</1>.", "Kisha ule.")
    (paragraph,) = docx.Document(io.BytesIO(result)).paragraphs
    assert paragraph.text == "Nawa vizuri mikono. Kisha ule."
    assert [run.text for run in paragraph.runs if run.bold] == ["mikono"]


def test_a_sentence_that_runs_through_subtitles_is_one_row_and_fills_their_lines():
    cues = "1\n00:00:01,000 --> 00:00:02,000\nWe went to the\n\n2\n00:00:02,100 --> 00:00:03,000\n"
    document = opened("a.srt", cues + "market on Monday.\n")
    assert [row.source for row in document.rows] == ["We went to the market on Monday."]
    lines = written(document, "Tulienda sokoni siku ya Jumatatu.").decode().splitlines()
    assert (lines[2], lines[6]) == ("Tulienda sokoni", "siku ya Jumatatu.")


def test_a_break_adds_no_spaces_and_words_in_brackets_are_not_taken_for_a_tag():
    assert b"Kwa heri<br>nyote." in written(
        opened("a.html", PAGE), None, None, "Kwa heri <1/> nyote."
    )
    catalogue = opened("a.po", 'msgid "<No name>"\nmsgstr ""\n\nmsgid "user_name"\nmsgstr ""\n')
    name, unseen = polib.pofile(written(catalogue, "<Bila jina>").decode())
    assert (name.msgstr, name.fuzzy, unseen.fuzzy) == ("<Bila jina>", False, True)


def test_plural_forms_are_confirmed_apart_and_only_drafts_are_fuzzy():
    catalogue = (
        '#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    )
    catalogue += '\nmsgid "Open"\nmsgstr ""\n\nmsgid "Stop. Now."\nmsgstr ""\n'
    document = opened("a.pot", catalogue, LanguagePair("en", "pl"))
    forms = ["%d plik", "%d pliki", "%d plików"]
    confirmed = {(r.source, r.form): t for r, t in zip(document.rows, forms, strict=False)}
    drafts = {"Open": "Otwórz", "Stop.": "Stój."}
    result = document.translated(confirmed, lambda row: drafts.get(row.source))
    files, opening, half = polib.pofile(result.decode())
    assert (list(files.msgstr_plural.values()), files.fuzzy) == (forms, False)
    assert (opening.msgstr, opening.fuzzy, half.msgstr) == ("Otwórz", True, "")
    with pytest.raises(RefusalError, match="%d"):
        document.rows[0].sentence.translated("plik")


def test_spaces_between_sentences_follow_the_target_script():
    assert (
        written(opened("a.txt", "One. Two.\tThree."), "一。", "二。", "三。").decode()
        == "一。二。\t三。"
    )
    chinese = opened("a.txt", "你好。再见。", LanguagePair("zh", "en"))
    assert written(chinese, "Hello.", "Bye.") == b"Hello. Bye."


PIECES = ["One", "two", ".", " ", ". ", "<1>", "</1>", "{1}", "%s", "\t", "- ", "é", "😀", "H", "2"]


@st.composite
def segments(draw, depth=2):
    parts = []
    for kind in draw(st.lists(st.sampled_from("tttttwmbp" if depth else "ttw"), max_size=10)):
        if kind == "t":
            parts.append(draw(st.sampled_from(PIECES)))
        elif kind == "p":
            name = object()
            parts += [Code("open", "[", name, is_rigid=True), *draw(segments(depth - 1))]
            parts.append(Code("close", "]", name, is_rigid=True))
        else:
            kinds = {"w": ("word", "W"), "m": ("mark", "M"), "b": ("mark", "\n", None, "space")}
            parts.append(Code(*kinds[kind]))
    return parts


@given(segments())
def test_confirming_each_source_as_it_is_gives_the_unit_back(segment):
    passage = Passage(segment, "en")
    result = passage.translated({each: each.translated(each.text) for each in passage.sentences})

    def codes(parts):
        return [part for part in parts if isinstance(part, Code) and part.content != "\n"]

    assert codes(result) == codes(segment)
    assert "".join(joined(result).split()) == "".join(joined(segment).split())
    assert joined(result).count("\n") == joined(segment).count("\n")
