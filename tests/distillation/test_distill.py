import copy
import shutil

import numpy as np
import pytest
import torch

import manyways
from manyways import InputError, Translator, score
from manyways.corpus.pairs import Corpus
from manyways.distillation import shortlist
from manyways.distillation.steps import step_folder
from manyways.distillation.student import Limits, first_student, fitting_batch
from manyways.models.folder import ModelFolder
from manyways.models.kept_pairs import read_pairs
from manyways.models.trimmed_vocabulary import TrimmedVocabulary
from manyways.networks.hugging_face import load_hugging_face
from manyways.networks.layers import FeedForward, SelfAttention
from manyways.networks.pruning import branches_of, pruned
from manyways.networks.resizing import with_layers
from manyways.networks.storage import load_network
from manyways.text.languages import LanguagePair
from manyways.training.soft_targets import SoftTargets, WithSoftTargets
from manyways.workflows import machine_translations
from manyways.workflows.preparation import references_of
from manyways.workflows.report import summary
from tests.hugging_face import write_random_model
from tests.networks.test_hugging_face_export import assert_computes_the_same
from tests.networks.test_networks import check_runtime
from tests.support import PAIRS, UNSEEN, dense, interrupt_call, run, write_pairs, write_recipe

LANGUAGES = {"source_language": "es", "target_language": "en"}
SHAPE = {"decoder_layers": 1, "feed_forward_width": 48}
SOURCES, REFERENCES = (list(side) for side in zip(*UNSEEN, strict=True))
CORPUS = Corpus.of(PAIRS[:300])


def write_text(path, count):
    path.write_text("".join(f"{source}\n" for source, _ in PAIRS[:count]), encoding="utf-8")
    return path


def test_the_command_makes_a_smaller_student_that_translates(translator_folder, tmp_path):
    files = write_text(tmp_path / "text", 1000), write_pairs(tmp_path / "valid.tsv", UNSEEN)
    options = [
        "--recipe",
        write_recipe(tmp_path / "r", SHAPE | {"learning_rate": 0.005}),
        "--epochs",
        6,
    ]
    options += ["--from", "es", "--to", "en", "--out", tmp_path / "student", "--valid", files[1]]
    table = run("distill", translator_folder, files[0], *options).stdout.splitlines()
    teacher, student = (
        [float(x.replace(",", "")) for x in row.split("|")[2:-1]] for row in table[2:4]
    )
    assert student[0] > 0.7 * teacher[0] > 55
    sizes = [ModelFolder(path).runtime_bytes for path in (tmp_path / "student", translator_folder)]
    assert sizes[0] < sizes[1]
    assert {path.name for path in (tmp_path / "student").glob(".*")} <= {".lock"}


@pytest.mark.parametrize(
    ("place", "call"),
    [
        ("workflows.machine_translations.write_file", 2),
        ("distillation.steps.write_weights", 1),
        ("training.optimiser.Optimiser.step", 3),
        ("distillation.distill.shortlist_by_alignment", 1),
    ],
)
def test_each_stage_goes_on_to_the_same_weights(
    translator_folder, tmp_path, monkeypatch, empty_cache, place, call
):
    def distill(name, **changes):
        options = {"epochs": 1, "threads": 1, "recipe": SHAPE, "out": tmp_path / name} | changes
        model = manyways.distill(translator_folder, text, **LANGUAGES, **options).model
        return (model / "weights.safetensors").read_bytes()

    text = write_text(tmp_path / "text", 150)
    monkeypatch.setattr(machine_translations, "BLOCK_SENTENCES", 60)
    with monkeypatch.context() as patch:
        interrupt_call(patch, f"manyways.{place}", call)
        with pytest.raises(KeyboardInterrupt):
            distill("stopped")
    assert distill("stopped") == distill("whole")
    with pytest.raises(InputError, match="epochs 1 then, 2 now"):
        distill("whole", epochs=2)


def test_a_model_alone_gives_a_student_of_its_own_pairs(translator_folder, tmp_path):
    recipe, out = write_recipe(tmp_path / "r", SHAPE | {"learning_rate": 0.005}), tmp_path / "s"
    done = run("distill", translator_folder, "--recipe", recipe, "--epochs", 4, "--out", out)
    assert "against their references" in done.stdout
    student, teacher = ModelFolder.open(out), ModelFolder(translator_folder)
    assert student.runtime_bytes < teacher.runtime_bytes
    assert score(REFERENCES, Translator(out).translate(SOURCES)).systems[0].bleu > 70
    rows = [row.split("|") for row in done.stdout.splitlines()[2:6]]
    assert [int(row[-2]) for row in rows] == [1, 1, teacher.recipe.beam, 3]
    assert student.manifest.decoding.beam == 3
    assert sorted(read_pairs(student)) == sorted(read_pairs(teacher))
    assert "Agreement" not in student.card_file.read_text(encoding="utf-8")


def test_without_text_a_teacher_needs_pairs_and_something_to_spare(translator_folder, tmp_path):
    with pytest.raises(InputError, match="about as small as its student"):
        manyways.distill(translator_folder, out=tmp_path / "a")
    with pytest.raises(InputError, match="--sentences chooses from a text"):
        manyways.distill(translator_folder, out=tmp_path / "a", sentences=50)
    manyways.export(translator_folder, out=tmp_path / "shared", format="manyways")
    with pytest.raises(InputError, match="Name a file of source-language text"):
        manyways.distill(tmp_path / "shared", out=tmp_path / "b", recipe=SHAPE)


def test_steps_shrink_evenly_and_go_on_to_the_same_weights(
    translator_folder, tmp_path, monkeypatch
):
    def distill(name):
        options = {"epochs": 2, "steps": 2, "threads": 1, "recipe": {"feed_forward_width": 24}}
        options |= {"soft_targets": 1, "out": tmp_path / name}
        return ModelFolder(manyways.distill(translator_folder, text, **options).model)

    text = write_text(tmp_path / "text", 100)
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.distillation.steps.write_weights", 2)
        with pytest.raises(KeyboardInterrupt):
            distill("stopped")
    first = step_folder(ModelFolder(tmp_path / "stopped"), 1)
    assert load_network(first).shape.feed_forward_width == 48
    stopped, whole = distill("stopped"), distill("whole")
    assert load_network(stopped).shape.feed_forward_width == 24
    assert stopped.fingerprint == whole.fingerprint == distill("whole").fingerprint
    assert not stopped.start_folder.exists()


def test_a_parents_child_keeps_the_pieces_of_its_pairs_and_can_spell_the_rest(tmp_path):
    parent, options = write_random_model("t5-untied", tmp_path / "t5"), {"epochs": 1, "threads": 1}
    child = manyways.train(PAIRS[:40], **LANGUAGES, **options, parent=parent, out=tmp_path / "c")
    result = manyways.distill(child.model, out=tmp_path / "student", **options)
    student = load_network(ModelFolder.open(result.model))
    old, new = ModelFolder(child.model).vocabularies.source, student.vocabularies.source
    assert len(new) < len(old)
    assert student.shares_embeddings
    assert student.shape.inherited_pieces == new.unknown
    texts = [text for pair in read_pairs(ModelFolder(child.model)) for text in pair]
    cuts = ([[side.pieces[n] for n in row] for row in side.encode(texts)] for side in (old, new))
    assert next(cuts) == next(cuts)
    unseen = [*SOURCES, "Žižek 語 \ufdd0"]
    assert list(map(new.decode, new.encode(unseen))) == unseen
    assert_computes_the_same(result.model, tmp_path / "exported", PAIRS[:3])
    manyways.train(PAIRS[40:50], **LANGUAGES, **options, init=result.model, out=tmp_path / "next")
    assert len(list(read_pairs(ModelFolder(tmp_path / "next")))) > len(texts) / 2
    assert "{0}" in Translator(result.model).translate("Hola {0}.")


@torch.no_grad()
def test_soft_targets_are_what_the_teacher_says_after_its_prompt(tmp_path):
    made = write_random_model("t5", tmp_path / "t5")
    folder = ModelFolder(manyways.import_model(made, **LANGUAGES, out=tmp_path / "t", prompt="la "))
    teacher, few = load_network(folder).eval(), Corpus.of(PAIRS[:3])
    student = first_student(load_network(folder), Limits(1, 1, 8, 1, 999), few, few.sources)
    references = references_of(few, student.vocabularies, folder.recipe)
    examples = WithSoftTargets(references, SoftTargets(folder, 0.75), student, "float32")
    batches = [
        each.batch(np.arange(3), np.random.default_rng(0))
        for each in (examples, references, references_of(few, folder.vocabularies, folder.recipe))
    ]
    kept = student.vocabularies.target.kept
    said = teacher.logits(teacher(batches[2].source, batches[2].prefix))[:, kept].softmax(1)
    soft, hard = (dense(batch.targets[0], len(kept)) for batch in batches[:2])
    np.testing.assert_allclose(soft, 0.75 * said.numpy() + 0.25 * hard, atol=1e-5)


@pytest.mark.parametrize("idle", [0, 1])
@torch.no_grad()
def test_the_layer_that_adds_nothing_is_the_one_to_go(translator_folder, idle):
    teacher = load_network(ModelFolder(translator_folder)).eval()
    longer = with_layers(teacher, [0], [0, 1])
    longer.decoder.insert(idle, spare := copy.deepcopy(longer.decoder[0]))
    longer.shape = longer.shape.replace(decoder_layers=3)
    for weight in spare.parameters():
        weight.zero_()
    student = first_student(longer, Limits(9, 2, 999, 99, 999), CORPUS, None).eval()
    unseen = fitting_batch(teacher, Corpus.of(UNSEEN))
    torch.testing.assert_close(student(*unseen), teacher(*unseen))


def test_training_says_when_distilling_is_worth_it(translator_folder, monkeypatch):
    monkeypatch.setattr("manyways.models.kept_pairs._FEWEST_TO_DISTIL", 1000)
    assert "distill" not in summary(ModelFolder(translator_folder))
    monkeypatch.setattr("manyways.models.folder._LARGE_BYTES", 1000)
    assert f"manyways distill {translator_folder} --out" in summary(ModelFolder(translator_folder))


def test_the_teacher_is_never_overwritten(translator_folder, tmp_path):
    text = write_text(tmp_path / "text", 50)
    with pytest.raises(InputError, match="holds the model given as TEACHER"):
        manyways.distill(
            translator_folder, text, **LANGUAGES, out=translator_folder, overwrite=True
        )


def test_every_kind_of_pretrained_teacher_gives_a_student_that_runs(hugging_face_folder, tmp_path):
    teacher = manyways.import_model(hugging_face_folder, **LANGUAGES, out=tmp_path / "teacher")
    recipe = {
        "encoder_layers": 1,
        "decoder_layers": 1,
        "feed_forward_width": 8,
        "vocabulary_size": 400,
    }
    text, options = write_text(tmp_path / "text", 30), {"epochs": 1, "threads": 1, "recipe": recipe}
    result = manyways.distill(teacher, text, **LANGUAGES, out=tmp_path / "student", **options)
    student = ModelFolder.open(result.model)
    assert student.weights_file.stat().st_size < ModelFolder(teacher).weights_file.stat().st_size
    assert student.vocabularies.source.prompt == ""
    assert "{0}" in Translator(result.model).translate("Hola {0}.")


@torch.no_grad()
def test_trimming_changes_no_logit_of_the_pieces_that_stay(hugging_face_folder):
    whole = load_hugging_face(str(hugging_face_folder), LanguagePair("es", "en"), prompt="").eval()
    few = Corpus.of(PAIRS[:3])
    trimmed = first_student(
        copy.deepcopy(whole), Limits(9, 9, 999, 99, 999), few, few.sources
    ).eval()
    logits = [network.logits(network(*fitting_batch(network, few))) for network in (whole, trimmed)]
    kept = trimmed.vocabularies.target.kept
    assert len(kept) < logits[0].shape[1]
    torch.testing.assert_close(logits[1], logits[0][:, kept], atol=1e-4, rtol=1e-4)


def test_a_trimmed_vocabulary_still_spells_what_it_dropped(hugging_face_folder):
    whole = load_hugging_face(
        str(hugging_face_folder), LanguagePair("es", "en"), ""
    ).vocabularies.source
    kept = {n for n, piece in enumerate(whole.pieces) if len(piece) == 1 or n % 2}
    once = TrimmedVocabulary.of(
        whole, sorted({*kept, whole.start, whole.end, whole.unknown or 0, *whole.lead})
    )
    for vocabulary in (once, TrimmedVocabulary.of(once, range(len(once)))):
        spelt = [[side.decode(row) for row in side.encode(SOURCES)] for side in (vocabulary, whole)]
        assert spelt[0] == spelt[1]


@torch.no_grad()
def test_refitting_loses_far_less_than_dropping_the_same_neurons(translator_folder):
    teacher = load_network(ModelFolder(translator_folder)).eval()
    refitted = pruned(copy.deepcopy(teacher), 48, 99, fitting_batch(teacher, CORPUS)).eval()
    dropped = copy.deepcopy(teacher)
    for old, new in zip(*map(branches_of, (dropped, refitted)), strict=True):
        if isinstance(old.module, FeedForward):
            stays = (old.first[0].weight[:, None] == new.first[0].weight).all(2).any(1)
            assert stays.sum() == 48
            old.last.weight[:, ~stays] = 0
    unseen = fitting_batch(teacher, Corpus.of(UNSEEN))
    errors = [(each(*unseen) - teacher(*unseen)).square().mean() for each in (refitted, dropped)]
    assert errors[0] < errors[1] / 2


@torch.no_grad()
def test_the_heads_that_add_nothing_are_the_ones_to_go(hugging_face_folder, tmp_path):
    whole = load_hugging_face(str(hugging_face_folder), LanguagePair("es", "en"), prompt="").eval()
    for number, branch in enumerate(branches_of(whole)):
        if not isinstance(branch.module, FeedForward):
            is_self = isinstance(branch.module, SelfAttention)
            idle = branch.stack == "encoder" if is_self else number % 2
            branch.last.weight.unflatten(1, (2, -1))[:, int(idle)] = 0
    halved = pruned(copy.deepcopy(whole), 999, 1, fitting_batch(whole, CORPUS)).eval()
    assert halved.shape.heads == 1
    unseen = fitting_batch(whole, Corpus.of(UNSEEN))
    torch.testing.assert_close(halved(*unseen), whole(*unseen), atol=1e-3, rtol=1e-3)
    check_runtime(halved, halved.vocabularies, tmp_path)


def test_a_shortlist_narrows_the_choice_and_keeps_the_quality(
    translator_folder, tmp_path, monkeypatch
):
    folder = ModelFolder(shutil.copytree(translator_folder, tmp_path / "model"))
    monkeypatch.setattr(shortlist, "ALWAYS_ALLOWED", 10)
    monkeypatch.setattr(shortlist, "LEAST_VOCABULARY", 0)
    shortlist.shortlist_by_alignment(folder, Corpus.of(PAIRS[:1200]))
    outputs = [
        Translator(path, beam=1).translate(SOURCES) for path in (translator_folder, folder.path)
    ]
    whole, narrow = score(REFERENCES, *outputs).systems
    assert narrow.bleu > whole.bleu - 1
    folder.shortlist_file.write_text(f"\t</s> {folder.vocabularies.target.pieces[-1]}\n", "utf-8")
    written = Translator(folder.path, beam=1, threads=1).translate(SOURCES)
    assert score(REFERENCES, written).systems[0].bleu < 20
