import ctranslate2
import httpx2 as httpx
import pytest

import manyways
from manyways import Translator
from manyways.models.folder import ModelFolder
from manyways.networks.storage import load_network
from tests.support import PAIRS, UNSEEN, interrupt_call, serving, train_micro, write_pairs

GREEK = str.maketrans("abcdefghilmnoprstu", "αβγδεφηχιλμνοπρστυ")
INTO_SPANISH = {"source_language": "en", "target_language": "es"}


def test_a_teacher_that_can_do_nothing_for_the_run_is_refused(paraphraser_folder, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", [("es", "en"), *PAIRS[:150]])
    with pytest.raises(manyways.InputError, match="Add --both-directions"):
        train_micro(corpus, tmp_path / "model", **INTO_SPANISH, paraphraser=paraphraser_folder)
    assert not (tmp_path / "model").exists()


def test_one_command_gives_both_directions_and_a_source_teacher_teaches_the_way_back(
    paraphraser_folder, tmp_path
):
    words = write_pairs(tmp_path / "words.tsv", [("en", "es"), ("owl", "búho"), ("oak", "roble")])
    corpus = write_pairs(tmp_path / "pairs.tsv", [("es", "en"), *PAIRS[:150]])
    options = {"paraphraser": paraphraser_folder, "both_directions": True, "words": words}
    result = train_micro(corpus, tmp_path / "model", **INTO_SPANISH, **options)
    folder = ModelFolder(result.model)
    assert "Add --from es" in result.summary
    assert (
        folder.manifest.outcome.training_pairs
        == folder.other_direction.manifest.outcome.training_pairs
        == 137
    )
    assert "sampling" in folder.other_direction.manifest.outcome.stage_seconds
    assert Translator(result.model, source_language="es").target_language == "en"
    assert Translator(result.model).target_language == "es"
    with serving(result.model) as (_, url):
        served = {each["code"]: each["targets"] for each in httpx.get(f"{url}languages").json()}
    assert served == {"en": ["es"], "es": ["en"]}
    more = write_pairs(tmp_path / "more.tsv", [("es", "en"), *PAIRS[150:153]])
    options = {"init": result.model, "both_directions": True, "epochs": 1, "threads": 1}
    newer = ModelFolder(manyways.train(more, out=tmp_path / "new", **INTO_SPANISH, **options).model)
    assert newer.other_direction.manifest.outcome.change.pairs == 15


def test_one_network_learns_both_directions_and_survives_a_stop_between_its_folders(
    tmp_path, monkeypatch
):
    corpus, out = write_pairs(tmp_path / "pairs.tsv", PAIRS[:600]), tmp_path / "model"
    with monkeypatch.context() as patch:
        interrupt_call(patch, "manyways.workflows.report.finish", 1)
        with pytest.raises(KeyboardInterrupt):
            train_micro(corpus, out, both_directions=True, epochs=10)
    assert ModelFolder.open(out).other_direction is None
    train_micro(corpus, out, both_directions=True, epochs=10)
    spanish, english = map(list, zip(*UNSEEN, strict=True))
    for language, sources, references in (("es", spanish, english), ("en", english, spanish)):
        translations = Translator(out, source_language=language).translate(sources)
        right, copied = (manyways.score(each, translations) for each in (references, sources))
        assert right.systems[0].chrf > copied.systems[0].chrf + 20
    there, back = (load_network(ModelFolder(each)).state_dict() for each in (out, out / "reverse"))
    assert {name for name in there if not there[name].equal(back[name])} == {
        f"{side}_embeddings.weight" for side in ("source", "target", "output")
    }


def test_with_two_models_the_second_direction_costs_the_first_nothing(paraphraser_folder, tmp_path):
    corpus = write_pairs(tmp_path / "pairs.tsv", [("es", "en"), *PAIRS[:150]])
    options = {"recipe": {"two_way_network": False}, **INTO_SPANISH}
    plain = ModelFolder(train_micro(corpus, tmp_path / "plain", **options).model)
    options |= {"paraphraser": paraphraser_folder, "both_directions": True}
    both = ModelFolder(train_micro(corpus, tmp_path / "both", **options).model)
    assert both.weights_file.read_bytes() == plain.weights_file.read_bytes()
    assert "sampling" in both.other_direction.manifest.outcome.stage_seconds


def test_with_two_vocabularies_each_direction_gets_a_network(small_corpus, tmp_path):
    options = {"both_directions": True, "recipe": {"joint_vocabulary": False}}
    folder = ModelFolder(train_micro(small_corpus, tmp_path / "model", **options).model)
    there, back = folder.vocabularies, folder.other_direction.vocabularies
    assert (there.source.pieces, there.target.pieces) == (back.target.pieces, back.source.pieces)


def test_corrections_are_learnt_and_the_rest_is_not_forgotten(translator_folder, tmp_path):
    def chrf(model, pairs):
        sources, references = zip(*pairs, strict=True)
        return manyways.score(references, Translator(model).translate(sources)).systems[0].chrf

    taught = [
        (f"Oye, {spanish}", " ".join(english.split()[::-1]))
        for spanish, english in PAIRS[1200:1240]
    ]
    corrections = write_pairs(tmp_path / "fixes.tsv", taught)
    before = {path: path.read_bytes() for path in translator_folder.rglob("*") if path.is_file()}
    options = {
        "source_language": "es",
        "target_language": "en",
        "init": translator_folder,
        "threads": 1,
        "epochs": 40,
    }
    result = manyways.train(corrections, out=tmp_path / "new", **options)
    alone = manyways.train(
        corrections, out=tmp_path / "alone", recipe={"earlier_ratio": 0}, **options
    )
    assert chrf(result.model, taught) > chrf(translator_folder, taught) + 10
    assert chrf(result.model, UNSEEN) > chrf(alone.model, UNSEEN) + 3
    assert "earlier validation pairs, before and after" in result.summary
    assert before == {path: path.read_bytes() for path in before}
    again = manyways.train(
        corrections, out=tmp_path / "again", **options | {"init": result.model, "epochs": 1}
    )
    changes = [ModelFolder(each.model).manifest.outcome.change for each in (result, again)]
    assert changes[1].chrf[0] == changes[0].chrf[1]


def check_extension(init, tmp_path, **options):
    pairs = [(spanish, english.translate(GREEK)) for spanish, english in PAIRS[:60]]
    corpus = write_pairs(tmp_path / "pairs.tsv", [("es", "en"), *pairs])
    languages = {"source_language": "es", "target_language": "en"}
    model = manyways.train(
        corpus, out=tmp_path / "new", init=init, epochs=1, threads=1, **languages, **options
    ).model
    folder, text = ModelFolder(model), pairs[0][1]
    (pieces,) = folder.vocabularies.target.encode([text])
    runtime = ctranslate2.Translator(str(folder.runtime_folder))
    target = [folder.vocabularies.target.pieces[number] for number in pieces]
    # The runtime answers with its unknown piece for any that it has not gained too.
    assert runtime.score_batch([target], [target])[0].tokens[: len(target)] == target
    return folder, pieces, folder.vocabularies.target.decode(pieces) == text


def test_a_pretrained_vocabulary_gains_the_letters_that_it_lacks(
    hugging_face_folder, tmp_path, capsys
):
    folder, _, is_spelt = check_extension(hugging_face_folder, tmp_path)
    assert len(load_network(folder).output_layer()[0]) == len(folder.vocabularies.target)
    assert is_spelt
    assert "lacks letters" not in capsys.readouterr().err


def test_our_own_vocabulary_gains_pieces_and_cuts_the_rest_as_before(translator_folder, tmp_path):
    folder, pieces, is_spelt = check_extension(
        translator_folder, tmp_path, recipe={"earlier_ratio": 0}
    )
    old, new = ModelFolder(translator_folder).vocabularies.target, folder.vocabularies.target
    assert is_spelt
    assert len(pieces) < len(old.encode([PAIRS[0][1].translate(GREEK)])[0]) / 2
    assert new.encode([text for _, text in UNSEEN]) == old.encode([text for _, text in UNSEEN])
