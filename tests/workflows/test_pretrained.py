import pytest

import manyways
from manyways import InputError, Translator
from manyways.models.folder import ModelFolder
from tests.support import PAIRS, PHRASES, train_micro, write_pairs

ENGLISH = {"source_language": "en", "target_language": "en", "threads": 1}
PARAPHRASES = [
    (phrase.english[0], phrase.english[-1]) for phrase in PHRASES if len(phrase.english) > 1
]


def test_a_fine_tuned_network_learns_resumes_and_teaches(hugging_face_folder, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", PARAPHRASES[:200])
    recipe = {"learning_rate": 0.01, "validate_every": 5, "freeze_embeddings": False}
    first = manyways.train(
        corpus, **ENGLISH, out=tmp_path / "1", init=hugging_face_folder, epochs=3, recipe=recipe
    )
    manyways.train(corpus, **ENGLISH, out=tmp_path / "2", init=first.model, epochs=1)
    history, later = (ModelFolder(tmp_path / name).manifest.outcome.history for name in "12")
    assert later[-1].loss < history[-1].loss < history[0].loss - 0.5

    assert Translator(first.model).translate("hello")
    bitext = write_pairs(tmp_path / "bitext.tsv", PAIRS[:30])
    for mode, shared in (("bank", False), ("exact", True)):
        recipe = {"share_teacher_vocabulary": shared}
        student = train_micro(
            bitext, tmp_path / mode, paraphraser=first.model, smrt=mode, recipe=recipe
        )
        assert Translator(student.model).translate("hola")


def test_a_folder_with_another_kind_of_model_is_refused(small_corpus, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match="'bert' model"):
        manyways.train(small_corpus, **ENGLISH, out=tmp_path / "out", init=tmp_path)


def test_flan_t5_becomes_a_paraphraser(tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", PARAPHRASES[:60])
    options = ENGLISH | {"epochs": 2, "recipe": {"batch_tokens": 100}}
    try:
        result = manyways.train(
            corpus, out=tmp_path / "model", init="google/flan-t5-small", **options
        )
    except InputError as error:
        if "could not be loaded from Hugging Face" not in str(error):
            raise
        pytest.skip("google/flan-t5-small cannot be downloaded")
    (samples,) = manyways.paraphrase(result.model, "My mother is looking for a map.", samples=8)
    assert sum("map" in sample for sample in samples) >= 6
    assert result.chrf > 50
