from pathlib import Path

import manyways
from manyways.corpus.pairs import Corpus, Texts
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.models.text_profile import profile_of
from tests.support import PAIRS, train_micro, write_pairs

PLAIN = [(source, f"It's so: {target}") for source, target in PAIRS[:200]]


def typeset(text):
    return text.replace("'", "’").replace(" ", "\u00a0", 1).replace("er", "e\u00adr")


TYPESET = [(typeset(source), typeset(target)) for source, target in PLAIN]


def test_however_the_texts_were_typed_each_model_learns_the_same(tmp_path):
    def train(name, pairs):
        options = {"valid": Corpus.of(pairs[100:120]), "words": Corpus.of(pairs[120:125])}
        options["mono"] = Texts.of(target for _, target in pairs[125:])
        return ModelFolder(train_micro(Corpus.of(pairs[:100]), tmp_path / name, **options).model)

    plain, curly = train("plain", PLAIN), train("curly", TYPESET)
    assert curly.fingerprint == plain.fingerprint
    assert curly.other_direction.fingerprint == plain.other_direction.fingerprint
    assert list(read_pairs(curly, "validation")) == PLAIN[100:120]
    assert curly.manifest.outcome.chrf == plain.manifest.outcome.chrf
    there, back = profile_of(curly), profile_of(curly.other_direction)
    assert back.source.typography == there.target.typography != profile_of(plain).target.typography
    assert back.source.lexicon.known.tolist() == there.target.lexicon.known.tolist()


def test_the_habits_pass_to_the_other_direction_to_a_continued_model_and_to_a_student(tmp_path):
    first = train_micro(Corpus.of(TYPESET), tmp_path / "first", both_directions=True).model
    options = {"source_language": "es", "target_language": "en", "epochs": 1, "threads": 1}
    corrections = write_pairs(tmp_path / "new.tsv", [(PLAIN[0][0], "Quite so."), *PAIRS[300:305]])
    second = manyways.train(corrections, out=tmp_path / "second", init=first, **options).model
    Path(text := tmp_path / "text").write_text("".join(f"{s}\n" for s, _ in PAIRS[:30]), "utf-8")
    student = manyways.distill(second, text, out=tmp_path / "student", **options).model
    habits = profile_of(ModelFolder(first)).target.typography
    assert profile_of(ModelFolder(first / "reverse")).source.typography == habits
    for later in map(ModelFolder, (second, student)):
        assert later.profile_file.exists()
        assert profile_of(later).target.typography == habits
    kept = [target for source, target in read_pairs(ModelFolder(second)) if source == PLAIN[0][0]]
    assert kept == ["Quite so."]
