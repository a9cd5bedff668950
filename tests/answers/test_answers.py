import csv
import json
import shutil
import zlib
from pathlib import Path

import openpyxl
import pytest

import manyways
from manyways import AnswerGenerator, InputError
from manyways.models.folder import ModelFolder
from tests.answers.course import accepted, read_table, write_table
from tests.answers.phrase_sets import NEW_SETS, SETS, train_answers, write_sets
from tests.decoders import UNTAUGHT
from tests.support import PAIRS, interrupt_call, run, write_pairs

STORED = Path(__file__).parent / "stored"


def f1(model, folder, sets=NEW_SETS, filtered=True, **options):
    gold = write_sets(folder / "gold", sets)
    given = write_sets(folder / "given", sets, weights=False, most=1)
    if model:
        generator = AnswerGenerator(model, filtered=filtered, threads=1)
        generator.generate_file(given, folder / "out", **options)
    return manyways.score_answers(gold, folder / ("out" if model else "given")).weighted_macro_f1


@pytest.mark.parametrize("filtered", [True, False])
@pytest.mark.parametrize("start", ["given", "paraphrase_only"])
def test_sets_for_new_prompts_beat_the_given_translation(answer_model, tmp_path, start, filtered):
    assert f1(answer_model, tmp_path, filtered=filtered, **{start: True}) > f1(None, tmp_path) + 15


def test_the_prompt_alone_is_enough_for_a_sentence_like_those_it_knows(answer_model, tmp_path):
    assert f1(answer_model, tmp_path, SETS[:20]) > 10


def test_text_without_spaces_is_reworded_too(tmp_path):
    def unspaced(sentence):
        numbers = (zlib.crc32(word.encode()) for word in sentence.lower().strip(".?").split())
        return "".join(chr(0x4E00 + number % 20_000) for number in numbers) + "。"

    sets = [(prompt, list(map(unspaced, answers))) for prompt, answers in SETS[:80] + NEW_SETS]
    gold = write_sets(tmp_path / "train", sets[:80])
    model = train_answers(gold, tmp_path / "model", target_language="zh").model
    assert f1(model, tmp_path, sets[80:], given=True) > f1(None, tmp_path, sets[80:]) + 10
    assert " " not in (tmp_path / "out").read_text(encoding="utf-8").split("\n")[2]


def test_a_set_is_ranked_weighs_one_and_keeps_the_given_translation(answer_model):
    given = "Our neighbour Zoë, I think, does not have a blanket!"
    answers = AnswerGenerator(answer_model, count=3).generate(given=given)
    texts, weights, confidences = zip(*answers, strict=True)
    assert {given, given.replace("does not", "doesn't")} <= set(texts)
    assert len(texts) <= 3
    assert list(weights) == sorted(weights, reverse=True)
    assert sum(weights) == pytest.approx(1)
    assert all(0 < confidence <= 1 for confidence in confidences)


def test_several_processes_give_the_sets_of_one(answer_model, tmp_path):
    given = write_sets(tmp_path / "given", NEW_SETS, weights=False, most=1)
    for threads in (1, 2):
        generator = AnswerGenerator(answer_model, threads=threads)
        generator.generate_file(given, tmp_path / str(threads), paraphrase_only=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_plain_translator_and_a_paraphraser_list_by_probability(
    translator_folder, paraphraser_folder
):
    prompt, translation = PAIRS[0]
    answers = AnswerGenerator(translator_folder, count=5).generate(prompt)
    assert answers[0].text == translation
    assert len({answer.text for answer in answers}) == 5
    reworded = AnswerGenerator(paraphraser_folder).generate(given=translation)
    assert {answer.text for answer in reworded[1:]} & set(SETS[0][1])
    with pytest.raises(InputError, match="needs the prompt"):
        AnswerGenerator(translator_folder).generate(given=translation)


def test_each_line_gets_a_line_of_json_whatever_it_holds(answer_model):
    lines = [SETS[0][0], "", "123", "a|b", "palabra " * 300]
    done = run(
        "answers", "generate", answer_model, "--format=jsonl", stdin="\n".join(lines).encode()
    )
    sets = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["prompt"] for each in sets] == [line.strip() for line in lines]
    assert [bool(each["answers"]) for each in sets] == list(map(bool, lines))


@pytest.mark.parametrize("text", ["p1|Hola.\np2|Adiós.\n", "p1|Hola.\n\np2|Adiós.\n"])
def test_staple_prompts_keep_their_ids(answer_model, tmp_path, text):
    (tmp_path / "in").write_text(text, encoding="utf-8")
    AnswerGenerator(answer_model).generate_file(tmp_path / "in", tmp_path / "out")
    blocks = (tmp_path / "out").read_text(encoding="utf-8").strip().split("\n\n")
    assert [block.split("\n")[0] for block in blocks] == ["p1|Hola.", "p2|Adiós."]


def test_spreadsheets_keep_text_as_text_and_weighted_output_is_a_corpus(answer_model, tmp_path):
    pairs = write_pairs(tmp_path / "in.tsv", [("=1+1 a|b", "=SUM(A1) does not"), PAIRS[0]])
    generator = AnswerGenerator(answer_model)
    for name, kind in (("a.xlsx", None), ("a.csv", None), ("a.txt", "staple-weighted")):
        generator.generate_file(pairs, tmp_path / name, given=True, format=kind)
    cell = openpyxl.load_workbook(tmp_path / "a.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1 a|b", "s")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["prompt"] == "'=1+1 a|b"
    corpus = manyways.read_corpus(tmp_path / "a.txt", source_language="es", target_language="en")
    assert PAIRS[0] in list(corpus)


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_an_authors_sheet_is_added_to_reviewed_and_fed_back(answer_model, tmp_path, ending):
    sets = {prompt: list(answers[:2]) for prompt, answers in NEW_SETS[:25]}
    sets["- ¿12?"] = ["- Twelve?", "twelve", "12"]
    rows = [["Unit", "Spanish", "Answer 1", "Answer 2", "Answer 3"]]
    course = write_table(tmp_path / f"a{ending}", rows + [["A", p, *a] for p, a in sets.items()])
    generator, sheet = AnswerGenerator(answer_model, threads=1), tmp_path / f"review{ending}"
    generator.generate_file(course, sheet)
    assert accepted(sheet) == sets
    header, *rows = read_table(sheet)
    assert header == ["id", "prompt", "answer", "weight", "confidence", "keep", "status", "Unit"]
    assert {row[-1] for row in rows} == {"A"}
    new = [row for row in rows if row[6] == "new"]
    for row in new:
        row[5] = "no" if row is new[0] else "yes"
        sets[row[1]] += [row[2]] * (row[5] == "yes")
    write_table(sheet, [header, *rows])
    assert accepted(sheet) == sets
    assert manyways.score_answers(sheet, course).precision == 100
    generator.generate_file(sheet, tmp_path / f"second{ending}")
    assert accepted(tmp_path / f"second{ending}") == sets
    marks = [row[5] for row in read_table(tmp_path / f"second{ending}") if row[1:3] == new[0][1:3]]
    assert marks == ["no"]


def test_every_given_answer_stays_and_new_ones_are_marked(answer_model, tmp_path):
    given = write_sets(tmp_path / "given", NEW_SETS[:5], weights=False, most=2)
    for count in (1, 4):
        generator = AnswerGenerator(answer_model, count=count, threads=1)
        generator.generate_file(given, tmp_path / "out.jsonl", given=True)
        lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
        for line, (_, answers) in zip(lines, NEW_SETS, strict=False):
            found = json.loads(line)["answers"]
            assert [each["text"] for each in found if not each["new"]] == list(answers[:2])
            assert len(found) == max(count, 2)


@pytest.mark.parametrize("header", ["", "Spanish\n", "prompt\n"])
def test_a_table_of_prompts_alone_gives_a_set_for_each(answer_model, tmp_path, header):
    (tmp_path / "in.csv").write_text(f'{header}Hola.\n"Sí, mi madre."\n', encoding="utf-8")
    AnswerGenerator(answer_model, threads=1).generate_file(tmp_path / "in.csv", tmp_path / "a.csv")
    assert accepted(tmp_path / "a.csv") == {"Hola.": [], "Sí, mi madre.": []}


def test_an_interrupted_run_goes_on_and_another_is_refused(tmp_path, monkeypatch, capsys):
    rows = [["Spanish", "English"], *([p, each] for p, answers in SETS[:25] for each in answers)]
    gold, out = write_table(tmp_path / "gold.xlsx", rows), tmp_path / "model"
    bitext = write_pairs(tmp_path / "pairs.tsv", [PAIRS[0], *PAIRS[500:520]])
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.answers.train.train_part", 1)
        with pytest.raises(KeyboardInterrupt):
            train_answers(gold, out, bitext=bitext, overwrite=True)
    assert "Left out of --bitext: 1 pair" in capsys.readouterr().err
    trained = (out / "weights.safetensors").stat().st_mtime_ns
    assert "each held out" in train_answers(gold, out, bitext=bitext, overwrite=True).summary
    assert (out / "weights.safetensors").stat().st_mtime_ns == trained
    with pytest.raises(InputError, match="weights True then, False now"):
        train_answers(gold, out, bitext=bitext, weights=False)


@pytest.mark.parametrize(
    ("sets", "problem"),
    [(SETS[:5], "only 5 prompts"), ([(s, [t]) for s, t in PAIRS[:30]], "several")],
)
def test_too_little_to_learn_from_is_refused(tmp_path, sets, problem):
    with pytest.raises(InputError, match=problem):
        train_answers(write_sets(tmp_path / "gold", sets), tmp_path / "model")


@pytest.mark.parametrize("name", ["answers.json", "counts.json.gz", "arrays.safetensors"])
def test_a_half_copied_part_is_reported(answer_model, tmp_path, name):
    file = shutil.copytree(answer_model, tmp_path / "copy") / "answers" / name
    file.write_bytes(file.read_bytes()[:50])
    with pytest.raises(InputError, match="is damaged"):
        AnswerGenerator(tmp_path / "copy")


@pytest.mark.parametrize("stored", sorted(STORED.iterdir()), ids=lambda path: path.name)
def test_a_part_of_each_format_version_still_rewords(stored, tmp_path):
    """Each was trained on the synthetic phrasebook when its format was current. Never edit one."""
    folder = ModelFolder(shutil.copytree(UNTAUGHT, tmp_path / "model"))
    shutil.copytree(stored, folder.path / "answers")
    folder.add_part("answers")
    for start in ("paraphrase_only", "given"):
        assert f1(folder.path, tmp_path, **{start: True}) > f1(None, tmp_path) + 5
