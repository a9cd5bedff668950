import json
import shutil
from xml.etree import ElementTree

import pytest
import torch
from safetensors.torch import load_file

import manyways
from manyways import InputError, Translator
from manyways.corpus.pairs import Corpus
from manyways.models.folder import ModelFolder
from manyways.networks.storage import load_network
from manyways.training.distributed import SINGLE_PROCESS
from manyways.training.hardware import Hardware
from manyways.training.learner import Learner
from manyways.workflows.defaults import Workload, recipe_from_scratch
from manyways.workflows.preparation import references_of
from tests.support import PAIRS, UNSEEN, train_micro, write_pairs


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_run_ends_with_scores_samples_a_card_and_a_curve(small_corpus, tmp_path):
    result = train_micro(small_corpus, tmp_path / "model", recipe={"validate_every": 2})
    assert f"BLEU {result.bleu:.1f}, chrF {result.chrf:.1f}" in result.summary
    assert "Not usable yet" in result.summary
    assert result.summary.count("  reference  ") == 3
    assert "es to en" in (result.model / "README.md").read_text(encoding="utf-8")
    manifest = json.loads((result.model / "model.json").read_bytes())
    assert manifest["outcome"]["training_pairs"] + manifest["outcome"]["validation_pairs"] == 150
    lines = ElementTree.parse(result.model / "learning-curve.svg").findall("{*}polyline")
    points = len(manifest["outcome"]["history"])
    assert [len(line.get("points").split()) for line in lines] == [points, points]


def test_a_finished_run_says_so_and_changes_nothing(small_corpus, tmp_path, capsys):
    first, before = train_micro(small_corpus, tmp_path), files_of(tmp_path)
    assert train_micro(small_corpus, tmp_path, threads=2, seed=1) == first
    assert "already finished" in capsys.readouterr().err
    assert files_of(tmp_path) == before


def test_another_run_is_refused_unless_it_may_overwrite(small_corpus, tmp_path):
    out, other = tmp_path / "model", write_pairs(tmp_path / "other.tsv", PAIRS[:99])
    train_micro(small_corpus, out)
    (out / "notes.txt").write_text("mine")
    before = files_of(out)
    with pytest.raises(InputError, match="other training data"):
        train_micro(other, out)
    with pytest.raises(InputError, match="epochs 1 then, 2 now"):
        train_micro(small_corpus, out, epochs=2)
    with pytest.raises(InputError, match="no file"):
        train_micro(tmp_path / "missing", out, overwrite=True)
    assert files_of(out) == before
    summary = train_micro(other, out, overwrite=True).summary
    assert "Trained on 90 pairs" in summary
    assert "(1 epoch)" in summary
    assert (out / "notes.txt").read_text() == "mine"


def test_a_folder_of_other_files_is_never_written_to(small_corpus, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(InputError, match="not a model folder"):
        train_micro(small_corpus, tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("content", ['{"format": "layers-model"}', '{"format_version": 1}', "\0"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_another_programs_model_is_never_written_to(small_corpus, tmp_path, content, overwrite):
    (tmp_path / "model.json").write_text(content)
    (tmp_path / "README.md").write_text("mine")
    before = files_of(tmp_path)
    with pytest.raises(InputError, match="not a model folder"):
        train_micro(small_corpus, tmp_path, overwrite=overwrite)
    assert files_of(tmp_path) == before


def test_a_refused_run_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="only 2 pairs"):
        train_micro(write_pairs(tmp_path / "two.tsv", PAIRS[:2]), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_pairs_in_a_list_or_a_data_frame_give_the_model_of_their_file(small_corpus, tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(PAIRS, columns=["Spanish", "English"]).iloc[:, ::-1]
    given = {
        "file": (small_corpus, write_pairs(tmp_path / "valid.tsv", PAIRS[150:160])),
        "list": (PAIRS[:150], iter(PAIRS[150:160])),
        "frame": (frame[:150], frame[150:160]),
    }
    models = [train_micro(a, tmp_path / name, valid=b).model for name, (a, b) in given.items()]
    assert len({ModelFolder(model).fingerprint for model in models}) == 1


@pytest.mark.parametrize("parent", [None, "none"])
def test_a_handful_of_pairs_trains_with_the_defaults(parent, tmp_path):
    corpus = write_pairs(tmp_path / "few.tsv", PAIRS[:6])
    result = manyways.train(
        corpus,
        source_language="es",
        target_language="en",
        out=tmp_path / "m",
        epochs=2,
        parent=parent,
    )
    assert Translator(result.model).translate("hola")


def test_a_loss_that_is_not_finite_stops_with_advice_and_keeps_a_good_model(small_corpus, tmp_path):
    # Decay this strong multiplies the weights by a growing negative factor at each update.
    exploding = {"weight_decay": 1e5, "warmup_updates": 100, "validate_every": 1, "patience": 999}
    with pytest.raises(InputError, match=r"not finite.*last good model.*learning_rate below"):
        train_micro(small_corpus, tmp_path, epochs=50, recipe=exploding)
    assert all(
        weight.isfinite().all() for weight in load_file(tmp_path / "weights.safetensors").values()
    )
    assert Translator(tmp_path).translate("hola")


def test_training_stops_early_and_keeps_the_best_weights(tmp_path):
    # Validation pairs that contradict the training pairs get worse as the model learns.
    contrary = [(source, target[::-1]) for source, target in UNSEEN[:20]]
    corpus, valid = (
        write_pairs(tmp_path / "t.tsv", PAIRS[:40]),
        write_pairs(tmp_path / "v.tsv", contrary),
    )
    recipe = {"validate_every": 5, "patience": 3}
    train_micro(corpus, tmp_path / "model", valid=valid, epochs=500, recipe=recipe)
    outcome = ModelFolder(tmp_path / "model").manifest.outcome
    assert outcome.stopped_by == "plateau"
    assert outcome.validation_loss <= min(point.loss for point in outcome.history)


def test_the_last_weights_are_kept_when_they_have_only_grown_too_sure(tmp_path):
    recipe = {"validate_every": 10, "label_smoothing": 0.0, "dropout": 0.0, "word_swapping": 0.0}
    # References with a word that training never shows, as real ones have.
    valid = [(source, f"{target} Indeed.") for source, target in UNSEEN[:30]]
    train_micro(PAIRS[:1200:30], tmp_path, valid=valid, epochs=110, recipe=recipe)
    outcome = ModelFolder(tmp_path).manifest.outcome
    assert outcome.history[-1].loss > 1.1 * min(point.loss for point in outcome.history)
    assert outcome.validation_loss == outcome.history[-1].loss


def test_the_average_of_noisy_checkpoints_is_published_when_it_is_better(small_corpus, tmp_path):
    noisy = {
        "schedule": "inverse_sqrt",
        "learning_rate": 0.03,
        "batch_tokens": 100,
        "validate_every": 4,
    }
    train_micro(small_corpus, tmp_path, epochs=4, recipe=noisy)
    outcome = ModelFolder(tmp_path).manifest.outcome
    assert outcome.averaged_checkpoints > 1
    assert outcome.validation_loss < min(point.loss for point in outcome.history)


def test_a_time_budget_ends_the_run(small_corpus, tmp_path):
    train_micro(small_corpus, tmp_path, epochs=10**6, minutes=0.03, recipe={"patience": 10**6})
    assert ModelFolder(tmp_path).manifest.outcome.stopped_by == "minutes"


def test_bfloat16_learns_like_float32(small_corpus, tmp_path):
    losses = []
    for precision in ("float32", "bfloat16"):
        train_micro(small_corpus, tmp_path / precision, epochs=4, recipe={"precision": precision})
        losses.append(ModelFolder(tmp_path / precision).manifest.outcome.validation_loss)
    assert losses[0] != losses[1] == pytest.approx(losses[0], rel=0.05)
    assert {w.dtype for w in load_file(tmp_path / "bfloat16/weights.safetensors").values()} == {
        torch.float32
    }


def test_fine_tuning_learns_the_new_and_leaves_the_earlier_model(translator_folder, tmp_path):
    earlier = shutil.copytree(translator_folder, tmp_path / "earlier")
    before = files_of(earlier)
    pairs = [(source, target.replace("mother", "sister")) for source, target in PAIRS[:400]]
    recipe = {"learning_rate": 3e-3, "earlier_ratio": 0}
    tuned = train_micro(
        write_pairs(tmp_path / "new.tsv", pairs),
        tmp_path / "tuned",
        init=earlier,
        epochs=5,
        recipe=recipe,
    )
    assert (
        Translator(tuned.model).translate("Mi madre busca un mapa.")
        == "My sister is looking for a map."
    )
    assert files_of(earlier) == before
    with pytest.raises(InputError, match="width comes from that model"):
        train_micro(tmp_path / "new.tsv", tmp_path / "wider", init=earlier, recipe={"width": 64})
    with pytest.raises(InputError, match="holds the model given as --init"):
        train_micro(tmp_path / "new.tsv", earlier, init=earlier, overwrite=True)


@pytest.mark.parametrize("shared", [False, True], ids=["bridged", "shared"])
@pytest.mark.parametrize("mode", ["bank", "exact"])
def test_a_student_learns_its_teachers_wordings(
    small_corpus, paraphraser_folder, tmp_path, mode, shared
):
    recipe = {"share_teacher_vocabulary": shared, "smrt_probability": 0.9, "batch_tokens": 200}
    student = train_micro(
        small_corpus, tmp_path, paraphraser=paraphraser_folder, smrt=mode, epochs=20, recipe=recipe
    )
    translations = " ".join(Translator(student.model).translate([source for source, _ in UNSEEN]))
    assert "will go to" not in small_corpus.read_text(encoding="utf-8")
    assert "will go to" in translations


def test_a_translator_is_refused_as_a_paraphraser(small_corpus, translator_folder, tmp_path):
    with pytest.raises(InputError, match="--from en --to en"):
        train_micro(small_corpus, tmp_path, paraphraser=translator_folder)


def test_the_paper_size_is_the_published_recipe(small_corpus, paraphraser_folder, tmp_path):
    languages = {"source_language": "es", "target_language": "en"}
    few = write_pairs(tmp_path / "few.tsv", PAIRS[:10])
    manyways.train(
        few, **languages, out=tmp_path / "m", size="paper", paraphraser=paraphraser_folder, epochs=1
    )
    folder = ModelFolder(tmp_path / "m")
    assert (
        folder.vocabularies.target.stored
        == ModelFolder(paraphraser_folder).vocabularies.target.stored
    )
    recipe = recipe_from_scratch(
        Workload(Corpus.of(PAIRS), Hardware.choose("cpu", 1), {"size": "paper"})
    )
    assert folder.recipe == recipe.model_copy(update={"epochs": 1})
    assert (recipe.encoder_layers, recipe.decoder_layers, recipe.heads) == (5, 5, 2)
    assert (recipe.width, recipe.feed_forward_width, recipe.vocabulary_size) == (512, 2048, 4000)
    assert (recipe.dropout, recipe.attention_dropout, recipe.activation_dropout) == (0.4, 0.2, 0.2)
    assert (recipe.label_smoothing, recipe.weight_decay, recipe.learning_rate) == (0.2, 1e-4, 1e-3)
    assert (recipe.warmup_updates, recipe.batch_tokens, recipe.epochs) == (4000, 16_000, 200)
    assert (recipe.smrt, recipe.smrt_top_k, recipe.smrt_temperature) == ("exact", 100, 1)
    assert (recipe.beam, recipe.length_penalty, recipe.smrt_probability) == (5, 1.2, 0.5)


def test_accuracy_counts_the_pieces_that_are_guessed_right(translator_folder):
    folder = ModelFolder(translator_folder)
    learner, (sources, targets) = (
        Learner(load_network(folder), SINGLE_PROCESS),
        zip(*UNSEEN, strict=True),
    )
    right, mismatched = (
        learner.accuracy(references_of(Corpus.of(pairs), folder.vocabularies, folder.recipe))
        for pairs in (UNSEEN, zip(sources, reversed(targets), strict=True))
    )
    assert 1 >= right > 0.95 > mismatched + 0.1
