"""What Hugging Face's networks need of us: their tags and prompts, and a corpus's letters."""

import json
import shutil

import pytest
import transformers
from tokenizers import AddedToken

import manyways
from manyways import InputError
from manyways.corpus.pairs import Corpus
from manyways.models.extension import extended_vocabularies
from manyways.models.folder import ModelFolder
from manyways.models.vocabulary import PLACEHOLDER_PIECES
from manyways.networks.hugging_face import load_hugging_face
from manyways.text.languages import LanguagePair
from manyways.text.spans import PLACEHOLDERS
from tests.hugging_face import load_or_skip, model_of, write_random_model
from tests.networks.test_networks import check_runtime
from tests.support import PAIRS, write_pairs

LANGUAGES = LanguagePair("es", "en")
SPELLINGS = ["ta¹ta³ kʷa² ta1", "می\u200cخواهم می خواهم", "Łukasz", f"I {PLACEHOLDERS[1]}, a map"]


def check_spellings(network):
    corpus = Corpus.of([*PAIRS[:300], *(("hola", text) for text in SPELLINGS[:3])])
    old, shared = network.vocabularies, network.shares_embeddings
    new = extended_vocabularies(old, shared, corpus, PLACEHOLDER_PIECES).target
    assert [new.decode(pieces) for pieces in new.encode(SPELLINGS)] == SPELLINGS
    assert new.placeholders[1] in new.encode(SPELLINGS)[3]
    usual = [target for _, target in PAIRS[:50]]
    assert new.encode(usual) == old.target.encode(usual)


def test_an_extended_vocabulary_keeps_rare_letters_tones_and_joiners(hugging_face_folder):
    check_spellings(load_hugging_face(str(hugging_face_folder), LANGUAGES))


def test_t5s_own_normalisation_folds_nothing_that_the_corpus_has():
    check_spellings(load_or_skip("google-t5/t5-small"))


@pytest.mark.parametrize(
    ("kind", "tags"),
    [
        ("marian", [["__bzd__"], []]),
        ("m2m100", [["__en__"], ["__bzd__"]]),
        ("nllb", [["eng_Latn"], ["__bzd__"]]),
    ],
)
def test_a_language_without_a_tag_gets_one_also_in_an_imported_folder(kind, tags, tmp_path):
    hub = write_random_model(kind, tmp_path / "hub")
    imported = manyways.import_model(
        hub, source_language="es", target_language="en", out=tmp_path / "imported"
    )
    corpus = write_pairs(tmp_path / "pairs.tsv", [pair[::-1] for pair in PAIRS[:30]])
    options = {"source_language": "en", "target_language": "bzd", "epochs": 1, "threads": 1}
    for name, start in (("a", {"parent": hub}), ("b", {"init": imported})):
        model = manyways.train(corpus, **options, **start, out=tmp_path / name).model
        sides = ModelFolder(model).vocabularies
        leads = [[side.pieces[n] for n in side.lead] for side in (sides.source, sides.target)]
        assert leads == tags


def test_an_opus_model_is_refused_for_other_languages_than_it_names(tmp_path):
    hub = write_random_model("marian", tmp_path / "hub")
    file = hub / "tokenizer_config.json"
    for named, is_refused in (("mg", True), ("en", False), ("ROMANCE", False), ("gem", False)):
        file.write_text(
            json.dumps(json.loads(file.read_bytes()) | {"source_lang": "es", "target_lang": named})
        )
        if is_refused:
            with pytest.raises(InputError, match="translates from es to mg, not"):
                load_hugging_face(str(hub), LANGUAGES)
        else:
            assert load_hugging_face(str(hub), LANGUAGES).vocabularies.source.lead


def test_small100_gets_the_targets_tag_on_the_source(tmp_path):
    hub = shutil.move(write_random_model("m2m100", tmp_path / "hub"), tmp_path / "small100")
    sides = load_hugging_face(str(hub), LANGUAGES).vocabularies
    assert ([sides.source.pieces[n] for n in sides.source.lead], sides.target.lead) == (
        ["__en__"],
        (),
    )


def test_madlad_gets_the_targets_tag_as_its_prompt(tmp_path):
    hub = write_random_model("t5", tmp_path / "hub")
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub)
    tokenizer.add_tokens([AddedToken("<2en>"), AddedToken("<2sw>")])
    tokenizer.save_pretrained(hub)
    source = load_hugging_face(str(hub), LanguagePair("en", "sw")).vocabularies.source
    assert source.encode(["a map"]) == tokenizer(["<2sw> a map"])["input_ids"]


def test_byt5_reads_and_writes_bytes(tmp_path):
    tokenizer = transformers.ByT5Tokenizer()
    tokenizer.save_pretrained(tmp_path)
    model_of("t5-untied", len(tokenizer)).save_pretrained(tmp_path)
    network = load_hugging_face(str(tmp_path), LANGUAGES).eval()
    source, expected = network.vocabularies.source, tokenizer(SPELLINGS[:3])["input_ids"]
    assert source.encode(SPELLINGS[:3]) == expected
    assert list(map(source.decode, expected)) == SPELLINGS[:3]
    check_runtime(network, network.vocabularies, tmp_path)
