import pytest
import sentencex

from manyways.text.sentences import learn_abbreviations, sentence_spans


def sentences(text, language, abbreviations=()):
    return [text[start:end] for start, end in sentence_spans(text, language, abbreviations)]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ['He said, "I am tired.', "I want to sleep.", 'Please go home."', "I went."]),
        ("en", ['"Go!" he said.', "(Yes.", "No.)", "So am I.", "Dr. Li came at 5 p.m. today."]),
        ("en", ["The low is -8°C.", "Expect rain from C. Smith."]),
        ("km", ["ទឹកត្រជាក់។", "ទ្វារបើក។", "មកទីនេះ។"]),
        ("hy", ["Ես տանն եմ:", "Դու որտե՞ղ ես:", "Արի այստեղ։"]),
        ("hi", ["मैं घर हूँ |", "तुम कहाँ हो|", "ठीक है।"]),
        ("am", ["ሰላም ነው::", "እንዴት ነህ፧", "ደህና ነኝ።"]),
        ("th", ["ฉันชอบกินข้าวมาก", "เขาไปโรงเรียน", "วันนี้อากาศดีมาก"]),
        ("el", ["Τι κάνεις;", "Καλά."]),
        ("id", ["Dia tinggal di Jl. Melati.", "Harganya Rp. 5.000 saja."]),
        ("id", ["Saya bertemu orang !Xun di pasar."]),
        ("fr", ["M. Roux dort.", "« Il dort. »", "Il vient !", "Oui."]),
        ("de", ["Am 3. Oktober kam z. B. Maier.", "Er ging."]),
    ],
)
def test_sentences_end_where_people_end_them(language, expected):
    assert sentences(" ".join(expected), language) == expected


def test_a_corpus_shows_its_abbreviations():
    learnt = learn_abbreviations(["Kata Ibu. Ya.", "Ibu tidur.", *["Dia di Kab. Bogor."] * 3])
    assert learnt == {"Kab"}
    text = "Saya dari Kab. Garut. Dia tidak."
    assert (len(sentences(text, "id")), len(sentences(text, "id", learnt))) == (3, 2)


@pytest.mark.parametrize("unit", ["«1! ", "«a. ", "(1. "])
def test_each_end_of_a_long_line_is_judged_by_its_neighbours_alone(monkeypatch, unit):
    real, lengths = sentencex.segment, [0]
    monkeypatch.setattr(sentencex, "segment", lambda a, b: lengths.append(len(b)) or real(a, b))
    text = unit * 20_000
    assert " ".join(sentences(text, "en")) == text.strip()
    assert max(lengths) < 50
