import json
import shutil
from pathlib import Path

import ctranslate2
import pytest

import manyways
from manyways import InputError
from manyways.models.folder import ModelFolder
from manyways.networks.conversion import write_runtime
from manyways.networks.storage import load_network
from tests.support import PAIRS, PHRASES, interrupt_call, train_micro, write_pairs

STORED = Path(__file__).parents[1] / "networks" / "stored" / "format-1"
ENGLISH = {"source_language": "en", "target_language": "en", "threads": 1}
PARAPHRASES = [
    (phrase.english[0], phrase.english[-1]) for phrase in PHRASES if len(phrase.english) > 1
]


def test_a_fine_tuned_network_learns_resumes_and_teaches(
    hugging_face_folder, tmp_path, monkeypatch
):
    def fine_tune(name):
        recipe = {"learning_rate": 0.01, "validate_every": 5, "freeze_embeddings": False}
        recipe |= {"guided_alignment": 0.1, "dropout": 0.05}
        options = {"init": hugging_face_folder, "epochs": 3, "recipe": recipe}
        return ModelFolder(manyways.train(corpus, **ENGLISH, out=tmp_path / name, **options).model)

    corpus = write_pairs(tmp_path / "pairs.tsv", PARAPHRASES[:200])
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.training.optimiser.Optimiser.step", 8)
        with pytest.raises(KeyboardInterrupt):
            fine_tune("stopped")
    teacher, resumed = fine_tune("whole"), fine_tune("stopped")
    assert resumed.weights_file.read_bytes() == teacher.weights_file.read_bytes()
    history = teacher.manifest.outcome.history
    assert history[-1].loss < history[0].loss - 0.5

    # A student that reads only the teacher's paths learns only what the teacher writes.
    bitext = write_pairs(tmp_path / "bitext.tsv", PAIRS[:60])
    for mode, shared in (("bank", False), ("exact", True)):
        recipe = {"share_teacher_vocabulary": shared, "validate_every": 2}
        recipe |= {"smrt_probability": 1.0, "smrt_faithful_only": False}
        student = train_micro(
            bitext, tmp_path / mode, paraphraser=teacher.path, smrt=mode, recipe=recipe, epochs=4
        )
        history = ModelFolder(student.model).manifest.outcome.history
        assert history[-1].loss < history[0].loss - 0.2


def test_a_pretrained_network_of_format_1_opens_and_its_run_goes_on(tmp_path):
    stored = shutil.copytree(STORED, tmp_path / "stored")
    finished, unfinished = ModelFolder.open(stored / "finished"), ModelFolder(stored / "unfinished")
    network = load_network(finished).eval()
    write_runtime(network, tmp_path, "int8")
    pieces = [[network.vocabularies.source.pieces[n] for n in range(3, 12)]]
    old, new = (
        ctranslate2.Translator(str(runtime)).score_batch(pieces, pieces)[0].log_probs
        for runtime in (finished.runtime_folder, tmp_path)
    )
    assert new == pytest.approx(old, abs=1e-3)

    expected = json.loads((stored / "expected.json").read_bytes())
    corpus = write_pairs(tmp_path / "pairs.tsv", PAIRS[:100])
    manyways.train(corpus, init=finished.path, out=unfinished.path, **expected["options"])
    losses = [point.loss for point in ModelFolder(unfinished.path).manifest.outcome.history]
    assert losses == pytest.approx(expected["losses"], rel=1e-3)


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
