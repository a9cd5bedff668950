import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from manyways import AnswerChecker, InputError
from tests.answers.course import COURSE, LONG, WIDE, read_table, write_table
from tests.server.conftest import connected
from tests.support import run, serving

WINDOW, APPLE, COFFEE = COURSE
ATTEMPTS = ["abro a janela", "Sim, ela tem uma maça.", "Voce gosta de cafe?"]
VERDICTS = ["right", "wrong", "slip"]


def graded(language, accepted, typed):
    return AnswerChecker({"p": [accepted]}, target_language=language).check("p", typed)


@pytest.fixture
def course(tmp_path):
    return write_table(tmp_path / "course.csv", [["prompt", "answer 1", "answer 2", ""], *WIDE])


@pytest.mark.parametrize(
    ("language", "accepted", "typed"),
    [
        ("pt", "Sim, você está aí?", " sim  VOCÊ está\xa0aí"),
        ("pt", "Chamo-me João.", unicodedata.normalize("NFD", "Chamo me João!")),
        ("en", "I can't say “no”.", "i can’t say 'no'"),
        ("es", "¿Qué pasa?", "Qué pasa?"),
        ("tr", "Işık İzmir'de.", "ışık izmir'de"),
        ("ro", "Și tu.", "Şi tu."),
        ("ja", "私は3歳です。", "私は ３歳 です"),
        ("ko", "물을 마셔요.", unicodedata.normalize("NFD", "물을 마셔요")),
        ("ar", "كَتَبَ الوَلَدُ.", "كتب الولد"),
    ],
)
def test_case_punctuation_and_ways_to_type_a_letter_are_right(language, accepted, typed):
    assert graded(language, accepted, typed).verdict == "right"


@pytest.mark.parametrize(
    ("language", "accepted", "typed", "kinds"),
    [
        ("pt", "Você não tem irmã.", "Voce nao tem irma.", ["accent"] * 3),
        ("pt", "Eu também vou.", "Eu tambêm vou.", ["accent"]),
        ("pt", "O cachorro dorme.", "O cachoro dorme.", ["typo"]),
        ("pt", "Abro a janela.", "Abro a janeal.", ["typo"]),
        ("pt", "Abro a janela.", "Abro ajanela.", ["spacing"]),
        ("en", "It isn't here.", "It isnt here.", ["spacing"]),
        ("en", "I see the house.", "I see the hosue.", ["typo"]),
        ("lg", "Nsoma ekitabo.", "Nsoma ektiabo.", ["typo"]),
    ],
)
def test_what_can_only_be_the_accepted_answer_is_a_slip(language, accepted, typed, kinds):
    grade = graded(language, accepted, typed)
    assert (grade.verdict, [each.kind for each in grade.differences]) == ("slip", kinds)


@pytest.mark.parametrize(
    ("language", "accepted", "typed"),
    [
        ("pt", "Amo a avó.", "Amo a avô."),
        ("pt", "Amo meu país.", "Amo meu pais."),
        ("pt", "Ele é alto.", "Ele e alto."),
        ("pt", "Ele pôde vir.", "Ele pode vir."),
        ("pt", "Vejo o gato.", "Vejo o pato."),
        ("pt", "Ela tem filhos.", "Ela tem filhas."),
        ("pt", "Vejo o carro.", "Vejo o caro."),
        ("pt", "Tenho uma irmã.", "Tenho uma irmao."),
        ("pt", "Ela não come.", "Ela come."),
        ("pt", "Ela come.", "Ela come?"),
        ("pt", "Eu vejo a Mariana.", "Eu vejo a Mariano."),
        ("pt", "Custa 1,50 €.", "Custa 150 €."),
        ("pt", "Custa 5 €.", "Custa 5 $."),
        ("pt", "Faz -5 graus.", "Faz 5 graus."),
        ("pt", "Porque sim.", "Por que sim."),
        ("pt", "O cachorro abre janelas.", "O cachoro abre janlas."),
        ("pt", "Ela come.", ""),
        ("en", "We're here.", "Were here."),
        ("en", "It is typical.", "It is atypical."),
        ("en", "It came from here.", "It came form here."),
        ("ko", "물을 마셔요.", "불을 마셔요."),
        ("ko", "저는 학교에 갑니다.", "저는 학교에 갔니다."),
        ("ko", "아버지가 방에 가신다.", "아버지 가방에 가신다."),
        ("ja", "これはかぎです。", "これはかきです。"),
        ("zh", "我想买一本书。", "我想卖一本书。"),
        ("hi", "वह काम करता है।", "वह कम करता है।"),
        ("th", "บ้านอยู่ใกล้", "บ้านอยู่ไกล"),
        ("ar", "كَتَبَ", "كُتِبَ"),
        ("vi", "Đây là bàn.", "Đây là ban."),
        ("yo", "Mo ra ọkọ̀.", "Mo ra ọkọ."),
        ("lg", "Ayagala okubba.", "Ayagala okuba."),
        ("zu", "Ngiyabonga kakhulu.", "Siyabonga kakhulu."),
        ("haw", "E ʻai.", "E ai."),
    ],
)
def test_a_slip_never_hides_another_meaning(language, accepted, typed):
    grade = graded(language, accepted, typed)
    assert (grade.verdict, grade.nearest) == ("wrong", accepted)


def test_the_course_and_a_word_list_show_what_is_a_word(tmp_path):
    sets = {"a": ["Nsoma ekitabo."], "b": ["Ektiabo."]}
    assert AnswerChecker(sets, target_language="lg").check("a", "Nsoma ektiabo").verdict == "wrong"
    (tmp_path / "words").write_text("Ekitabo, ekitalo\nnsoma\n")
    checker = AnswerChecker({"a": sets["a"]}, words=tmp_path / "words")
    assert checker.check("a", "Nsoma ekitsbo").verdict == "slip"
    assert checker.check("a", "Nsoma ekitalo").differences[0].kind == "another word"


def test_an_answer_that_the_reviewer_rejected_is_no_slip(tmp_path):
    rows = [["en", "pt", "keep"], ["p", "Eu também vou.", "yes"], ["p", "Eu tambem vou.", "no"]]
    checker = AnswerChecker(write_table(tmp_path / "a.csv", rows))
    assert checker.check("p", "eu tambem vou").verdict == "wrong"
    assert checker.check("p", "eu também vou").verdict == "right"


@given(st.text(max_size=12), st.text("aé 1,'한?", min_size=1, max_size=8).filter(str.strip))
def test_any_answer_gets_a_grade_and_an_accepted_one_is_right(typed, accepted):
    checker = AnswerChecker({"p": ["Um.", accepted]}, target_language="lg")
    assert checker.check("p", typed).nearest in ("Um.", " ".join(accepted.split()))
    assert checker.check("p", accepted).verdict == "right"


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(ATTEMPTS),
        "".join(f"{p}\t{a}\n" for p, a in zip(COURSE, ATTEMPTS, strict=True)),
        "".join(f'"{p.lower()}","{a}"\n' for p, a in zip(COURSE, ATTEMPTS, strict=True)),
        "".join(f"p{n}|{p}\n{ATTEMPTS[n - 1]}\n\n" for n, p in enumerate(COURSE, 1)),
        "".join(f"p{n}|{a}\n" for n, a in enumerate(ATTEMPTS, 1)),
        "id;Student answer\n" + "".join(f"P{n};{a}\n" for n, a in enumerate(ATTEMPTS, 1)),
        "".join(f"p{n}\t{a}\n" for n, a in enumerate(ATTEMPTS, 1)),
    ],
)
def test_a_learners_file_names_its_exercises_by_prompt_id_or_order(tmp_path, text):
    rows = [["id", "en", "pt"], *([f"p{list(COURSE).index(row[0]) + 1}", *row] for row in LONG)]
    (tmp_path / "learner").write_text(text, encoding="utf-8")
    checker = AnswerChecker(write_table(tmp_path / "course.xlsx", rows))
    checker.check_file(tmp_path / "learner", tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == VERDICTS


def test_a_class_sheet_comes_back_graded_with_its_other_columns(course, tmp_path):
    rows = [["Name", "Question", "Answer"], ["Ana", WINDOW, "- Abro"], ["Bo", WINDOW, ""]]
    AnswerChecker(course).check_file(write_table(tmp_path / "class.xlsx", rows), tmp_path / "o.csv")
    header, *found = read_table(tmp_path / "o.csv")
    shown = [[row[header.index(key)] for key in ("Name", "answer", "verdict")] for row in found]
    assert shown == [["Ana", "'- Abro", "wrong"], ["Bo", "", "wrong"]]


def test_an_unknown_exercise_is_named_and_the_sets_are_never_overwritten(course, tmp_path):
    learner = write_table(tmp_path / "a.csv", [["prompt", "answer"], ["I open a window.", "Abro."]])
    with pytest.raises(InputError, match=f"a.csv, line 2: .* Did you mean '{WINDOW}'"):
        AnswerChecker(course).check_file(learner, "-")
    with pytest.raises(InputError, match="overwrite the input"):
        AnswerChecker(course).check_file(learner, course)


@pytest.mark.parametrize("text", ["", "prompt,answer\n"])
def test_a_learners_file_without_answers_is_refused(course, tmp_path, text):
    (tmp_path / "class.csv").write_text(text)
    with pytest.raises(InputError, match="holds no answers"):
        AnswerChecker(course).check_file(tmp_path / "class.csv", tmp_path / "graded.csv")
    assert not (tmp_path / "graded.csv").exists()


def test_the_command_detects_the_language_and_explains_a_slip(course):
    done = run("answers", "check", course, "--prompt", WINDOW, "--json", stdin=b"Abro a janla\n")
    assert json.loads(done.stdout) == {
        "line": 1,
        "id": "",
        "prompt": WINDOW,
        "answer": "Abro a janla",
        "verdict": "slip",
        "nearest": "Abro a janela.",
        "differences": [{"kind": "typo", "typed": "janla", "expected": "janela"}],
    }
    assert "0 right, 1 slip, 0 wrong" in done.stderr


def test_a_server_grades_by_its_sets_or_by_those_in_the_request(course):
    with serving("--answers", course) as (_, url), connected(url) as client:
        reply = client.post("/check", data={"prompt": COFFEE, "q": "Voce gosta de cafe"}).json()
        assert (reply["verdict"], reply["nearest"]) == ("slip", COURSE[COFFEE][0])
        asked = {"accepted": ["Amo a avó."], "target": "pt", "q": "Amo a avô."}
        assert client.post("/check", json=asked).json()["verdict"] == "wrong"
        assert client.post("/check", json={"prompt": "?", "q": "a"}).status_code == 400
        assert client.post("/check", json={"prompt": APPLE, "q": "a" * 1001}).status_code == 400
        foreign = {"Origin": "https://other.example"}
        assert client.post("/check", json=asked, headers=foreign).status_code == 403
        assert "/check" in client.get("/").text
