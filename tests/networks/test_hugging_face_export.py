import pytest
import torch
import transformers
from huggingface_hub import ModelCard

import manyways
from manyways import Translator
from manyways.corpus.pairs import Corpus
from manyways.distillation.student import Limits, first_student
from manyways.models.folder import ModelFolder
from manyways.models.recipe import Recipe
from manyways.models.tokenizer_form import as_tokenizer
from manyways.networks.storage import begin_folder, load_network, publish_network
from manyways.ragged import Ragged
from manyways.text.profile import Side, TextProfile
from manyways.text.typography import FAMILIES, Typography
from manyways.workflows.hub_card import hub_card
from tests.hugging_face import write_random_model
from tests.support import PAIRS, UNSEEN, train_micro

LANGUAGES = {"source_language": "es", "target_language": "en"}


def exported(model, out):
    manyways.export(model, format="transformers", out=out)
    network, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        out, output_loading_info=True
    )
    assert not any(report.values())
    return transformers.AutoTokenizer.from_pretrained(out), network


@torch.no_grad()
def assert_computes_the_same(model, out, pairs=UNSEEN[:3]):
    """From text to log-probabilities, in a padded batch, and from pieces back to text."""
    (tokenizer, theirs), ours = exported(model, out), load_network(ModelFolder(model)).eval()
    source, target = ours.vocabularies.source, ours.vocabularies.target
    sources, targets = map(list, zip(*pairs, strict=True))
    written = [[target.start, *pieces] for pieces in target.encode(targets)]
    prefixes = torch.tensor([pieces[:5] for pieces in written])
    states = ours(Ragged.of(source.encode(sources)), Ragged.of(prefixes.tolist()))
    read = tokenizer(sources, padding=True, return_tensors="pt")
    logits = theirs(**read, decoder_input_ids=prefixes).logits.flatten(0, 1)[:, : len(target)]
    torch.testing.assert_close(logits, ours.logits(states), atol=2e-3, rtol=1e-4)
    decoded = tokenizer.batch_decode(written, skip_special_tokens=True)
    assert [text.strip() for text in decoded] == list(map(target.decode, written))
    assert theirs.generation_config.forced_bos_token_id == next(iter(target.lead), None)


def test_transformers_translates_as_the_model_does(translator_folder, tmp_path):
    tokenizer, network = exported(translator_folder, tmp_path / "out")
    sources = [source for source, _ in UNSEEN[:20]]
    written = network.generate(**tokenizer(sources, padding=True, return_tensors="pt"))
    translations = tokenizer.batch_decode(written, skip_special_tokens=True)
    assert translations == Translator(translator_folder).translate(sources)
    card, outcome = (
        ModelCard.load(tmp_path / "out" / "README.md"),
        ModelFolder(translator_folder).manifest.outcome,
    )
    assert (card.data.language, card.data.base_model) == (["es", "en"], None)
    assert f"BLEU {outcome.bleu:.1f}, chrF {outcome.chrf:.1f}" in card.text
    with pytest.raises(manyways.InputError, match="cannot be read back"):
        manyways.import_model(tmp_path / "out", **LANGUAGES, out=tmp_path / "again")


@pytest.mark.parametrize("recipe", [{"norm": "post"}, {"joint_vocabulary": False}])
def test_other_shapes_from_scratch(small_corpus, tmp_path, recipe):
    model = train_micro(small_corpus, tmp_path / "model", recipe=recipe).model
    assert_computes_the_same(model, tmp_path / "out", [*UNSEEN[:2], ("Łódź 出口", "Ωμέγα ζ.")])


def test_a_child_of_a_parent_keeps_its_three_tables(small_corpus, tmp_path):
    parent = write_random_model("t5-untied", tmp_path / "t5")
    options = {"parent": parent, "epochs": 1, "threads": 1, **LANGUAGES}
    model = manyways.train(small_corpus, out=tmp_path / "model", **options).model
    assert load_network(ModelFolder(model)).shape.tied_embeddings == "none"
    assert_computes_the_same(model, tmp_path / "out", [*UNSEEN[:2], ("Łódź 出口", "Ωμέγα ζ.")])
    again = manyways.import_model(tmp_path / "out", **LANGUAGES, out=tmp_path / "again")
    ours, theirs = (ModelFolder(each).vocabularies.source for each in (model, again))
    assert ours.encode(UNSEEN[0]) == theirs.encode(UNSEEN[0])


def test_imported_models_and_their_pruned_students(hugging_face_folder, tmp_path):
    teacher = ModelFolder(
        manyways.import_model(hugging_face_folder, **LANGUAGES, out=tmp_path / "m")
    )
    assert_computes_the_same(teacher.path, tmp_path / "whole")
    few, folder = Corpus.of(PAIRS[:8]), ModelFolder(tmp_path / "student")
    student = first_student(load_network(teacher), Limits(1, 1, 32, 1, 400, True), few, few.sources)
    folder.path.mkdir()
    about = {"request": {}, "origins": {}}
    begin_folder(folder, student, teacher.languages, Recipe(), teacher.manifest.lengths, **about)
    publish_network(student, folder)
    assert_computes_the_same(folder.path, tmp_path / "pruned", PAIRS[:3])


def test_the_tokenizer_reads_and_writes_typography_as_the_model_does(translator_folder):
    sides = ModelFolder(translator_folder).vocabularies
    habits = dict.fromkeys(FAMILIES, "§") | {"apostrophe": "’", "first_apostrophe": "‘"}
    habits |= {"opening_quote": "«\xa0", "closing_quote": "\xa0»", "other_quote": '"', "dash": "–"}
    profile = TextProfile(Side(), Side(Typography(written=habits)))
    tokenizer = as_tokenizer(sides, profile).tokenizer
    typed = "“I can’t\xa0ﬁnd” the ‘m\xadap’ — cafe\u0301… "
    (pieces,) = sides.source.encode([profile.source.normalise(typed)])
    assert tokenizer.encode(typed).ids == pieces
    assert tokenizer.decode(pieces) == profile.target.typography.restore(
        sides.target.decode(pieces)
    )


@pytest.mark.parametrize(
    ("parent", "base_model", "licence"),
    [
        ("google/flan-t5-small", "google/flan-t5-small", "licence is `apache-2.0`"),
        ("my-folder", None, "not on record"),
    ],
)
def test_the_card_states_the_parents_licence(translator_folder, parent, base_model, licence):
    origin = {"pretrained": True, "origins": {"corpus": "a.tsv", "parent": parent}}
    card = ModelCard(hub_card(ModelFolder(translator_folder).manifest.model_copy(update=origin)))
    assert (card.data.base_model, card.data.license) == (base_model, None)
    assert licence in card.text
