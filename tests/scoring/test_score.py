import polib
import pytest
import sacrebleu

from manyways import InputError, Translator, score
from manyways.scoring.verdicts import describe_scores, quality_in_words
from tests.support import PHRASES, UNSEEN

REFERENCE = [phrase.english[0] for phrase in PHRASES[:120]]
OTHER = [phrase.english[-1] for phrase in PHRASES[:120]]
GOOD = REFERENCE[:90] + OTHER[90:]


def test_a_system_does_not_differ_from_itself():
    scores = score(REFERENCE, OTHER, OTHER)
    assert scores.systems[1].p_value == scores.systems[1].chrf_p_value == 1
    assert "not significantly different" in describe_scores(scores)


def test_the_verdict_knows_the_direction():
    assert "system 2 is significantly better" in describe_scores(score(REFERENCE, OTHER, GOOD))
    assert "system 2 is significantly worse" in describe_scores(score(REFERENCE, GOOD, OTHER))


def test_further_references_count_and_may_have_gaps():
    scores = score(REFERENCE, GOOD, more_references=[[""] * 90 + OTHER[90:]])
    assert scores.systems[0].bleu == pytest.approx(100)
    assert "nrefs:var" in scores.bleu_signature


@pytest.mark.parametrize("lines", [119, 121])
def test_unequal_line_counts_stop_the_run(tmp_path, lines):
    (tmp_path / "output").write_text("\n".join((OTHER * 2)[:lines]))
    with pytest.raises(InputError, match=f"output has {lines} lines but reference has 120"):
        score(REFERENCE, tmp_path / "output")


def test_blank_lines_at_the_end_are_padding_but_a_blank_translation_counts():
    assert score([*REFERENCE, ""], OTHER) == score(REFERENCE, [*OTHER, "", ""])
    assert score(REFERENCE, [*OTHER[:-1], ""]).lines == 120


@pytest.mark.parametrize(
    ("reference", "output", "tokenizer", "noted"),
    [
        ("请用Python 3写火车站在哪里。", "请用Python 3写火车站在这里。", "zh", None),
        ("สถานีรถไฟอยู่ที่ไหน", "สถานีรถไฟอยู่ที่นี่", "char", None),
        ("ស្ថានីយ៍រថភ្លើងនៅឯណា", "ស្ថានីយ៍រថភ្លើងនៅទីនេះ", "char", None),
        ("駅はどこですか。", "駅はどこでしょうか。", "char", "Japanese"),
        ("기차역 은 어디 에 있습니까?", "기차역 은 어디 에 있어요?", "13a", "Korean"),
        ("We took the train to 北京 today.", "We took the train to 北京 again.", "13a", None),
    ],
)
def test_the_references_script_chooses_the_tokenizer(reference, output, tokenizer, noted):
    scores = score([reference], [output])
    theirs = sacrebleu.corpus_bleu([output], [[reference]], tokenize=tokenizer).score
    assert scores.systems[0].bleu == pytest.approx(theirs)
    assert theirs > 30
    assert f"tok:{tokenizer}" in scores.bleu_signature
    assert len(scores.notes) == bool(noted)
    assert (f"for {noted} cut words with MeCab" in describe_scores(scores)) == bool(noted)


@pytest.mark.parametrize(
    ("reference", "output", "message"),
    [
        ([REFERENCE], OTHER, "Item 1 of reference is of type list"),
        (REFERENCE, [line.split() for line in OTHER], "Item 1 of system 1 is of type list"),
        (REFERENCE, [*OTHER[1:], None], "Item 120 of system 1 is of type NoneType"),
        (REFERENCE, None, "system 1 is of type NoneType"),
    ],
)
def test_a_list_of_another_shape_is_refused_with_the_right_one(reference, output, message):
    with pytest.raises(InputError, match=f"{message}.*one flat list of strings"):
        score(reference, output)


def write_po(path, pairs):
    catalogue = polib.POFile()
    catalogue.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    catalogue.extend(polib.POEntry(msgid=source, msgstr=target) for source, target in pairs)
    catalogue.save(path)
    return path


def test_catalogues_are_scored_by_their_messages_in_any_order(translator_folder, tmp_path):
    sources, references = map(list, zip(*UNSEEN[:30], strict=True))
    reference = write_po(tmp_path / "ref.po", [("Sin traducir", ""), *UNSEEN[:30]])
    template = write_po(tmp_path / "app.po", [(source, "") for source in reversed(sources)])
    Translator(translator_folder).translate_file(template, tmp_path / "out.po")
    written = {entry.msgid: entry.msgstr for entry in polib.pofile(tmp_path / "out.po")}
    (ours,) = score(reference, tmp_path / "out.po").systems
    (plain,) = score(references, [written[source] for source in sources]).systems
    assert (ours.bleu, ours.chrf) == (plain.bleu, plain.chrf)
    assert score(reference, template).systems[0].chrf == 0
    with pytest.raises(InputError, match="lacks 29 of the messages"):
        score(reference, write_po(tmp_path / "other.po", UNSEEN[:1]))


def test_other_documents_are_scored_without_their_markup_or_refused(tmp_path):
    def page(name, lines):
        (tmp_path / name).write_text("".join(f'<p class="a b">{line}</p>\n' for line in lines))
        return tmp_path / name

    reference = page("ref.html", REFERENCE)
    assert score(reference, page("out.html", OTHER)).systems[0].bleu == pytest.approx(
        score(REFERENCE, OTHER).systems[0].bleu
    )
    with pytest.raises(InputError, match="121 segments"):
        score(reference, page("longer.html", ["Title", *OTHER]))
    (strings := tmp_path / "en.toml").write_text('greeting = "Good morning to you"')
    with pytest.raises(InputError, match="--format text"):
        score(strings, strings)
    assert score(strings, strings, format="text").systems[0].chrf == 100


def test_low_scores_are_called_not_usable():
    assert quality_in_words(8, 33).startswith("Not usable yet")
    assert quality_in_words(31, 50).startswith("Useful")
